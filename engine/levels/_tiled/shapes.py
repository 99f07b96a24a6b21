"""Outlines of Tiled's shapes and the ways they are moved, in pixels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from ....components._checks import Point
from .node import Node

CIRCLE_SIDES = 32  # within 0.5% of the radius
_QUARTER_TURNS = {0.0: (1.0, 0.0), 90.0: (0.0, 1.0), 180.0: (-1.0, 0.0), 270.0: (0.0, -1.0)}


class Outline(NamedTuple):
    """An outline is a run of points in pixels, which may be closed."""

    points: tuple[Point, ...]
    closed: bool

    def at(self, points: Iterable[Point]) -> "Outline":
        """Return an outline of the same kind through other points."""
        return Outline(tuple(points), self.closed)

    def moved(self, dx: float, dy: float) -> "Outline":
        """Return the outline shifted by this much."""
        return self.at((x + dx, y + dy) for x, y in self.points)

    def scaled(self, sx: float, sy: float) -> "Outline":
        """Return the outline stretched from the origin."""
        return self.at((x * sx, y * sy) for x, y in self.points)

    def placed(self, thing: Node) -> "Outline":
        """Return the outline turned clockwise about an object's origin, and moved to its place."""
        cos, sin = _unit(thing.number("rotation"))
        turned = self.at((x * cos - y * sin, x * sin + y * cos) for x, y in self.points)
        return turned.moved(thing.number("x"), thing.number("y"))


def box(width: float, height: float) -> Outline:
    """Return a rectangle whose top-left corner is the origin."""
    return Outline(((0.0, 0.0), (width, 0.0), (width, height), (0.0, height)), True)


def shape_of(thing: Node) -> tuple[str, Outline]:
    """Return the kind and outline of an object that is not a tile, measured from its origin."""
    for kind in ("polygon", "polyline"):
        if kind in thing:
            points = tuple((p.number("x", None), p.number("y", None)) for p in thing.children(kind))
            return kind, Outline(points or ((0.0, 0.0),), kind == "polygon")
    width, height = thing.number("width"), thing.number("height")
    if _is_marked(thing, "text"):
        return "text", box(width, height)
    # Before Tiled had points, a rectangle without a size served as one.
    if _is_marked(thing, "point") or width == height == 0:
        return "point", Outline(((0.0, 0.0),), False)
    if _is_marked(thing, "ellipse"):
        return "ellipse", _rounded(width, height, width / 2, height / 2)
    if _is_marked(thing, "capsule"):
        radius = min(width, height) / 2
        return "capsule", _rounded(width, height, radius, radius)
    return "rectangle", box(width, height)


def _is_marked(thing: Node, key: str) -> bool:
    return thing.fields.get(key) not in (None, False)


def _rounded(width: float, height: float, rx: float, ry: float) -> Outline:
    """A box whose corners are quarters of an ellipse."""
    centres = ((width - rx, height - ry), (rx, height - ry), (rx, ry), (width - rx, ry))
    steps = CIRCLE_SIDES // 4
    points = []
    for quarter, (x, y) in enumerate(centres):
        for step in range(steps + 1):
            cos, sin = _unit(90 * (quarter + step / steps))
            points.append((x + rx * cos, y + ry * sin))
    return Outline(tuple(dict.fromkeys(points)), True)


def _unit(degrees: float) -> Point:
    """Exact at quarter turns, so that a turned wall stays on the grid."""
    angle = math.radians(degrees)
    return _QUARTER_TURNS.get(degrees % 360) or (math.cos(angle), math.sin(angle))
