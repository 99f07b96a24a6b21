"""`jostle info`: what a file holds. It makes no world, and so compiles nothing."""

from argparse import Namespace
from typing import Any

from ...engine.levels import Level, TiledMap
from ...systems.game import Game
from ._board import size_of
from ._files import read
from ._terminal import counted, say, say_json


def info(options: Namespace) -> int:
    """Describe a file's levels, and return the exit status."""
    file = read(options)
    levels = [_described(level) for level in file.levels]
    if options.json:
        say_json({"levels": levels})
        return 0
    say(f"{file.title}: {counted(len(levels), 'level')}")
    for number, level in enumerate(levels, 1):
        say(f"{number:4}  {level['width']:3} x {level['height']:<3}  {level['title']}".rstrip())
        say(*("      {count:7} {kind:7}  {name}".format_map(x) for x in level.get("layers", ())))
    return 0


def _described(level: Level | Game) -> dict[str, Any]:
    width, height = size_of(level) if isinstance(level, Game) else (level.width, level.height)
    facts: dict[str, Any] = {"title": level.title, "width": width, "height": height}
    if isinstance(level, TiledMap):
        facts["layers"] = [{"name": x.name, "kind": x.kind, "count": x.count} for x in level.layers]
    return facts
