"""The spatial index of line colliders, brought up to date when it is next asked.

Moved lines go into a small second index, so the large one is seldom rebuilt. These indexes are
the tiers, and there may be several, each much smaller than the one below. A line that changes is
retired from its tier and joins a new one on top.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...components import Barrier, LineCollider
from .._kernels.layout import (
    HAS_LINES,
    IN_LINES_LOG,
    INDEX_ENTRY,
    INDEX_NODE,
    LINES_LOG,
    POLYLINE,
    SEGMENT,
    Array,
    Lines,
    Logs,
)
from .._kernels.line_grid import (
    accumulate_starts,
    enter_segments,
    measure_clearance,
    renew_segments,
    retire_segments,
)
from .._kernels.packing import EVERY_STEP
from .._kernels.vectors import LANES
from .built_ins import ways_barred_by
from .growing import Pool, grown, indexes_in
from .line_fit import plan_nodes

_NO_LINES = Lines(
    np.zeros(0, INDEX_NODE),
    np.zeros(1, np.uint32),
    np.zeros(0, np.uint8),
    np.zeros(0, INDEX_ENTRY),
    np.zeros(0, SEGMENT),
)


class _Tier(NamedTuple):
    """`_Tier` says where a tier ends in each of the arrays."""

    segments: int
    nodes: int
    starts: int
    entries: int


class LineIndex:
    """The index keeps each row's line, and grids of all their segments for the kernels to walk."""

    def __init__(self) -> None:
        self.lines = _NO_LINES
        self.fences: set[int] = set()  # the entities whose lines can stop bodies
        self._polylines: Array = np.zeros(1, POLYLINE)  # by row, as far as any has had a line
        self._own = Pool(np.zeros((0, 4)))
        self._tiers = [_Tier(0, 0, 0, 0)]
        self._retired = 0

    def make_room(self, rows: int) -> None:
        """Be ready for this many rows to be in the log of lines."""
        self._polylines = grown(self._polylines, rows)

    def set_line(
        self, rows: int | Array, line: LineCollider | None, barrier: Barrier | None
    ) -> None:
        """Give one row or many a line, or none. There must be room for an array of them.

        Where the rows' old segments are stays noted, until `refresh` retires them.
        """
        own, start, fields = [], 0, (0, 0, 0)
        if line is not None:
            own = [(*a, *b) for a, b in line.segments]
            if not self._own.has_room(len(own)):
                self._own.make_room(len(own), self._polylines["start"], self._polylines["count"])
            start, solid = self._own.add(own), (EVERY_STEP * line.solid, 0)
            fields = line.layer, *((ways_barred_by(barrier), barrier.mask) if barrier else solid)
        if isinstance(rows, int):
            self.make_room(rows + 1)
            self._polylines[rows] = start, len(own), *self._polylines.item(rows)[2:4], *fields
        else:
            self._polylines[["start", "count", "layer", "fence", "mask"]][rows] = (
                start,
                len(own),
                *fields,
            )

    def note_fences(self, entities: Iterable[int], are_fences: bool) -> None:
        """Note whether the lines of these entities can stop bodies."""
        (self.fences.update if are_fences else self.fences.difference_update)(entities)

    @property
    def segments(self) -> Array:
        """Every segment in the index, retired ones included."""
        return self.lines.segments[: self._tiers[-1].segments]

    def segments_of(self, rows: Array) -> tuple[Array, Array]:
        """Return where the segments of these rows are, and how many each has."""
        self._polylines = grown(self._polylines, int(rows.max()) + 1)
        polylines = self._polylines[rows]
        sizes = polylines["indexed"]
        return indexes_in(polylines["indexed_at"], sizes), sizes

    def refresh(self, rows: Array, logs: Logs) -> None:
        """Take in the rows of the lines log, and empty it."""
        try:
            self._refresh(rows, logs)
        except BaseException:  # as on Ctrl-C. The index follows from the rows, so nothing is lost
            self._start_again(rows, logs)
            raise

    def _start_again(self, rows: Array, logs: Logs) -> None:
        self.lines = _NO_LINES
        self._tiers = [_Tier(0, 0, 0, 0)]
        self._retired = 0
        self._polylines["indexed"] = 0
        lined = np.flatnonzero(rows["traits"] & HAS_LINES)
        rows["traits"] &= ~IN_LINES_LOG
        rows["traits"][lined] |= IN_LINES_LOG
        logs.rows[LINES_LOG, : len(lined)] = lined
        logs.counts[LINES_LOG] = len(lined)

    def _refresh(self, rows: Array, logs: Logs) -> None:
        changed = logs.rows[LINES_LOG, : logs.counts[LINES_LOG]]
        retired, due = retire_segments(self.lines.segments, rows, self._polylines, changed)
        self._retired += retired
        end = self._tiers[-1].segments
        self._drop_small_tiers(due)
        start = self._tiers[-1].segments
        segments = grown(self.lines.segments, end + due)
        stop = renew_segments(
            segments, (start, end), rows, self._polylines, self._own.array, changed
        )
        logs.counts[LINES_LOG] = 0
        self._retired -= end + due - stop
        nodes, starts, clearance, entries, _ = self.lines
        self.lines = Lines(nodes[: self._tiers[-1].nodes], starts, clearance, entries, segments)
        if stop > start:
            self._build_tier(start, stop)

    def _drop_small_tiers(self, due: int) -> None:
        if 2 * self._retired > self._tiers[-1].segments:
            del self._tiers[1:]
        while len(self._tiers) > 1:
            size = self._tiers[-1].segments - self._tiers[-2].segments
            if size > 4 * due + 16:
                return
            due += int(np.count_nonzero(self.segments["row"][-size:]))
            self._tiers.pop()

    def _build_tier(self, start: int, stop: int) -> None:
        below = self._tiers[-1]
        nodes, grids, cells = plan_nodes(
            self.lines.segments, start, stop, below.nodes, below.starts
        )
        old = self.lines
        all_nodes = np.empty(len(old.nodes) + len(nodes), INDEX_NODE)
        all_nodes[: len(old.nodes)], all_nodes[len(old.nodes) :] = old.nodes, nodes
        starts, clearance = grown(old.starts, cells + 1), grown(old.clearance, 4 * cells)
        lines = Lines(all_nodes, starts, clearance, old.entries, old.segments)
        starts[below.starts : cells + 1] = 0
        for node, members in grids:
            enter_segments(lines, node, members, True)
        entries = accumulate_starts(starts, below.starts, cells + 1, below.entries)
        if entries + LANES > len(lines.entries):
            lines = lines._replace(entries=grown(lines.entries, entries + LANES))
        for node, members in grids:
            enter_segments(lines, node, members, False)
        for node, _ in grids:
            measure_clearance(lines, node)
        self.lines = lines
        self._tiers.append(_Tier(stop, len(lines.nodes), cells, entries))
