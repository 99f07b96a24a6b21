"""Run the kernels of a pass: first decide what moves, which changes no cell, and then move it."""

from functools import cache

import numpy as np

from ..components import Direction
from ..engine._kernels.layout import Array
from ..engine._kernels.packing import NO_WAY
from ..engine._seams.for_systems import PASS_NAMES, WAY_OF, Schedule, Workbench
from ._blames import NO_ENDS, NO_MOVES, NO_NOTES, Blames, KeptPass
from ._kernels import flow, groups, merges
from ._kernels.alternate import apply_each_force
from ._kernels.blame import WithCorners
from ._kernels.closure import choose_best_set
from ._kernels.graph import Graph
from ._kernels.loops import rank_loops_first
from ._kernels.moving import Ways
from ._kernels.passes import ONLY_DECIDED, UNMARKED, mark_tick, move_going, run_next_pass
from ._kernels.rules import GRAVITY, PassSetup, Physics
from ._kernels.units import WayOrder
from ._kernels.work import MOVERS, NOTES, SOURCES
from ._pass_memory import PassMemory
from ._sleepers import Sleepers

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor
_ALL_WAYS = 0, 4
_NO_ROWS = np.zeros(0, np.int32)


class WouldMove(Exception):
    """A rehearsal ends with this, before its first move."""


@cache
def _ways_in(order: tuple[Direction, ...]) -> WayOrder:
    return tuple(WAY_OF[direction] for direction in order)


