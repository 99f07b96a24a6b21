"""The built-in components: frozen, hashable values that check themselves when they are made.

`packed`, `Columns` and `Link` are for components of your own.
"""

from ._checks import ALL
from ._columns import Columns
from ._grid import Direction, Position, Shape
from ._links import Link
from ._looks import Look, Vision
from ._machines import Piston, Rotator
from ._movement import Barrier, Body, Force, ForceField, Sensor, Weld
from ._optics import LineCollider, Ray, Reflector, ReportCrossings
from ._packed import packed

__all__ = [
    "ALL",
    "Barrier",
    "Body",
    "Columns",
    "Direction",
    "Force",
    "ForceField",
    "LineCollider",
    "Link",
    "Look",
    "Piston",
    "Position",
    "Ray",
    "Reflector",
    "ReportCrossings",
    "Rotator",
    "Sensor",
    "Shape",
    "Vision",
    "Weld",
    "packed",
]
