"""Run the kernels of a pass: first decide what moves, which changes no cell, and then move it."""

import numpy as np

from ..engine._kernels.layout import Array
from ..engine._kernels.packing import NO_WAY
from ..engine._seams.for_systems import Workbench
from ._blames import NO_ENDS, NO_MOVES, NO_NOTES, Blames
from ._kernels import flow, groups, merges
from ._kernels.alternate import apply_each_force
from ._kernels.closure import choose_best_set
from ._kernels.forces import mark_falling, mark_forces
from ._kernels.graph import Graph
from ._kernels.loops import rank_loops_first
from ._kernels.moving import Ways, move_going
from ._kernels.pushing import decide_pass
from ._kernels.rules import GRAVITY, PassSetup, Physics
from ._kernels.units import WayOrder
from ._pass_memory import PassMemory
from ._sleepers import Sleepers

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor
_ALL_WAYS = 0, 4


class Passes:
    """`Passes` runs the passes of one tick."""

    __slots__ = (
        "_bars", "_bench", "_blames", "_memory", "_rule", "_shared", "_work", "forced_ways",
    )  # fmt: skip

    def __init__(self, bench: Workbench, pushes: Array, rule: Physics, uphill: int) -> None:
        bodies, ledger = bench.bundles.bodies, bench.ledger
        self._bench, self._rule = bench, rule
        self._bars, present = bench.bars()
        self._shared = ledger.serial, uphill, present  # the end of each pass's setup
        self._memory = bench.memory(PassMemory)
        self._work = work = self._memory.work(bodies, len(pushes))
        starts = np.empty(len(pushes), np.uint32)
        self._blames = Blames(pushes, (starts, bodies.grid.corners), rule.adds)
        ledger.blames[id(pushes)] = self._blames
        self.forced_ways = mark_forces(bodies, work, bench.claimed_rows(), pushes, starts, rule)
        """A bit for each way in which a body has a force."""

    def fall(self, way: int) -> None:
        """Run gravity's pass, for the bodies that are not asleep."""
        bench, setup = self._bench, _new(PassSetup, (GRAVITY, way, *self._shared))
        awake = bench.memory(Sleepers).awake_rows(bench, self._bars, setup)
        if len(awake):
            mark_falling(bench.bundles.bodies, self._work, awake)
            self._run("gravity", setup, NO_WAY)

    def push(self, name: str, way: int) -> None:
        """Run a pass in one direction."""
        self._run(name, _new(PassSetup, (self._rule, way, *self._shared)), way)

    def flow(self, order: WayOrder, fair: bool) -> None:
        """Run the first pass of "flow"."""
        bench, work, units = self._bench, self._work, self._memory.units()
        bodies, setup = bench.bundles.bodies, _new(PassSetup, (self._rule, 0, *self._shared))
        contested = flow.find_clear_ways(bodies, self._bars, work, units, setup, order)
        lost = self._settle_merges(contested, order, fair) if contested else 0
        plain, others = flow.claim_units(bodies, work, units, setup.serial)
        self._finish("flow", _ALL_WAYS, plain, others, NO_WAY, NO_NOTES)
        # If nothing has moved, the queue may have to go round before any of the losers can.
        bench.ledger.need_quiet_ticks(len(order) * (1 if plain or others else 1 + lost))

    def _run(self, name: str, setup: PassSetup, blamed_way: int) -> None:
        """The planes decide the lanes, and all the rest gets a graph."""
        work, others = self._work, 0
        plain, sources, count = decide_pass(self._bench.bundles.bodies, self._bars, work, setup)
        notes = work.notes[:count].copy() if count else NO_NOTES
        if sources:
            more, others, verdicts = self._untangle(setup)
            plain, notes = plain + more, np.concatenate([notes, verdicts])
        self._finish(name, (setup.way, setup.way + 1), plain, others, blamed_way, notes)

    def _untangle(self, setup: PassSetup) -> tuple[int, int, Array]:
        """Return how many more plain bodies go, how many others do, and notes of the rest."""
        bodies, work = self._bench.bundles.bodies, self._work
        graph = self._memory.graph(self._bench.most_arcs())
        end = groups.build_groups(bodies, self._bars, work, graph, setup)
        _stop_culprits(graph, end)
        (choose_best_set if setup.rule.adds else apply_each_force)(graph, end)
        plain, others = groups.claim_groups(bodies, work, graph, end, setup)
        if setup.rule.falls or plain + others == end - 1:
            return plain, others, NO_NOTES
        _stop_culprits(graph, end)  # now those that held their groups back
        return plain, others, work.notes[: groups.note_groups(bodies, work, graph, end, setup)]

    def _settle_merges(self, contested: int, order: WayOrder, fair: bool) -> int:
        """Drop the units that lose a merge. Return how many of them wait in the queue."""
        bench, queue = self._bench, self._bench.queue()
        shared = bench.bundles.bodies, self._work, self._memory.units()
        contenders = np.empty(contested, merges.CONTENDER)
        merges.rank_contenders(*shared, order, queue, contenders)
        rank_loops_first(*shared, self._memory.graph(bench.most_arcs()), contenders)
        merges.drop_the_outranked(*shared, contenders)
        if not fair:
            return 0
        joined = np.empty(len(bench.bundles.rows), np.int64)
        lost, count = merges.renew_queue(*shared, contenders, joined)
        bench.extend_queue(queue[0], joined[:count])
        return lost

    def _finish(
        self, name: str, ways: Ways, plain: int, others: int, blamed_way: int, notes: Array
    ) -> None:
        """Move the bodies that go, and keep what the report may need for blaming."""
        moves, ends, bundles = NO_MOVES, NO_ENDS, self._bench.bundles
        placed_notes = notes, bundles.grid.corners
        if plain or others:
            moves, ends = np.empty(plain + others, np.int64), np.empty(plain + others, np.uint32)
            self._bench.ledger.commit(name, moves, lambda _: self._move(ways, plain, moves, ends))
        self._blames.passes.append((blamed_way, moves, (ends, bundles.grid.corners), placed_notes))

    def _move(self, ways: Ways, plain: int, moves: Array, ends: Array) -> None:
        bench, bundles, spare = self._bench, self._bench.bundles, 0
        serial = bench.ledger.serial
        while lacking := move_going(
            bundles.bodies, bundles.logs, self._work, ways, serial, moves, ends
        ):
            spare = 2 * spare + lacking  # freeing some chunks may take away others that it needs
            bench.occupancy.make_room(spare)
            self._work = self._memory.work(bundles.bodies, 0)
        if plain < len(moves):
            rows = self._work.rows[: len(moves) - plain]
            bench.occupancy.step_claimed(rows, moves[plain:])
            bundles.cells.take(rows, out=ends[plain:])
            self._work = self._memory.work(bundles.bodies, 0)


def _stop_culprits(graph: Graph, end: int) -> None:
    blames = np.empty(end, np.int64)
    if count := groups.list_culprits(graph, end, blames):
        groups.spread_blame(graph, graph.found[np.argsort(blames[:count])])
