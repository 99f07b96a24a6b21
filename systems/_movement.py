"""The second system: one pass for each direction, in which no body moves twice."""

from functools import partial
from typing import get_args

import numpy as np

from ..components import Direction
from ..components import _checks as check
from ..components._grid import checked_direction
from ..components._movement import Rule
from ..engine import InvalidValue, StateError, System, World
from ..engine._kernels.bodies import GRID_FULL
from ..engine._kernels.layout import Array
from ..engine._kernels.packing import BLAMELESS, NO_WAY, opposite_of, way_of_move
from ..engine._seams.for_systems import (
    PASS_NAMES,
    WAY_OF,
    Schedule,
    Workbench,
    without_esper,
    workbench_of,
)
from ._kernels.lone import NOT_SO_SIMPLE, push_alone
from ._kernels.rules import ALTERNATE, FLOW, SUM, Physics
from ._passes import Passes, WouldMove

_LONGEST_LANE = 16
_RULES = ALTERNATE, SUM, FLOW
_SCORING = {"alternate": 0, "sum": 1, "flow": 2}  # pickled systems hold these numbers


@without_esper
class MovementClaim(System):
    """This system moves bodies as `world.report.schedule` and the rule say, and claims them.

    Gravity has a pass before all others. At the end it brings the sensors up to date. Under
    `"flow"`, bodies that lose a merge queue for their turn, unless `fair` is false.
    """

    _fair = True  # for a system that an earlier release pickled

    def __init__(
        self, rule: Rule = "alternate", *, gravity: Direction | None = None, fair: bool = True
    ) -> None:
        if rule not in get_args(Rule):
            raise InvalidValue(f"unknown rule {rule!r}: it must be one of {get_args(Rule)}")
        self._scoring = _SCORING[rule]
        self._fair = check.flag("fair", fair)
        self._down = NO_WAY if gravity is None else WAY_OF[checked_direction("gravity", gravity)]
        lifts_weight = gravity is not None and _RULES[self._scoring].adds
        self._uphill = opposite_of(self._down) if lifts_weight else NO_WAY

    def update(self, world: World) -> None:
        """Make this tick's moves."""
        bench = workbench_of(world)
        schedule = bench.begin(moves=True).schedule
        if schedule is None:
            raise StateError("MovementClaim has no schedule: a ForceScheduler must run before it")
        try:
            bench.ledger.rehearse = self._rehearse
            if not self._fair:
                bench.drop_queue()
            pushes, rule = bench.pushes_of(schedule), _RULES[self._scoring]
            is_done = self._down == NO_WAY and (
                not len(pushes) or _run_alone(bench, schedule, pushes, rule)
            )
            if not is_done:
                passes = Passes(bench, pushes, rule, self._uphill, may_move=True)
                passes.run(schedule, self._down, self._fair)
            bench.update_contacts()
        except BaseException:  # as on Ctrl-C, which may leave the passes' memory in any state
            bench.tear()
            raise

    def _rehearse(self, bench: Workbench, schedule: Schedule) -> bool:
        """The queue at merges is part of the state, so a rehearsal only reads it."""
        pushes, rule = bench.pushes_of(schedule), _RULES[self._scoring]
        passes = Passes(bench, pushes, rule, self._uphill, may_move=False)
        try:
            passes.run(schedule, self._down, fair=False)
        except WouldMove:
            return True
        return False


def _run_alone(bench: Workbench, schedule: Schedule, pushes: Array, rule: Physics) -> bool:
    """If the tick's only force is simple, make its move or note its blame, and return True."""
    if len(pushes) > 1 or rule.flows or bench.ledger.blames:
        return False
    bundles, ledger, moves = bench.bundles, bench.ledger, np.empty(_LONGEST_LANE, np.int64)
    bars, present = bench.bars()
    count, blame = push_alone(
        bundles.bodies, bars, bundles.logs, pushes, ledger.serial, present, moves
    )
    if count > 0:
        ledger.commit(PASS_NAMES[way_of_move(moves.item(0))], moves[:count])
    elif count == GRID_FULL:
        bench.occupancy.make_room(1)
        return _run_alone(bench, schedule, pushes, rule)
    elif blame != BLAMELESS:
        ledger.blames[schedule] = partial(np.array, [[pushes.item(0)[0]], [blame]], np.int64)
    return count != NOT_SO_SIMPLE


def update_sensors(world: World) -> None:
    """Fill in `world.report.entered` and `left`. A mover of your own calls it after its moves."""
    bench = workbench_of(world)
    bench.begin()
    bench.update_contacts()
