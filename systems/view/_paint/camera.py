"""Which part of the grid is on screen."""

import math
from collections.abc import Iterable

from ....components import Position
from ....components import _checks as check
from ....components._checks import Point
from ....engine import InvalidValue
from ...game._art import Box as Box

DETAILED = 8  # pixels to a cell, from which cells are drawn as pictures and not as dots
_SMALLEST, _LARGEST, _LARGEST_FIT = 1e-7, 256.0, 88.0
_MARGIN = 16  # pixels


class Camera:
    """`Camera` maps cells to pixels. It keeps a fitted box in view until it is panned or zoomed."""

    def __init__(self, *, center: Iterable[float] | None = None, scale: float = 48.0) -> None:
        self.center: Point = (0.0, 0.0) if center is None else check.point("center", center)
        """The point of the grid in the middle of the picture."""
        self.size: tuple[int, int] = (640, 480)
        """The picture's size in pixels. The view sets it at each frame."""
        self.following: int | None = None
        """The entity that is kept in the middle."""
        self.limits: Box | None = None
        """A box that the picture stays within, or is centred on where it is the larger."""
        self._scale = _positive("scale", scale)
        self._fitted: Box | None = None

    @property
    def scale(self) -> float:
        """Pixels to a cell. From 8 up it is a whole number, so that cells meet without seams."""
        scale = min(max(self._scale, _SMALLEST), _LARGEST)
        return float(math.floor(scale)) if scale >= DETAILED else scale

    @property
    def visible(self) -> Box:
        """The `(left, top, right, bottom)` of the grid that the picture covers."""
        return *self.to_world((0, 0)), *self.to_world(self.size)

    def fit(self, box: Iterable[float]) -> None:
        """Show all of `(left, top, right, bottom)`, now and whenever the size changes."""
        self._fitted, self.following = checked_box("box", box), None
        self.resize(self.size)

    def follow(self, entity: int, *, scale: float | None = None) -> None:
        """Keep an entity in the middle, as it slides from cell to cell."""
        self._scale = self._scale if scale is None else _positive("scale", scale)
        self._fitted, self.following = None, check.entity_id("entity", entity)

    def pan(self, pixels: Iterable[float]) -> None:
        """Drag the picture by `(dx, dy)`. The camera stops fitting and following."""
        dx, dy = check.point("pixels", pixels)
        self._fitted = self.following = None
        self._move_to(self.center[0] - dx / self.scale, self.center[1] - dy / self.scale)

    def zoom(self, factor: float, *, at: Iterable[float] | None = None) -> None:
        """Magnify about the middle, or so that what is under the pixel `at` stays there."""
        pixel = (self.size[0] / 2, self.size[1] / 2) if at is None else check.point("at", at)
        before = self.to_world(pixel)
        self._scale = min(max(self._scale * _positive("factor", factor), _SMALLEST), _LARGEST)
        self._fitted, after = None, self.to_world(pixel)
        self._move_to(self.center[0] + before[0] - after[0], self.center[1] + before[1] - after[1])

    def resize(self, size: tuple[int, int]) -> None:
        """Take on a new size in pixels."""
        self.size = size
        if self._fitted:
            left, top, right, bottom = self._fitted
            across = max(size[0] - 2 * _MARGIN, 1) / max(abs(right - left), 1)
            down = max(size[1] - 2 * _MARGIN, 1) / max(abs(bottom - top), 1)
            self._scale = min(across, down, _LARGEST_FIT)
            self.center = (left + right) / 2, (top + bottom) / 2

    def to_screen(self, point: Iterable[float]) -> Point:
        """Return the pixel at which a point of the grid is drawn."""
        (x, y), (left, top), scale = point, self._origin(), self.scale
        return left + x * scale, top + y * scale

    def to_world(self, pixel: Iterable[float]) -> Point:
        """Return the point of the grid under a pixel."""
        (x, y), (left, top), scale = pixel, self._origin(), self.scale
        return (x - left) / scale, (y - top) / scale

    def cell_at(self, pixel: Iterable[float]) -> Position:
        """Return the cell under a pixel."""
        edge = check.MAX_CELL
        return Position(*(min(max(math.floor(each), -edge), edge) for each in self.to_world(pixel)))

    def _origin(self) -> tuple[int, int]:
        scale, (x, y) = self.scale, self.center
        return round(self.size[0] / 2 - x * scale), round(self.size[1] / 2 - y * scale)

    def _move_to(self, x: float, y: float) -> None:
        edge = float(check.MAX_CELL)
        self.center = min(max(x, -edge), edge), min(max(y, -edge), edge)

    def __repr__(self) -> str:
        return f"Camera(center={self.center}, scale={self.scale})"


def keep_within_limits(camera: Camera) -> None:
    """Move a camera as little as its limits ask."""
    if camera.limits is None:
        return
    left, top, right, bottom = checked_box("limits", camera.limits)
    center = []
    for at, low, high, pixels in zip(
        camera.center, (left, top), (right, bottom), camera.size, strict=True
    ):
        half = min(pixels / camera.scale, high - low) / 2
        center.append(min(max(at, low + half), high - half))
    camera.center = center[0], center[1]


def checked_box(name: str, box: Iterable[float]) -> Box:
    """Return the edges of a box, or raise."""
    edges = [check.real(f"an edge of the {name}", edge) for edge in box]
    if len(edges) != 4 or not all(map(math.isfinite, edges)):
        raise InvalidValue(f"{name} must be a finite (left, top, right, bottom), not {box!r}")
    return edges[0], edges[1], edges[2], edges[3]


def _positive(name: str, value: float) -> float:
    if not 0 < check.real(name, value) < math.inf:
        raise InvalidValue(f"{name} must be a positive number, not {value}")
    return float(value)
