"""The calls by which Python runs a tick's passes.

On a small level each call is a good part of the tick. So one call takes a pass as far as the planes
alone can take it, and the others serve for what is left.
"""

from ...engine._kernels.jit import entry
from ...engine._kernels.layout import Array, Bars, Bodies, Logs
from .forces import mark_falling, mark_forces
from .moving import Ways, move_plain
from .pushing import decide_pass
from .rules import PassSetup, Physics
from .units import WayOrder
from .work import SOURCES, Work

UNMARKED = -1  # in place of the ways that have forces: `mark_tick` has not been called
ONLY_DECIDED = -1  # the pass needs the graph, or is a rehearsal


@entry
def mark_tick(
    bodies: Bodies, work: Work, claimed: Array, pushes: Array, rule: Physics, falling: Array
) -> int:
    """Do `mark_forces`, and mark the rows that may fall."""
    ways = mark_forces(bodies, work, claimed, pushes, rule)
    mark_falling(bodies, work, falling)
    return ways


@entry
def run_next_pass(
    bodies: Bodies,
    bars: Bars,
    logs: Logs,
    work: Work,
    claimed: Array,
    pushes: Array,
    rule: Physics,
    tick: tuple[int, int, int],
    order: WayOrder,
    ways: int,
    may_move: bool,
) -> tuple[int, int, int, int, int]:
    """Run the pass of the first way in the order that is among the bits of `ways`.

    `tick` is the end of a `PassSetup`. It returns that way, the ways that are left, how many plain
    bodies go, and how many forced ones do not. Last comes 0 if the pass is over. Otherwise nothing
    has moved, and it is ONLY_DECIDED or else how many chunks the grid lacks.
    """
    if ways == UNMARKED:
        ways = mark_forces(bodies, work, claimed, pushes, rule)
    turn = 0
    while turn < 3 and not ways >> order[turn] & 1:
        turn += 1
    way, serial = order[turn], tick[0]
    going, unmet = decide_pass(bodies, bars, work, PassSetup(rule, way, serial, tick[1], tick[2]))
    lacking = 0
    if work.counts[SOURCES] or (going and not may_move):
        lacking = ONLY_DECIDED
    elif going:
        lacking = move_plain(bodies, logs, work, (way, way + 1), serial)
    return way, ways & ~(1 << way), going, unmet, lacking


@entry
def move_going(bodies: Bodies, logs: Logs, work: Work, ways: Ways, serial: int) -> int:
    """Do `move_plain` for Python."""
    return move_plain(bodies, logs, work, ways, serial)