class Passes:
    """`Passes` runs the passes of one tick. Unless it `may_move`, that is a rehearsal."""

    __slots__ = (
        "_bars", "_bench", "_claimed", "_kept", "_may_move", "_moved", "_pushes", "_rule", "_tick",
        "_work",
    )  # fmt: skip

    def __init__(
        self, bench: Workbench, pushes: Array, rule: Physics, uphill: int, may_move: bool
    ) -> None:
        self._bench = bench
        self._pushes = pushes
        self._rule = rule
        self._may_move = may_move
        self._bars, present = bench.bars()
        self._tick = bench.ledger.serial, uphill, present  # the end of each pass's setup
        self._work = bench.memory(PassMemory).work(bench.bundles.bodies, len(pushes))
        self._claimed = bench.claimed_rows()
        self._kept: list[KeptPass] = []
        self._moved = 0

    def run(self, schedule: Schedule, down: int, fair: bool) -> None:
        """Run the schedule that has these pushes. `down` is the way of gravity, or NO_WAY."""
        bench, rule = self._bench, self._rule
        order, corners = _ways_in(tuple(schedule.order)), bench.bundles.grid.corners
        ways = UNMARKED if down == NO_WAY else self._fall(down, order)
        if rule.flows and len(self._pushes):
            ways = self._mark(_NO_ROWS) if ways == UNMARKED else ways
            self._flow(order, fair)
        unmet = 0
        while ways:
            ways, more = self._push(rule, order, ways)
            unmet += more
        if (unmet or bench.ledger.blames) and self._may_move:
            starts = self._work.starts[: len(self._pushes)].copy(), corners
            ends = self._work.ends[: self._moved].copy() if self._moved else NO_ENDS
            blames = Blames(self._pushes, starts, ends, self._kept, rule.adds)
            bench.ledger.blames[schedule] = blames  # in place of any from an earlier mover

    def _mark(self, falling: Array) -> int:
        bodies = self._bench.bundles.bodies
        return mark_tick(bodies, self._work, self._claimed, self._pushes, self._rule, falling)

    def _fall(self, way: int, order: WayOrder) -> int:
        """Run gravity's pass, for the bodies that are not asleep. Return the ways that are left."""
        bench, setup = self._bench, _new(PassSetup, (GRAVITY, way, *self._tick))
        awake = bench.memory(Sleepers).awake_rows(bench, self._bars, setup)
        if not len(awake):
            return UNMARKED if len(self._pushes) else 0
        ways = self._mark(awake)
        self._push(GRAVITY, order, 1 << way)
        return ways

    def _push(self, rule: Physics, order: WayOrder, ways: int, asked: int = 0) -> tuple[int, int]:
        """Run the pass of the first of these ways. Return the others, and how many were stopped."""
        bundles, work = self._bench.bundles, self._work
        way, ways_left, going, unmet, lacking = run_next_pass(
            bundles.bodies, self._bars, bundles.logs, work, self._claimed, self._pushes,
            rule, self._tick, order, ways, self._may_move,
        )  # fmt: skip
        if lacking > 0:  # deciding again takes less time than to load a second kernel in mid-game
            return self._push(rule, order, ways_left | 1 << way, self._make_room(lacking, asked))
        notes = NO_NOTES
        if unmet:
            notes = work.notes[: work.counts.item(NOTES)].copy(), bundles.grid.corners
        if lacking == ONLY_DECIDED:
            going, notes = self._finish(PassSetup(rule, way, *self._tick), going, notes)
        if rule.falls:
            self._commit("gravity", going, NO_WAY, NO_NOTES)
        else:
            self._commit(PASS_NAMES[way], going, way, notes)
        return ways_left, unmet

    def _finish(self, setup: PassSetup, plain: int, notes: WithCorners) -> tuple[int, WithCorners]:
        """Decide what the planes have left open, and move. Return how many go, and all notes."""
        others = 0
        if self._work.counts.item(SOURCES):
            more, others, verdicts = self._untangle(setup)
            plain += more
            notes = np.concatenate([notes[0], verdicts]), self._bench.bundles.grid.corners
        return self._move((setup.way, setup.way + 1), plain, others), notes

    def _flow(self, order: WayOrder, fair: bool) -> None:
        """Run the first pass of "flow"."""
        bench, work, setup = self._bench, self._work, _new(PassSetup, (self._rule, 0, *self._tick))
        bodies, units = bench.bundles.bodies, bench.memory(PassMemory).units()
        contested = flow.find_clear_ways(bodies, self._bars, work, units, setup, order)
        lost = self._settle_merges(contested, order, fair) if contested else 0
        going = self._move(_ALL_WAYS, *flow.claim_units(bodies, work, units, setup.serial))
        self._commit("flow", going, NO_WAY, NO_NOTES)
        if self._may_move:  # if none has, the queue may have to go round before any loser can
            bench.ledger.need_quiet_ticks(len(order) * (1 if going else 1 + lost))

    def _untangle(self, setup: PassSetup) -> tuple[int, int, Array]:
        """Return how many more plain bodies go, how many others do, and notes of the rest."""
        bodies, work = self._bench.bundles.bodies, self._work
        graph = self._bench.memory(PassMemory).graph(self._bench.most_arcs())
        end = groups.build_groups(bodies, self._bars, work, graph, setup)
        _stop_culprits(graph, end)
        (choose_best_set if setup.rule.adds else apply_each_force)(graph, end)
        plain, others = groups.claim_groups(bodies, work, graph, end, setup)
        if setup.rule.falls or plain + others == end - 1:
            return plain, others, work.notes[:0]
        _stop_culprits(graph, end)  # now those that held their groups back
        return plain, others, work.notes[: groups.note_groups(bodies, work, graph, end, setup)]

    def _settle_merges(self, contested: int, order: WayOrder, fair: bool) -> int:
        """Drop the units that lose a merge. Return how many of them wait in the queue."""
        bench, queue = self._bench, self._bench.queue()
        shared = bench.bundles.bodies, self._work, self._bench.memory(PassMemory).units()
        contenders = np.empty(contested, merges.CONTENDER)
        merges.rank_contenders(*shared, order, queue, contenders)
        rank_loops_first(
            *shared, self._bench.memory(PassMemory).graph(bench.most_arcs()), contenders
        )
        merges.drop_the_outranked(*shared, contenders)
        if not fair:
            return 0
        joined = np.empty(len(bench.bundles.rows), np.int64)
        lost, count = merges.renew_queue(*shared, contenders, joined)
        bench.extend_queue(queue[0], joined[:count])
        return lost

    def _move(self, ways: Ways, plain: int, others: int) -> int:
        """Move this many plain bodies and others, which have been set going. Return their sum."""
        if (plain or others) and not self._may_move:
            raise WouldMove
        bench, bundles, asked = self._bench, self._bench.bundles, 0
        shared = ways, bench.ledger.serial
        while plain and (lacking := move_going(bundles.bodies, bundles.logs, self._work, *shared)):
            asked = self._make_room(lacking, asked)
        if others:
            work, listed = self._work, slice(self._moved + plain, self._moved + plain + others)
            bench.occupancy.step_claimed(work.rows, work.moves[listed])
            work.ends[listed] = bundles.cells.take(work.rows[:others])
            work.counts[MOVERS] += others
            self._work = bench.memory(PassMemory).work(bundles.bodies, 0)
        return plain + others

    def _make_room(self, lacking: int, asked_before: int) -> int:
        """Do `Occupancy.make_room`, and have the working memory follow the grid."""
        bench = self._bench
        asked = bench.occupancy.make_room(lacking, asked_before)
        self._work = bench.memory(PassMemory).work(bench.bundles.bodies, 0)
        return asked

    def _commit(self, name: str, going: int, blamed_way: int, notes: WithCorners) -> None:
        """Enter a pass in the ledger, and keep what the report may need for blaming."""
        moves = NO_MOVES
        if going:
            start = self._moved
            self._moved = stop = start + going
            self._bench.ledger.commit(name, moves := self._work.moves[start:stop].copy())
        self._kept.append((blamed_way, moves, self._bench.bundles.grid.corners, notes))


def _stop_culprits(graph: Graph, end: int) -> None:
    blames = np.empty(end, np.int64)
    if count := groups.list_culprits(graph, end, blames):
        groups.spread_blame(graph, graph.found[np.argsort(blames[:count])])
