"""The built-in components: frozen, hashable values that check themselves when they are made."""

from ._checks import ALL
from ._grid import Direction, Position, Shape
from ._looks import Look, Vision
from ._machines import Piston, Rotator
from ._movement import Barrier, Body, Force, ForceField, Sensor, Weld
from ._optics import LineCollider, Ray, Reflector, ReportCrossings

__all__ = [
    "ALL",
    "Barrier",
    "Body",
    "Direction",
    "Force",
    "ForceField",
    "LineCollider",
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
]
