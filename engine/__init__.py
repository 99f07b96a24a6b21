"""The world, its storage and the questions that it answers."""

from ._beams import Beam, Beams
from ._contacts import Contact
from ._copying import shared, skipped
from ._crossings import Crossing, Crossings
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
from ._rays import Hit, Hits
from ._report import Blocked, Cause, Pass, Report
from ._schedule import Push
from ._snapshots import Snapshot
from ._systems import System, Systems
from ._world import World

__all__ = [
    "Beam",
    "Beams",
    "Blocked",
    "Cause",
    "CellTaken",
    "Contact",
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
    "NotFound",
    "Pass",
    "Push",
    "Report",
    "Snapshot",
    "StateError",
    "System",
    "Systems",
    "World",
    "shared",
    "skipped",
]
