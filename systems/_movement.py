"""The second system: one pass for each direction, in which no body moves twice."""

from typing import get_args

from ..components import Direction
from ..components._grid import checked_direction
from ..components._movement import Rule
from ..engine import InvalidValue, StateError, System, World
from ..engine._storage.links import NUMBER_OF
from ._kernels.work import ALTERNATE, FLOW, GRAVITY, SUM
from ._passes import Passes
from ._sensors import update_sensors

_SCORING = {"alternate": ALTERNATE, "sum": SUM, "flow": FLOW}
_NAMES = tuple(direction.name.lower() for direction in Direction)


class MovementClaim(System):
    """Moves bodies as `world.report.schedule` and the rule say, claiming each one that moves.

    Gravity has a pass before all others. At the end it brings the sensors up to date.
    """

    _uses_esper = False

    def __init__(self, rule: Rule = "alternate", *, gravity: Direction | None = None) -> None:
        if rule not in get_args(Rule):
            raise InvalidValue(f"unknown rule {rule!r}: it must be one of {get_args(Rule)}")
        self._scoring = _SCORING[rule]
        self._down = -1 if gravity is None else NUMBER_OF[checked_direction("gravity", gravity)]
        self._uphill = -1 if gravity is None or rule == "alternate" else self._down ^ 1

    def update(self, world: World) -> None:
        """Make this tick's moves."""
        report, store = world._begin_system(), world._store
        if report.schedule is None:
            raise StateError("MovementClaim has no schedule: a ForceScheduler must run before it")
        schedule = report.schedule._for_tick(report.claims._serial, store.row_of)
        report._applied += (schedule,)
        passes = Passes(store, report.claims, schedule, self._uphill)
        if self._down >= 0:
            passes.push("gravity", GRAVITY, self._down)
        if self._scoring == FLOW and len(schedule):
            report._quiet_ticks_for_rest = len(schedule.order)
            passes.flow(tuple(NUMBER_OF[direction] for direction in schedule.order))
        for direction in schedule.order:
            way = NUMBER_OF[direction]
            if schedule._spans[2 * way] < schedule._spans[2 * way + 1]:
                passes.push(_NAMES[way], self._scoring, way)
        if store.sensors.spans or len(world._contacts):
            update_sensors(world)
