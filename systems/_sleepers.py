"""Keep track of which bodies sleep under gravity, from one tick to the next."""

import numpy as np

from ..engine._kernels.layout import ASLEEP, AWAKE_LOG, IN_AWAKE_LOG, Array, Bars
from ..engine._kernels.packing import NO_WAY
from ..engine._seams.for_systems import Workbench, grown
from ._kernels.rules import PassSetup
from ._kernels.sleep import BED, Beds, rest_on, sort_out_sleepers


class Sleepers:
    """`Sleepers` holds a world's forest of supports. It is no part of the world's state."""

    def __init__(self) -> None:
        self._beds = _beds_for(np.zeros(0, BED))
        self._down = NO_WAY
        self._last_serial = 0

    def awake_rows(self, bench: Workbench, bars: Bars, setup: PassSetup) -> Array:
        """Bring the sleepers up to date, and return the rows of the bodies that may fall."""
        bundles = bench.bundles
        if setup.way != self._down:
            self._wake_all(bench)
            self._down = setup.way
            self._last_serial = setup.serial
        if len(self._beds.of_row) < len(bundles.rows):
            self._beds = _beds_for(grown(self._beds.of_row, len(bundles.rows)))
        beds, logs = self._beds, bundles.logs
        awake, barred = sort_out_sleepers(
            bundles.bodies, bars, logs, beds, setup, self._last_serial
        )
        if barred:
            rest_on(beds.of_row, beds.barred, bench.rows_of(beds.bars[:barred]))
        self._last_serial = setup.serial
        return logs.rows[AWAKE_LOG, :awake]

    def _wake_all(self, bench: Workbench) -> None:
        """Forget the forest, which holds only for one direction."""
        self._beds.of_row[:] = 0
        traits, logs = bench.bundles.traits, bench.bundles.logs
        in_use = np.flatnonzero(traits)
        traits[in_use] = traits[in_use] & ~ASLEEP | IN_AWAKE_LOG
        logs.rows[AWAKE_LOG, : len(in_use)] = in_use
        logs.counts[AWAKE_LOG] = len(in_use)


def _beds_for(forest: Array) -> Beds:
    stack, barred = np.empty((2, len(forest)), np.uint32)
    return Beds(forest, stack, barred, np.empty(len(forest), np.int64))
