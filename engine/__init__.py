"""The world, its storage and the questions that it answers."""

from ._entities.treatment import shared, skipped
from ._errors import (
    CellTaken,
    FileError,
    InvalidType,
    InvalidValue,
    JostleError,
    NotFound,
    StateError,
)
from ._fixed_step import FixedStep
from ._history import History
from ._space.beams import Beam, Beams
from ._space.contacts import Contact
from ._space.crossings import Crossing, Crossings
from ._space.rays import Hit, Hits
from ._state.snapshots import Snapshot
from ._system import System
from ._tick.moves import Move
from ._tick.report import Blocked, BlockedArrays, Cause, ContactArrays, MoveArrays, Pass, Report
from ._tick.schedule import Push, PushArrays
from ._tick.systems import Systems
from ._world import World

__all__ = [
    "Beam",
    "Beams",
    "Blocked",
    "BlockedArrays",
    "Cause",
    "CellTaken",
    "Contact",
    "ContactArrays",
    "Crossing",
    "Crossings",
    "FileError",
    "FixedStep",
    "History",
    "Hit",
    "Hits",
    "InvalidType",
    "InvalidValue",
    "JostleError",
    "Move",
    "MoveArrays",
    "NotFound",
    "Pass",
    "Push",
    "PushArrays",
    "Report",
    "Snapshot",
    "StateError",
    "System",
    "Systems",
    "World",
    "shared",
    "skipped",
]
