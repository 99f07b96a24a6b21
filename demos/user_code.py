"""Run a user's `.py` file for its list `levels`, and say where its errors come from."""

import contextlib
import importlib
import linecache
import os
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType

from ..engine import FileError, JostleError
from ..systems.game import Game

_FRAME = re.compile(r'^ *(?:\| +)?File "(.+)", line (\d+)', re.MULTILINE)
_PACKAGES = "components", "engine", "systems", "demos"


def is_code(path: str) -> bool:
    """Tell whether a user has named a Python file. Nothing else is ever run."""
    return path.lower().endswith(".py")


def levels_in(path: str) -> list[Game]:
    """Run a file as a module that is not the main one, and return its `levels`."""
    file = Path(path).resolve()
    try:
        source = file.read_bytes() if file.is_file() else None
    except OSError as error:
        raise FileError(path, error.strerror or str(error)) from None
    if source is None:
        raise FileError(path, "there is no such file")
    if str(file.parent) not in sys.path:
        sys.path.insert(0, str(file.parent))
    module = ModuleType(_module_name(file))
    module.__file__, sys.modules[module.__name__] = str(file), module
    try:
        exec(compile(source, str(file), "exec", dont_inherit=True), vars(module))
    except SystemExit as error:
        advice = 'put what starts the game under if __name__ == "__main__":'
        raise FileError(path, f"it exits when it is imported: {advice}") from error
    return _checked(path, vars(module).get("levels"))


def _module_name(file: Path) -> str:
    """Its own name lets its other modules import it, unless a library has that name."""
    taken = sys.modules.get(file.stem)
    is_free = file.stem not in sys.stdlib_module_names and file.stem.isidentifier()
    is_free = is_free and (taken is None or getattr(taken, "__file__", None) == str(file))
    return file.stem if is_free else "jostle_users_game"


def _checked(path: str, levels: object) -> list[Game]:
    advice = 'write levels = MyGame.levels_from("levels.toml"), or a list of games'
    if not isinstance(levels, list | tuple) or not levels:
        lack = "it has no list called levels" if levels is None else f"levels is {levels!r:.60}"
        raise FileError(path, f"{lack}: {advice}")
    for number, game in enumerate(levels, 1):
        if not isinstance(game, Game):
            raise FileError(path, f"level {number} is {game!r:.60}, which is no game: {advice}")
    return list(levels)


def modules_beside(path: str) -> dict[str, Path]:
    """Return the file of each imported module that belongs to the game in this file."""
    files = {name: getattr(module, "__file__", None) for name, module in [*sys.modules.items()]}
    folder = os.path.join(Path(path).resolve().parent, "")
    return {
        name: Path(file)
        for name, file in files.items()
        if isinstance(file, str) and file.startswith(folder) and not name.startswith("__")
        if _is_users(file, path)
    }


def forget_modules(path: str) -> None:
    """Have the next `levels_in` read all of a game's code again."""
    for name in modules_beside(path):
        # Python takes bytecode as fresh after an edit of the same size within the same second.
        if bytecode := getattr(sys.modules.pop(name), "__cached__", None):
            with contextlib.suppress(OSError):
                os.unlink(bytecode)
    importlib.invalidate_caches()
    linecache.clearcache()


def described(error: BaseException, path: str) -> list[str]:
    """Return an error as `file:line: cause`, and that line, if the user's code led to it."""
    cause = error.msg if isinstance(error, SyntaxError) else str(error)
    if not isinstance(error, JostleError):
        cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
    # The text has the frames of another process too, which the traceback itself lacks.
    frames = _FRAME.findall("".join(traceback.format_exception(error)))
    own = [(file, int(line)) for file, line in frames if is_code(path) and _is_users(file, path)]
    if not own:
        return [cause if isinstance(error, FileError) else f"{path}: {cause}"]
    file, line = own[-1]
    shown = Path(path).parent / Path(file).resolve().relative_to(Path(path).resolve().parent)
    return [f"{shown}:{line}: {cause}", f"    {linecache.getline(file, line).strip()}"]


def _is_users(file: str, path: str) -> bool:
    """A game's folder may also hold a virtual environment, or Jostle itself."""
    found, game = Path(file).resolve(), Path(path).resolve()
    ours = Path(__file__).resolve().parents[1]
    libraries = [Path(sys.prefix).resolve(), *(ours / name for name in (*_PACKAGES, "front"))]
    libraries = [each for each in libraries if not game.is_relative_to(each)]
    is_library = any(map(found.is_relative_to, libraries))
    return found.is_relative_to(game.parent) and found.is_file() and not is_library
