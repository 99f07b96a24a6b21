"""The built-in components: frozen, hashable values that check themselves when they are made."""

from ._checks import ALL
from ._grid import Direction, Position, Shape
from ._looks import Look, Vision
from ._movement import Body, Force, ForceField, Sensor, Weld
from ._optics import LineCollider, Ray, Reflector, ReportCrossings

__all__ = [
    "ALL",
    "Body",
    "Direction",
    "Force",
    "ForceField",
    "LineCollider",
    "Look",
    "Position",
    "Ray",
    "Reflector",
    "ReportCrossings",
    "Sensor",
    "Shape",
    "Vision",
    "Weld",
]
