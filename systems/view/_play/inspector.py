"""Show why the last tick went as it did: marks on the board, and a panel beside it."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pygame

from ....components import Position
from ....engine import Blocked, Push, Report, World
from ....engine._seams import for_view as probe
from .._paint.canvas import Canvas
from .._paint.colors import BLACK, PALETTE, PANEL, WHITE, Rgb
from .._paint.text import Lettering
from .._scene.frame import with_margin
from .._scene.motion import Motion
from .hud import GRAY, PAD

WIDTH = 300
_FORCE, _CLAIM, _BLOCKED = PALETTE["yellow"], PALETTE["green"], PALETTE["red"]
_SMALLEST_MARKED = 14  # pixels to a cell
_ROW = 20

Row = tuple[str, str, Rgb]


class Inspector:
    """The inspector shows the forces, the claims and the blocked bodies of the last tick."""

    def __init__(self) -> None:
        self._report: Report | None = None
        self._blocked: list[Blocked] = []
        self._pushes: dict[int, list[Push]] | None = None

    def _read(self, report: Report) -> None:
        """A report makes its lists anew each time that it is asked."""
        if report is not self._report:
            self._report, self._blocked, self._pushes = report, report.blocked, None

    def _pushes_on(self, report: Report, entity: int) -> list[Push]:
        if self._pushes is None:
            self._pushes = {}
            for push in report.schedule or ():
                self._pushes.setdefault(push.entity, []).append(push)
        return self._pushes.get(entity, [])

    def mark(self, canvas: Canvas, world: World, motion: Motion) -> None:
        """Ring each claimed body, and draw each force from its body, red if it was stopped."""
        if canvas.camera.scale < _SMALLEST_MARKED:
            return
        report = world.report
        self._read(report)
        entities = np.unique(probe.bodies(world, with_margin(canvas.camera.visible)).entities)
        shifts = motion.shifts(entities, world.positions(entities) + 0.5).tolist()
        causes = {(stop.entity, stop.direction): stop.cause for stop in self._blocked}
        for entity, shift in zip(entities.tolist(), shifts, strict=True):
            x, y = motion.place(world, entity)
            if entity in report.claims and not any(shift):
                _draw_claim(canvas, (x, y))
            totals: Counter[tuple[int, int]] = Counter()
            for push in self._pushes_on(report, entity):
                totals[push.direction] += push.strength
            for (dx, dy), strength in totals.items():
                color = _BLOCKED if (entity, (dx, dy)) in causes else _FORCE
                for shade, width in ((BLACK, 0.1), (color, 0.06)):
                    canvas.arrow((x, y), (x + dx * 0.55, y + dy * 0.55), shade, width=width)
                canvas.dot((x, y), BLACK, radius=0.19)
                canvas.text((x, y), str(strength), color, size=0.4)

    def rows(self, world: World, passes: int | None) -> Iterator[Row]:
        """Yield the panel's rows, each as a label, a value and a colour."""
        report = world.report
        self._read(report)
        if not report.seconds:
            yield "No tick to show yet", "", WHITE
            return
        yield f"Tick {report.tick}", f"{sum(report.seconds) * 1000:.2f} ms", WHITE
        for name, seconds in zip(world.systems.names, report.seconds, strict=False):
            yield name, f"{seconds * 1000:.2f} ms", GRAY
        if report.schedule is not None:
            yield "Forces", f"{len(report.schedule):,}", _FORCE
            yield "order", ", ".join(way.name.lower() for way in report.schedule.order), GRAY
        sizes = probe.pass_sizes(world)
        yield "Claims", f"{sum(size for _, size in sizes[:passes]):,}", _CLAIM
        for number, (name, size) in enumerate(sizes):
            due = passes is not None and number >= passes
            yield f"{name} pass", f"{size:,} {'to move' if due else 'moved'}", GRAY
        if placed := sum(len(each.entities) for each in probe.placements(world)):
            yield "Placed", f"{placed:,}", _CLAIM
        if queued := probe.queue_length(world):
            yield "Queued at merges", f"{queued:,}", _FORCE
        yield "Blocked", f"{len(self._blocked):,}", _BLOCKED
        for entity, direction, cause, by in self._blocked:
            where = entity in world and tuple(world.get(entity, Position))
            who = f"#{entity} {where or ''} {direction.name.lower()}"
            yield who, cause.value + (f" #{by}" if by not in (None, entity) else ""), GRAY

    def draw_panel(
        self, pen: Lettering, surface: pygame.Surface, world: World, passes: int | None
    ) -> None:
        """Draw as many of the rows as fit."""
        surface.fill(PANEL)
        y, row, pad = 0, pen.px(_ROW), pen.px(PAD)
        for label, value, color in self.rows(world, passes):
            y += row + pen.px(12) * (color != GRAY)
            if y > surface.get_height() - row:
                pen.write(surface, "...", 20, GRAY, midleft=(pad, y - row / 2))
                return
            size = 19 if color == GRAY else 24
            pen.write(surface, label, size, color, midleft=(pad, y))
            pen.write(surface, value, size, color, midright=(surface.get_width() - pad, y))


def _draw_claim(canvas: Canvas, center: tuple[float, float]) -> None:
    size = canvas.camera.scale
    corner = canvas.camera.to_screen((center[0] - 0.5, center[1] - 0.5))
    pygame.draw.rect(canvas.surface, _CLAIM, (*corner, size, size), 2, round(size / 6))
