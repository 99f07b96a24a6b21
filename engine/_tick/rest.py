"""Tell when a world has come to rest."""

from collections.abc import Callable

import numpy as np

from .._entities.pending import Pending, as_batch, has_new_pushes
from .._entities.state import State
from .._kernels.packing import NO_WAY, opposite_of
from .tick import Ticker


class RestWatch:
    """`RestWatch` counts the ticks in a row that were quiet, and would be so again."""

    def __init__(self, state: State, ticker: Ticker) -> None:
        self._state = state
        self._ticker = ticker
        self._quiet = 0
        self._last_spent: list[Pending] = []

    def rests_after(self, step: Callable[[], object]) -> bool:
        """Run a tick with `step`, and tell whether the world is then at rest."""
        state = self._state
        # Systems add to this very list, until a scheduler takes it and leaves a new one.
        taken, pending = state.pushes, list(state.pushes)
        before = state.store.log.end
        step()
        spent = [] if taken is state.pushes else taken
        is_quiet = not (
            self._was_stirred(before, pending) or self._may_have_been_held(spent, pending)
        )
        self._last_spent = spent
        ledger = self._ticker.ledger
        self._quiet = self._quiet + 1 if is_quiet and ledger.declared_rest is not False else 0
        return ledger.declared_rest or self._quiet >= ledger.quiet_ticks_for_rest

    def _was_stirred(self, cursor: int, pending: list[Pending]) -> bool:
        """Tell whether there was a move, a new push, or a change that can set a body moving."""
        state, ledger = self._state, self._ticker.ledger
        if state.store.log.last_stir > cursor or ledger.passes or ledger.placements:
            return True
        return bool(state.pushes) and has_new_pushes(state.pushes, pending)

    def _may_have_been_held(self, spent: list[Pending], pending: list[Pending]) -> bool:
        """Tell whether a push that may not come again could have kept something from moving.

        It can do so only against gravity or another force. A mere bump costs no further tick.
        """
        if (
            not spent
            or _are_alike(spent, self._last_spent)
            or _are_alike(spent, self._state.pushes)
        ):
            return False
        down = self._ticker.ledger.gravity
        if down != NO_WAY and opposite_of(down) in as_batch(spent)[:, 1]:
            return True
        forces = len(self._ticker.report.schedule or ())
        has_other_forces = forces > max(int(np.count_nonzero(as_batch(pending)[:, 2])), 1)
        return has_other_forces or bool(self._state.pushes)


def _are_alike(some: list[Pending], others: list[Pending]) -> bool:
    """Tell whether two lists have the same pushes, in any order."""
    first, second = as_batch(some), as_batch(others)
    return np.array_equal(first[np.lexsort(first.T)], second[np.lexsort(second.T)])
