"""Run a tick that has just one force, if `_kernels/lone.py` can."""

from functools import partial

import numpy as np

from ..engine._kernels.bodies import GRID_FULL
from ..engine._kernels.layout import Array
from ..engine._kernels.packing import BLAMELESS, way_of_move
from ..engine._seams.for_systems import PASS_NAMES, Schedule, Workbench
from ._kernels.lone import NOT_SO_SIMPLE, push_alone
from ._kernels.rules import Physics

_LONGEST_LANE = 16


def run_alone(bench: Workbench, schedule: Schedule, pushes: Array, rule: Physics) -> bool:
    """Make the force's move or note its blame, and return True. Or else change nothing."""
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
        return run_alone(bench, schedule, pushes, rule)
    elif blame != BLAMELESS:
        ledger.blames[schedule] = partial(np.array, [[pushes.item(0)[0]], [blame]], np.int64)
    return count != NOT_SO_SIMPLE
