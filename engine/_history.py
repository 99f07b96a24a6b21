"""Undo, redo and restart."""

from collections import deque
from typing import Any

from ..components import _checks as check
from ..components._errors import counted
from ._errors import InvalidType
from ._state.footprint import Footprint
from ._state.snapshots import Snapshot
from ._world import World, internals_of


class History:
    """A history gives a world undo, redo and restart.

    Call `checkpoint()` just before each of the player's moves, and `undo()` returns there.

    Ticks that pass between moves leave no trace, so undo is right on running belts too. The oldest
    states are forgotten when those kept pass `max_bytes`, an estimate that leaves out the level's
    start and counts shared parts once. The latest is always kept.
    """

    def __init__(self, world: World, *, max_bytes: int = 64 << 20) -> None:
        self._max_bytes = check.whole("max_bytes", max_bytes, 0, 1 << 62)
        self._world = world
        self._start = world.snapshot()
        self._past: deque[Snapshot] = deque()
        self._future: deque[Snapshot] = deque()
        self._count_anew()

    @property
    def undos(self) -> int:
        """How many times `undo` can be called."""
        return len(self._past)

    @property
    def redos(self) -> int:
        """How many times `redo` can be called."""
        return len(self._future)

    @property
    def nbytes(self) -> int:
        """The estimate that `max_bytes` bounds."""
        return self._footprint.nbytes - self._start_bytes

    def checkpoint(self, snapshot: Snapshot | None = None) -> None:
        """Remember the present, and forget what could be redone.

        To leave out moves that come to nothing, take a snapshot first, and pass it afterwards.
        """
        if snapshot is not None and not isinstance(snapshot, Snapshot):
            raise InvalidType(f"checkpoint takes a snapshot or nothing, not {snapshot!r}")
        kept = snapshot or self._world.snapshot()
        self._footprint.add(kept)
        self._past.append(kept)
        while self._future:
            self._footprint.drop(self._future.pop())
        self._trim(self._past)

    def undo(self) -> bool:
        """Return to the last checkpoint. False if there is none."""
        return self._travel(self._past, self._future)

    def redo(self) -> bool:
        """Return to where the last undo was made from. False if there is none."""
        return self._travel(self._future, self._past)

    def restart(self) -> None:
        """Return to the state in which the history began. It can be undone like a move."""
        present = self._present()
        self._world.restore(self._start)
        if present:
            self.checkpoint(present)

    def _present(self) -> Snapshot | None:
        """A world whose change was interrupted has no present, but can still go back."""
        return None if internals_of(self._world).state.entities.torn else self._world.snapshot()

    def _travel(self, source: deque[Snapshot], other: deque[Snapshot]) -> bool:
        if not source:
            return False
        present = self._present()
        self._world.restore(source[-1])
        left = source.pop()
        if present:
            self._footprint.add(present)  # first, so that what the two share is not measured again
            other.append(present)
        self._footprint.drop(left)
        self._trim(other)
        return True

    def _trim(self, newest: deque[Snapshot]) -> None:
        """Forget the states that are furthest away, but not the last one in `newest`."""
        while self.nbytes > self._max_bytes and len(self._past) + len(self._future) > 1:
            furthest = self._past if len(self._past) >= len(self._future) else self._future
            if furthest is newest and len(newest) == 1:
                furthest = self._future if newest is self._past else self._past
            self._footprint.drop(furthest.popleft())

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A footprint knows its pieces by address, so a copy of the history counts anew."""
        vars(self).update(state)
        self._count_anew()

    def _count_anew(self) -> None:
        self._footprint = Footprint()
        self._footprint.add(self._start)
        self._start_bytes = self._footprint.nbytes
        for snapshot in (*self._past, *self._future):
            self._footprint.add(snapshot)

    def __repr__(self) -> str:
        return f"<History with {counted(self.undos, 'undo')} and {counted(self.redos, 'redo')}>"
