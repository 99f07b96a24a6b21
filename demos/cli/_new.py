"""`jostle new`: write a small working game to start from."""

import os
import re
import shlex
from argparse import Namespace
from pathlib import Path

from ...engine import FileError
from ._terminal import say

_TEMPLATES = Path(__file__).parents[1] / "new_game"
_FILES = "game.py", "levels.toml", "test_game.py"


def new(options: Namespace) -> int:
    """Write a game, its levels and a test into a folder, and return the exit status."""
    folder = Path(options.name)
    if not options.name.strip():
        raise FileError(options.name, "the game needs a name, which its folder gets")
    try:
        if taken := [name for name in _FILES if os.path.lexists(folder / name)]:
            raise FileError(folder / taken[0], "it exists already, so nothing was written")
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            text = (_TEMPLATES / f"{name}.template").read_text("utf-8")
            with open(folder / name, "x", encoding="utf-8") as file:
                file.write(text.replace("MyGame", _class_name(folder)))
    except OSError as error:
        raise FileError(folder, f"cannot write the game: {error.strerror}") from error
    game = shlex.quote(str(folder / "game.py"))
    say(f"wrote {', '.join(_FILES)} in {folder}. Now try:")
    say(f"    jostle play {game}", f"    jostle edit {game}", f"    jostle verify {game}")
    return 0


def _class_name(folder: Path) -> str:
    """The ending keeps it apart from the names that the game imports and defines."""
    words = "".join(
        word.capitalize() for word in re.findall(r"[A-Za-z0-9]+", folder.resolve().name)
    )
    stem = words.lstrip("0123456789").removesuffix("Game")
    return "MyGame" if stem in ("", "Grid") else f"{stem}Game"
