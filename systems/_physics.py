"""The order of a tick."""

import esper

from ..components import Direction
from ..components._movement import Rule
from ._movement import MovementClaim
from ._raycast import Raycast
from ._scheduler import ForceScheduler, Order, flow_order


def physics(
    rule: Rule = "alternate",
    *,
    order: Order | None = None,
    gravity: Direction | None = None,
    fair: bool = True,
) -> list[esper.Processor]:
    """Return the built-in systems, in the order that they run.

    `rule` is `"alternate"`, `"sum"` or `"flow"`. `order`, a function from the tick to the four
    directions, replaces the rule's own. `gravity` is the direction in which bodies fall. With
    `fair=False`, "flow" keeps no queue at merges, and the order alone decides them.
    """
    return [
        ForceScheduler(order=flow_order if order is None and rule == "flow" else order),
        MovementClaim(rule, gravity=gravity, fair=fair),
        Raycast(),
    ]
