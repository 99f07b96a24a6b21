"""The arrays that a world's passes reuse. A pass touches only the parts that it needs."""

import numpy as np

from ..engine._kernels.grid import CHUNK_AREA
from ..engine._kernels.layout import Array, Bodies
from ..engine._seams.for_systems import reserved, widened
from ._kernels.forces import EXTRA
from ._kernels.graph import ARC, GRAPH_NODE, LOAD, Graph
from ._kernels.units import MEMBER, Units
from ._kernels.work import CHUNK_LISTS, COUNTS, WORK_PLANES, Work


class PassMemory:
    """This makes each array when it is first needed, and again when the world outgrows it."""

    def __init__(self) -> None:
        planes, chunks = (
            np.zeros((WORK_PLANES, 0), np.uint16),
            np.zeros((CHUNK_LISTS + 1, 0), np.uint32),
        )
        counts, cells = np.zeros(COUNTS, np.int64), np.zeros(CHUNK_AREA, np.uint32)
        self._work = Work(
            planes,
            chunks,
            counts,
            cells=cells,
            extras=np.zeros(0, EXTRA),
            starts=cells[:0],
            **_by_row(0),
        )
        self._bodies: Bodies | None = None
        self._units: Units | None = None
        self._graph: Graph | None = None

    def work(self, bodies: Bodies, pushes: int) -> Work:
        """Return the memory for a tick of this many pushes. It keeps what the tick has done."""
        if bodies is not self._bodies or pushes > len(self._work.starts):
            self._fit(bodies, pushes)
        return self._work

    def _fit(self, bodies: Bodies, pushes: int) -> None:
        work, size = self._work, len(bodies.rows)
        if work.planes.shape[1] < bodies.planes.shape[1]:
            planes = widened(work.planes, bodies.planes.shape[1])
            work = work._replace(
                planes=planes, chunks=widened(work.chunks, len(bodies.grid.around))
            )
        if len(work.rows) != size:
            work = work._replace(**_by_row(size))
            self._units = self._graph = None
        if pushes > len(work.starts):
            work = work._replace(starts=np.empty(pushes * 9 // 8, np.uint32))
        if len(work.extras) != size + len(work.starts):
            work = work._replace(extras=reserved((size + len(work.starts),), EXTRA))
        self._bodies, self._work = bodies, work

    def units(self) -> Units:
        """Return the arrays for the first pass of "flow"."""
        if self._units is None:
            size = len(self._work.rows)
            self._units = Units(
                np.zeros(size, MEMBER), np.empty(size, np.uint32), np.zeros(1, np.int64)
            )
        return self._units

    def graph(self, most_arcs: int) -> Graph:
        """Return a graph with room for every row, and for at least this many arcs."""
        if self._graph is None or most_arcs > len(self._graph.arcs):
            size = len(self._work.rows)
            nodes, loads = np.empty(size, GRAPH_NODE), np.empty(size, LOAD)
            arcs = np.empty(2 * most_arcs, ARC)
            self._graph = Graph(nodes, loads, arcs, *np.empty((3, size), np.uint32))
        return self._graph


def _by_row(size: int) -> dict[str, Array]:
    rows, ends = np.empty((2, size), np.uint32)
    moves, notes = np.empty(size, np.int64), np.empty((size, 2), np.int64)
    return {"rows": rows, "ends": ends, "moves": moves, "notes": notes}
