"""Run the kernels of a pass: first decide what moves, which changes no cell, and then move it."""

from functools import cached_property

import numpy as np

from ..engine._kernels.layout import Array
from ..engine._storage.store import Store
from ..engine._tick.claims import Claims
from ..engine._tick.schedule import Schedule
from ..engine._tick.tick import serials
from ._kernels import flow, groups
from ._kernels.alternate import apply_each_force
from ._kernels.closure import choose_best_set
from ._kernels.graph import EDGE, LOAD, NODE, Graph
from ._kernels.lanes import decide_lanes, note_blames
from ._kernels.schedule import set_aside_met
from ._kernels.work import ALTERNATE, FLOW, GRAVITY, MARK, MOVING, Forces, Pass, Work


class _Memory:
    """Arrays that a world's passes reuse. A pass touches only the parts that it needs."""

    def __init__(self, store: Store) -> None:
        rows = self.rows = len(store.rows)
        issued = np.full(2, store.rows["mark"].max())
        lists = np.zeros((3, rows + 1), np.uint32)
        self.work = Work(
            np.zeros(rows, MARK), issued, lists[0], lists[1], lists[2], np.zeros(0, np.uint32)
        )
        self.work.marks["state"][0] = MOVING
        self._graph: Graph | None = None

    @cached_property
    def blames(self) -> Array:
        return np.empty(self.rows, np.int64)

    @cached_property
    def units(self) -> flow.Units:
        of_row, next_member = np.zeros((2, self.rows), np.uint32)
        sums, wishes = np.empty(self.rows, flow.SUMS), np.zeros(self.rows, flow.WISH)
        return flow.Units(of_row, next_member, sums, wishes)

    def graph(self, store: Store) -> Graph:
        rows, edges = self.rows, store.movable_cells + len(store.links.weld_ends)
        if self._graph is None or edges > len(self._graph.edges):
            tables = np.empty(rows, NODE), np.empty(rows, LOAD), np.empty(2 * edges, EDGE)
            self._graph = Graph(*tables, *np.empty((3, rows), np.uint32))
        return self._graph


class Passes:
    """The passes of one tick."""

    __slots__ = ("_claims", "_fenced", "_forces", "_lines", "_memory", "_store", "_uphill")

    def __init__(self, store: Store, claims: Claims, schedule: Schedule, uphill: int) -> None:
        memory: _Memory | None = store.scratch.get(_Memory)
        if memory is None or memory.rows != len(store.rows):
            memory = store.scratch[_Memory] = _Memory(store)
        self._store, self._claims, self._memory, self._uphill = store, claims, memory, uphill
        if len(memory.work.pending) < len(schedule._pushes):
            memory.work = memory.work._replace(
                pending=np.empty(len(schedule._pushes) * 9 // 8, np.uint32)
            )
        self._forces = tuple.__new__(Forces, (schedule._pushes, schedule._spans))
        self._fenced = bool(store.index.fences)
        self._lines = store.scene().lines if self._fenced else store.index.lines

    def push(self, name: str, scoring: int, direction: int) -> None:
        """A pass in one direction. Lanes are scanned, and whatever else there is gets a graph."""
        turn, work = self._turn(scoring, direction), self._memory.work
        moved, tangled, pending = decide_lanes(
            self._store.bodies, self._lines, work, self._forces, turn
        )
        if tangled:
            moved = self._untangle(turn, tangled, pending, moved)
        if moved:
            self._claims._commit(name, work.movers, moved)

    def flow(self, order: tuple[int, ...]) -> None:
        """The first pass of "flow"."""
        turn, bodies, memory = self._turn(FLOW, 0), self._store.bodies, self._memory
        work, graph, units = memory.work, memory.graph(self._store), memory.units
        end = flow.form_units(bodies, graph, units, self._forces, turn, order)
        flow.drop_the_blocked(bodies, self._lines, graph, units, end, turn)
        flow.rank_loops_first(graph, units, end)
        if moved := flow.settle_merges(bodies, work, graph, units, end, turn):
            self._claims._commit("flow", work.movers, moved)
            spans = set_aside_met(bodies.rows, self._forces, turn.serial)
            self._forces = self._forces._replace(spans=spans)

    def _turn(self, scoring: int, direction: int) -> Pass:
        fields = scoring, direction, self._claims._serial, next(serials), self._uphill, self._fenced
        return tuple.__new__(Pass, fields)

    def _untangle(self, turn: Pass, tangled: int, pending: int, moved: int) -> int:
        bodies, work, graph = self._store.bodies, self._memory.work, self._memory.graph(self._store)
        end = groups.build_groups(bodies, self._lines, work, graph, turn, tangled)
        self._stop_culprits(graph, end)
        (apply_each_force if turn.rule == ALTERNATE else choose_best_set)(graph, end)
        moved = groups.claim_groups(bodies, work, graph, end, turn, moved)
        if turn.rule != GRAVITY:
            self._stop_culprits(graph, end)
            groups.copy_blames(work, graph)
            note_blames(bodies, work, self._forces, turn, pending)
        return moved

    def _stop_culprits(self, graph: Graph, end: int) -> None:
        blames = self._memory.blames
        if count := groups.list_culprits(graph, end, blames):
            groups.spread_blame(graph, graph.found[np.argsort(blames[:count])])
