"""The ordered systems of a tick. Importing this needs no pygame."""

from ..components._movement import Rule
from ..engine._kernels.jit import can_compile
from ..engine._seams.for_systems import Claims, Schedule, make_indivisible
from ._movement import MovementClaim, update_sensors
from ._physics import physics
from ._pistons import Pistons
from ._raycast import Raycast, trace_beams
from ._rotators import Rotators
from ._scheduler import ForceScheduler, flow_order
from ._settle import Settled, settle
from ._warm_up import warm_up

__all__ = [
    "Claims",
    "ForceScheduler",
    "MovementClaim",
    "Pistons",
    "Raycast",
    "Rotators",
    "Rule",
    "Schedule",
    "Settled",
    "can_compile",
    "flow_order",
    "physics",
    "settle",
    "trace_beams",
    "update_sensors",
    "warm_up",
]

# It is done here so that these two systems use only public names, and a game can copy them.
make_indivisible(Pistons)
make_indivisible(Rotators)
