"""Run the kernels of a pass: first decide what moves, which changes no cell, and then move it."""

import numpy as np

from ..engine._kernels.layout import Forces
from ..engine._seams.for_systems import Workbench, serials
from ._kernels import flow, groups, merges
from ._kernels.alternate import apply_each_force
from ._kernels.closure import choose_best_set
from ._kernels.graph import Graph
from ._kernels.lanes import decide_falls, decide_lanes, note_blames
from ._kernels.schedule import set_aside_met
from ._kernels.units import form_units
from ._kernels.work import ALTERNATE, FLOW, GRAVITY, PassSetup
from ._pass_memory import PassMemory
from ._sleepers import Sleepers

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor


class Passes:
    """`Passes` runs the passes of one tick."""

    __slots__ = ("_bars", "_bench", "_forces", "_memory", "_present", "_uphill")

    def __init__(self, bench: Workbench, forces: Forces, uphill: int) -> None:
        self._bench = bench
        self._uphill = uphill
        self._forces = forces
        self._bars, self._present = bench.bars()
        self._memory = bench.memory(PassMemory)
        self._memory.fit(bench.bundles.rows, len(forces.pushes))

    def fall(self, way: int) -> None:
        """Run gravity's pass, for the bodies that are not asleep."""
        self._memory.fit_opposing()
        bench, work, setup = self._bench, self._memory.work, self._setup(GRAVITY, way)
        awake = bench.memory(Sleepers).awake_rows(bench, self._bars, setup)
        if len(awake):
            bodies = bench.bundles.bodies
            moved, tangled = decide_falls(bodies, self._bars, work, self._forces, setup, awake)
            if tangled:
                moved = self._untangle(setup, tangled, 0, moved)
            if moved:
                bench.ledger.commit("gravity", work.movers, moved)

    def push(self, name: str, rule: int, way: int) -> None:
        """Run a pass in one direction. Lanes are scanned, and all the rest gets a graph."""
        if rule != ALTERNATE:
            self._memory.fit_opposing()
        bench, work, setup = self._bench, self._memory.work, self._setup(rule, way)
        bodies = bench.bundles.bodies
        moved, tangled, pending = decide_lanes(bodies, self._bars, work, self._forces, setup)
        if tangled:
            moved = self._untangle(setup, tangled, pending, moved)
        if moved:
            bench.ledger.commit(name, work.movers, moved)

    def flow(self, order: tuple[int, ...], fair: bool) -> None:
        """Run the first pass of "flow"."""
        self._bench.ledger.need_quiet_ticks(len(order))
        setup, bodies = self._setup(FLOW, 0), self._bench.bundles.bodies
        work, units = self._memory.work, self._memory.units()
        graph = self._memory.graph(self._bench.most_arcs())
        end = form_units(bodies, units, self._forces, setup, order)
        doubtful = flow.list_doubtful(bodies, self._bars, units, end, setup)
        flow.drop_the_blocked(bodies, self._bars, graph, units, doubtful, setup)
        flow.rank_loops_first(graph, units, doubtful)
        queue, rows = self._bench.queue()
        lost = merges.drop_the_outranked(bodies, graph, units, doubtful, queue, rows)
        if fair:
            joined = merges.renew_queue(bodies, graph, units, doubtful, lost)
            self._bench.extend_queue(queue, units.joined[:joined])
        if moved := merges.claim_units(bodies, work, units, end, setup):
            self._bench.ledger.commit("flow", work.movers, moved)
            spans = set_aside_met(bodies.rows, self._forces, setup.serial)
            self._forces = Forces(self._forces.pushes, spans)
        elif fair and lost:  # the queue may have to go round before any of them can move
            self._bench.ledger.need_quiet_ticks(len(order) * (1 + lost))

    def _setup(self, rule: int, way: int) -> PassSetup:
        serial, stamp = self._bench.ledger.serial, next(serials)
        return _new(PassSetup, (rule, way, serial, stamp, self._uphill, self._present))

    def _untangle(self, setup: PassSetup, tangled: int, pending: int, moved: int) -> int:
        bodies, work = self._bench.bundles.bodies, self._memory.work
        graph = self._memory.graph(self._bench.most_arcs())
        end = groups.build_groups(bodies, self._bars, work, graph, setup, tangled)
        _stop_culprits(graph, end)
        (apply_each_force if setup.rule == ALTERNATE else choose_best_set)(graph, end)
        moved = groups.claim_groups(bodies, work, graph, end, setup, moved)
        if setup.rule != GRAVITY:
            _stop_culprits(graph, end)  # now those that held their groups back
            groups.copy_blames(work, graph)
            note_blames(bodies, work, self._forces, setup, pending)
        return moved


def _stop_culprits(graph: Graph, end: int) -> None:
    blames = np.empty(end, np.int64)
    if count := groups.list_culprits(graph, end, blames):
        groups.spread_blame(graph, graph.found[np.argsort(blames[:count])])
