"""Jostle's front door: all that most games need, as `from jostle import ...`.

Each name is imported when it is first used, and none of them imports pygame or numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._play import play
    from .components import (
        Barrier,
        Body,
        Columns,
        Direction,
        Force,
        ForceField,
        LineCollider,
        Link,
        Look,
        Position,
        Sensor,
        Shape,
        Weld,
        packed,
    )
    from .engine import System, World, paths, sight, spatial
    from .engine.levels import Piece
    from .systems import physics, settle
    from .systems.game import GridGame, Outcome, Press
    from .systems.solving import solve

__all__ = [
    "Barrier", "Body", "Columns", "Direction", "Force", "ForceField", "GridGame", "LineCollider",
    "Link", "Look", "Outcome", "Piece", "Position", "Press", "Sensor", "Shape", "System", "Weld",
    "World", "packed", "paths", "physics", "play", "settle", "sight", "solve", "spatial",
]  # fmt: skip

_MODULES = {"paths", "sight", "spatial"}
_HOMES = dict.fromkeys(__all__, ".components") | {
    "GridGame": ".systems.game",
    "Outcome": ".systems.game",
    "Piece": ".engine.levels",
    "Press": ".systems.game",
    "System": ".engine",
    "World": ".engine",
    "physics": ".systems",
    "play": "._play",
    "settle": ".systems",
    "solve": ".systems.solving",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            found = importlib.import_module(f".engine.{name}", __name__)
        elif name in _HOMES:
            found = getattr(importlib.import_module(_HOMES[name], __name__), name)
        else:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = found
        return found

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
