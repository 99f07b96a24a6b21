"""Two segments to drag, and what `jostle.engine.geometry` says about them."""

import math
from typing import TYPE_CHECKING

from .. import GridGame, LineCollider, Look, World
from ..engine.geometry import Intersection, intersect_lines, intersect_segments

if TYPE_CHECKING:
    from ..systems.view import Canvas

Point = tuple[float, float]

_SNAP = 2  # steps to a cell; without them, no hand could make two lines coincide
_REACH = 0.5


def meetings(world: World) -> tuple[Intersection, Intersection | None]:
    """Return how the segments meet, and how the lines through them do.

    A lone point makes no line.
    """
    (a0, a1), (b0, b1) = (line.points for _, (line,) in world.query(LineCollider))
    segments = intersect_segments(a0, a1, b0, b1)
    if a0 == a1 or b0 == b1:
        return segments, None
    return segments, intersect_lines(a0, _between(a0, a1), b0, _between(b0, b1))


def _between(a: Point, b: Point) -> Point:
    return b[0] - a[0], b[1] - a[1]


def _words(meeting: Intersection) -> str:
    if meeting.point is None:
        return meeting.kind
    x, y = meeting.point
    return f"point ({x:.3f}, {y:.3f})    t = {meeting.t:.3f}    u = {meeting.u:.3f}"


class Crossing(GridGame):
    """The player drags two segments. t runs from 0 to 1 along the first, and u along the second."""

    title = "Crossing"
    hint = "Drag the ends. Make them touch, run parallel or overlap: the answer is exact."
    features = ("geometry", "alternate")
    bounds = (0, 0, 18, 11)

    def start(self) -> World:
        """Spawn two line colliders, in a world with no systems."""
        world = World()
        world.spawn(LineCollider([(3, 8), (14, 2)], solid=False), Look("cyan"))
        world.spawn(LineCollider([(5, 1.5), (13, 7.5)], solid=False), Look("pink"))
        return world

    def grab(self, world: World, point: Point) -> tuple[int, int] | None:
        """Return the nearest end within reach, as its entity and its index."""
        distance, entity, index = min(
            (math.dist(point, end), entity, index)
            for entity, (line,) in world.query(LineCollider)
            for index, end in enumerate(line.points)
        )
        return (entity, index) if distance <= _REACH else None

    def drag(self, world: World, held: tuple[int, int], point: Point) -> None:
        """Move that end to the nearest half cell."""
        entity, index = held
        ends = list(world.get(entity, LineCollider).points)
        ends[index] = round(point[0] * _SNAP) / _SNAP, round(point[1] * _SNAP) / _SNAP
        world.add(entity, LineCollider(ends, solid=False))

    def status(self, world: World) -> str:
        """Return how the segments meet."""
        return f"segments: {_words(meetings(world)[0])}"

    def annotate(self, world: World, canvas: "Canvas") -> None:
        """Draw the lines through the segments, their handles, and where they meet."""
        segments, lines = meetings(world)
        for name, (_, (line, look)) in zip("tu", world.query(LineCollider, Look), strict=True):
            _draw_segment(canvas, name, line, look)
        if segments.ends:
            canvas.line(*segments.ends, "yellow", width=0.16)
        if point := segments.point or (lines.point if lines else None):
            canvas.dot(point, "yellow" if segments else "gray", radius=0.17)
            canvas.dot(point, "black", radius=0.08)
        canvas.text((0.5, 9.7), self.status(world), "yellow", size=0.5, align="left")
        words = "one segment is a point" if lines is None else _words(lines)
        canvas.text((0.5, 10.35), f"lines: {words}", "gray", size=0.5, align="left")


def _draw_segment(canvas: "Canvas", name: str, line: LineCollider, look: Look) -> None:
    (a, b), color = line.points, look.color or "white"
    dx, dy = _between(a, b)
    far = (a[0] - 99 * dx, a[1] - 99 * dy), (b[0] + 99 * dx, b[1] + 99 * dy)
    canvas.line(*far, "slate", width=0.02)
    canvas.line(a, b, color, width=0.08)
    for value, (x, y) in enumerate(line.points):
        canvas.dot((x, y), color, radius=0.2)
        canvas.dot((x, y), "white", radius=0.09)
        canvas.text((x, y - 0.5), f"{name} = {value}", color, size=0.42)
