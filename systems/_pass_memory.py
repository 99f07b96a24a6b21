"""The arrays that a world's passes reuse. A pass touches only the parts that it needs."""

import numpy as np

from ..engine._kernels.bits import PLANE_LINES
from ..engine._kernels.grid import CHUNK_AREA
from ..engine._kernels.layout import Array, Bodies
from ..engine._seams.for_systems import grown
from ._kernels.graph import ARC, GRAPH_NODE, LOAD, Graph
from ._kernels.units import MEMBER, Units
from ._kernels.work import CHUNK_LISTS, COUNTS, WORK_PLANES, Work

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor


class PassMemory:
    """This makes each array when it is first needed, and again when the world outgrows it."""

    def __init__(self) -> None:
        self._planes: Array = np.zeros((0, WORK_PLANES * PLANE_LINES), np.uint16)
        self._chunks: Array = np.zeros((CHUNK_LISTS, 0), np.uint32)
        self._counts, self._cells = np.zeros(COUNTS, np.int64), np.zeros(CHUNK_AREA, np.uint32)
        self._rows = self._notes = self._earlier = np.zeros(0, np.uint32)
        self._bodies: Bodies | None = None
        self._arrays: tuple[Array, ...] = ()
        self._units: Units | None = None
        self._graph: Graph | None = None

    def work(self, bodies: Bodies, pushes: Array) -> Work:
        """Return the memory for a tick of these pushes. It keeps what the tick has done so far."""
        if bodies is not self._bodies or len(pushes) > len(self._earlier):
            self._fit(bodies, len(pushes))
        return _new(Work, (*self._arrays, pushes))

    def _fit(self, bodies: Bodies, pushes: int) -> None:
        if len(self._planes) < len(bodies.planes):
            self._planes = grown(self._planes, len(bodies.planes))
            more = len(self._planes) - self._chunks.shape[1]
            self._chunks = np.pad(self._chunks, ((0, 0), (0, more)))
        if len(self._rows) != len(bodies.rows):
            self._rows = np.empty(len(bodies.rows), np.uint32)
            self._notes = np.empty((len(bodies.rows), 2), np.int64)
            self._units = self._graph = None
        if len(self._earlier) < pushes:
            self._earlier = np.empty(pushes * 9 // 8, np.uint32)
        lists = self._counts, self._rows, self._cells, self._notes, self._earlier
        self._bodies, self._arrays = bodies, (self._planes, self._chunks, *lists)

    def units(self) -> Units:
        """Return the arrays for the first pass of "flow"."""
        if self._units is None:
            size = len(self._rows)
            self._units = Units(
                np.zeros(size, MEMBER), np.empty(size, np.uint32), np.zeros(1, np.int64)
            )
        return self._units

    def graph(self, most_arcs: int) -> Graph:
        """Return a graph with room for every row, and for at least this many arcs."""
        if self._graph is None or most_arcs > len(self._graph.arcs):
            size = len(self._rows)
            nodes, loads = np.empty(size, GRAPH_NODE), np.empty(size, LOAD)
            arcs = np.empty(2 * most_arcs, ARC)
            self._graph = Graph(nodes, loads, arcs, *np.empty((3, size), np.uint32))
        return self._graph
