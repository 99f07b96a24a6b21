"""The arrays that a world's passes reuse. A pass touches only the parts that it needs."""

import numpy as np

from ..engine._kernels.layout import Array
from ._kernels.graph import ARC, GRAPH_NODE, LOAD, Graph
from ._kernels.shoves import BATCH, SHOVE_LISTS
from ._kernels.units import SUMS, UNIT, Units
from ._kernels.work import MARK, MOVING, SHOVE, TOTAL, Work


class PassMemory:
    """This makes each array when it is first needed, and again when the world outgrows it."""

    work: Work

    def __init__(self) -> None:
        self._size = 0
        self._units: Units | None = None
        self._graph: Graph | None = None

    def fit(self, rows: Array, forces: int) -> None:
        """Make `work` large enough for a tick of these rows and this many forces."""
        if len(rows) != self._size:
            marks = np.zeros(len(rows), MARK)
            marks["state"][0] = MOVING
            issued = np.full(2, rows["mark"].max())
            sources, waiting, stack, movers = np.zeros((4, len(rows) + 1), np.uint32)
            pending = np.zeros(0, np.uint32)
            shoves = np.zeros(SHOVE_LISTS * BATCH, SHOVE)
            lists = sources, waiting, stack, movers, shoves, pending
            self.work = Work(marks, np.zeros(0, TOTAL), issued, *lists)
            self._units = self._graph = None
            self._size = len(rows)
        if len(self.work.pending) < forces:
            self.work = self.work._replace(pending=np.empty(forces * 9 // 8, np.uint32))

    def fit_opposing(self) -> None:
        """Give `work` its totals of opposing forces, which "alternate" can do without."""
        if not len(self.work.opposing):
            self.work = self.work._replace(opposing=np.zeros(self._size, TOTAL))

    def units(self) -> Units:
        """Return the arrays for the first pass of "flow"."""
        if self._units is None:
            of_row, next_member, doubtful = np.zeros((3, self._size), np.uint32)
            headings, joined = np.zeros(self._size, np.uint8), np.empty(self._size, np.int64)
            sums, each = np.empty(self._size, SUMS), np.zeros(self._size, UNIT)
            self._units = Units(of_row, headings, next_member, sums, each, doubtful, joined)
        return self._units

    def graph(self, most_arcs: int) -> Graph:
        """Return a graph with room for every row, and for at least this many arcs."""
        if self._graph is None or most_arcs > len(self._graph.arcs):
            nodes, loads = np.empty(self._size, GRAPH_NODE), np.empty(self._size, LOAD)
            arcs = np.empty(2 * most_arcs, ARC)
            self._graph = Graph(nodes, loads, arcs, *np.empty((3, self._size), np.uint32))
        return self._graph
