"""Which game plays which level."""

from collections.abc import Callable, Sequence

from .. import GridGame
from ..engine import InvalidValue
from ..engine.levels import Level, SokobanLevel, TiledMap, read_levels
from ..systems.game import Game
from .avalanche import Avalanche
from .base import Demo
from .cellars import Cellars
from .colony import Colony
from .common import LEVELS
from .crossing import Crossing
from .dungeon import Dungeon
from .factory import Factory
from .garden import Garden
from .lasers import Lasers
from .machine import Machine
from .rivals import Rivals
from .sandbox import Sandbox
from .snake import Snake
from .sokoban import Sokoban
from .stealth import Stealth
from .tiled_sandbox import TiledSandbox
from .tug import Tug

DEMOS = {
    "lasers": "push mirrors to light the receivers that open doors",
    "garden": "a finished look: Tiled art, an animated hero, a sound, fog and the menu",
    "sokoban": "the classic, from a player of strength 2 and boxes of resistance 1",
    "snake": "eat, grow and push, under gravity",
    "machine": "pistons, a rotator and belts assemble a shape",
    "tug": 'the same opposed forces under "alternate" and under "sum"',
    "factory": 'belts, a merge, a loop, welding and sinks under "flow"',
    "stealth": "slip past guards with vision cones among slanted walls",
    "dungeon": "a roguelike: generated floors, a bag, a spell to aim, and saves",
    "rivals": "two players race for apples in real time, on one keyboard or two pads",
    "cellars": "find the key in the fog, ahead of monsters that share a distance field",
    "crossing": "drag two lines and see how they intersect",
    "avalanche": "50,000 falling bodies",
    "colony": "50,000 ants that eat, breed and die, on packed components",
}
"""The name of each bundled demo, and what it shows."""

_BY_GAME_KEY: dict[str, type[GridGame]] = {
    "lasers": Lasers,
    "snake": Snake,
    "machine": Machine,
    "tug": Tug,
    "factory": Factory,
    "stealth": Stealth,
    "dungeon": Cellars,
}
_WITHOUT_FILES: dict[str, type[GridGame]] = {
    "rivals": Rivals,
    "crossing": Crossing,
    "avalanche": Avalanche,
    "colony": Colony,
}


def game_for(
    level: Level, *, solid: Sequence[str] | None = None, warn: Callable[[str], None] | None = None
) -> GridGame:
    """Return the game for any level. A TOML level chooses a demo's rules with its `game` key."""
    if isinstance(level, TiledMap):
        is_garden = level.properties.get("jostle_demo") == "garden" and not solid
        return Garden(level) if is_garden else TiledSandbox(level, solid=solid, warn=warn)
    if solid:
        raise InvalidValue("solid names layers, which only a Tiled map has")
    if isinstance(level, SokobanLevel) or level.game == "sokoban":
        return Sokoban(level)
    if level.game in _BY_GAME_KEY:
        return _BY_GAME_KEY[level.game](level)
    if warn and level.game:
        known = ", ".join(sorted({"sokoban", *_BY_GAME_KEY}))
        cause = f"the game {level.game[:60]!r} is none of {known}, so the general rules apply"
        warn(f"{level.path}: {cause}, and its own may give another result")
    return Sandbox(level, warn=warn)


def has_goal(game: Game) -> bool:
    """Tell whether there is anything to solve in a game."""
    if isinstance(game, Sandbox | Demo):
        return game.can_be_won(game.start())
    return getattr(game.outcome, "__func__", None) is not Game.outcome


def demo_levels(name: str) -> list[GridGame]:
    """Return the levels of a bundled demo, in order."""
    if name not in DEMOS:
        raise InvalidValue(f"unknown demo {name!r}: there are {', '.join(DEMOS)}")
    if name == "dungeon":
        dungeon = Dungeon()
        dungeon.solution = (LEVELS / "dungeon-solution.txt").read_text("utf-8")
        return [dungeon]
    if name in _WITHOUT_FILES:
        return [_WITHOUT_FILES[name]()]
    files = sorted(LEVELS.glob(f"{name}*"))
    return [game_for(level) for file in files for level in read_levels(file).levels]
