"""Tell when a world has come to rest.

A push lasts one tick, so it can hold a body still that moves in the next. After a still tick with
pushes, `settle` therefore asks `MovementClaim` what that tick would have done without them. It also
asks about the tick with just your systems' pushes. The questions change nothing, and run none of
your systems.

| In the still tick | `settle` |
|---|---|
| nothing would have moved anyway, as in a bump against a wall | counts it as rest |
| a push held a body against gravity, a force or a field | steps on |
| a push from before the tick held a body against a system's push | steps on |
| pushes held a body, in the 16th still tick in a row | takes them to last for ever: rest |
| only systems' pushes held each other, or the mover is your own | counts it as rest |
"""

from collections.abc import Callable

from .._entities.pending import Pending, as_batch, has_new_pushes
from .._entities.state import State
from .schedule import Schedule, amended
from .tick import Ticker
from .workbench import Workbench

PATIENCE = 16
"""No test can tell whether a system will push for ever, so this many still ticks stand for that."""


class RestWatch:
    """`RestWatch` counts the ticks in a row that were quiet, and would be so again."""

    def __init__(self, state: State, ticker: Ticker) -> None:
        self._state = state
        self._ticker = ticker
        self._still = 0  # ticks in a row in which nothing stirred
        self._quiet = 0  # the last of those, in which no push held anything back

    def rests_after(self, step: Callable[[], object]) -> bool:
        """Run a tick with `step`, and tell whether the world is then at rest."""
        state = self._state
        # Systems add to this very list, until a scheduler takes it and leaves a new one.
        taken, pending = state.pushes, list(state.pushes)
        before = state.store.log.end
        step()
        ledger = self._ticker.ledger
        is_still = not self._was_stirred(before, pending) and ledger.declared_rest is not False
        if ledger.declared_rest:
            return True
        spent = [] if taken is state.pushes else taken
        self._still = self._still + 1 if is_still else 0
        self._quiet = self._quiet + 1 if is_still and not self._was_held(spent, pending) else 0
        needed = ledger.quiet_ticks_for_rest
        return self._quiet >= needed or self._still >= max(needed, PATIENCE)

    def _was_stirred(self, cursor: int, pending: list[Pending]) -> bool:
        """Tell whether there was a move, a new push, or a change that can set a body moving."""
        state, ledger = self._state, self._ticker.ledger
        if state.store.log.last_stir > cursor or ledger.passes or ledger.placements:
            return True
        return bool(state.pushes) and has_new_pushes(state.pushes, pending)

    def _was_held(self, spent: list[Pending], pending: list[Pending]) -> bool:
        """Tell whether a still tick would have moved a body, but for pushes that may not recur.

        It asks once for the lasting forces alone, and once for those with the systems' pushes.
        """
        schedule, coming = self._ticker.report.schedule, self._state.pushes
        if not spent or schedule is None:
            return False
        if self._would_move(amended(schedule, as_batch(spent), as_batch([]))):
            return True
        systems_push = bool(coming) or len(spent) > len(pending)
        if not (pending and systems_push):
            return False
        return self._would_move(amended(schedule, as_batch(pending), as_batch(coming)))

    def _would_move(self, schedule: Schedule) -> bool:
        ledger = self._ticker.ledger
        if ledger.rehearse is None:  # the mover is a game's own, which cannot be asked
            return False
        bench = Workbench(self._state, self._ticker)
        try:
            # With the tick's own ledger, the bodies that a system has claimed stay claimed.
            return ledger.rehearse(bench, schedule)
        except BaseException:  # as on Ctrl-C, which may leave the passes' memory in any state
            bench.tear()
            raise
