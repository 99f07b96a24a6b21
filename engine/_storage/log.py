"""The one record of what has changed in a world. Each reader keeps a cursor into it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .._kernels.layout import Array
from .._kernels.packing import entity_of_move

# How the entities of an entry have changed. Each may include those before it.
STEPPED = 0  # they have moved, and `who` holds packed moves
MOVED = 1
REPLACED = 2  # they have other values of types that they had
REGROUPED = 3  # they may have gained or lost types
CAME_OR_WENT = 4  # and the entry has all of their types

_ENTRY_WEIGHT = 32  # an entry itself takes about as much memory as this many ids
_IDS_KEPT_FOR_EACH_ENTITY = 4
_LEAST_LIMIT = 8192
_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor


class Entry(NamedTuple):
    """An entry says that some entities have changed in some types. With no `who`, any may have."""

    who: int | Array | None
    kinds: tuple[type, ...]
    how: int

    def ids(self) -> Array:
        """Return the entities of an entry that has an array of them."""
        assert isinstance(self.who, np.ndarray)
        return entity_of_move(self.who) if self.how == STEPPED else self.who


class Log:
    """The log forgets its older half once reading it would cost more than starting afresh."""

    __slots__ = ("_entity_count", "_entries", "_latest", "_room", "end", "last_stir")

    def __init__(self, entity_count: Callable[[], int]) -> None:
        self.end = 0
        """The cursor of a reader that has seen everything."""
        self.last_stir = 0
        """Where the log ended after the last change that can set a body moving."""
        self._entity_count = entity_count
        self._entries: list[Entry] = []
        self._latest: dict[type, int] = {}
        self._room = _LEAST_LIMIT

    def note(self, who: int | Array | None, kinds: tuple[type, ...], how: int, stirs: bool) -> None:
        """Add an entry. An array of ids must never be changed afterwards."""
        self._entries.append(_new(Entry, (who, kinds, how)))
        self.end = end = self.end + 1
        for kind in kinds:
            self._latest[kind] = end
        if stirs:
            self.last_stir = end
        self._room -= _ENTRY_WEIGHT + len(who) if type(who) is np.ndarray else _ENTRY_WEIGHT
        if self._room < 0:
            self._forget_older_half()

    def since(self, cursor: int) -> list[Entry] | None:
        """Return the entries after a cursor, or None if some have been forgotten."""
        first = len(self._entries) - (self.end - cursor)
        return self._entries[first:] if first >= 0 else None

    def latest(self, kinds: Iterable[type]) -> int:
        """Return where the log ended after the last entry that names any of these types."""
        latest = 0
        for kind in kinds:
            if (end := self._latest.get(kind, 0)) > latest:
                latest = end
        return latest

    def forget_all(self) -> None:
        """Have every reader start afresh."""
        self._entries = []
        self.end = self.last_stir = self.end + 1
        self._latest = dict.fromkeys(self._latest, self.end)

    def _forget_older_half(self) -> None:
        limit = _LEAST_LIMIT + _IDS_KEPT_FOR_EACH_ENTITY * self._entity_count()
        weight = kept = 0
        for who, _, _ in reversed(self._entries):
            more = _ENTRY_WEIGHT + len(who) if type(who) is np.ndarray else _ENTRY_WEIGHT
            if 2 * (weight + more) > limit:
                break
            weight, kept = weight + more, kept + 1
        self._entries = self._entries[len(self._entries) - kept :]
        self._room = limit - weight
