"""The one record of what has changed in a world. Each reader keeps a cursor into it."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from .._kernels.layout import Array
from .._kernels.packing import entity_of_move

# How the entities of an entry have changed. Each may include those before it.
STEPPED = 0  # they have moved, and the entry holds packed moves
MOVED = 1
REPLACED = 2  # they have other values of types that they had
REGROUPED = 3  # they may have gained or lost types
CAME_OR_WENT = 4  # and the entry has all of their types

Topic = tuple[tuple[type, ...], int]
"""The types in which some entities have changed, and how."""
Entry = tuple[int | Array | None, Topic]
"""Who has changed in what. None says that anybody may have moved."""

_ENTRY_WEIGHT = 32  # an entry itself takes about as much memory as this many ids
_IDS_KEPT_FOR_EACH_ENTITY = 4
_LEAST_LIMIT = 8192
_MOST_TOPICS = 1024


def ids_of(who: Array, how: int) -> Array:
    """Return the entities of an entry that has an array of them."""
    return entity_of_move(who) if how == STEPPED else who


class Log:
    """The log forgets its older half once reading it would cost more than starting afresh."""

    def __init__(self, entity_count: Callable[[], int]) -> None:
        self.end = 0
        """The cursor of a reader that has seen everything."""
        self.last_edit = self.last_move = 0
        """Where the log ended after the last change that was no move, and after the last move."""
        self.last_stir = 0
        """Where the log ended after the last change that can set a body moving."""
        self._entity_count = entity_count
        self._entries: list[Entry] = []
        self._weight = 0  # of all the entries that there have been
        self._weights_before: list[int] = []  # what that was before each entry
        self._full_at = _LEAST_LIMIT
        self._topics: dict[Topic, int] = {}  # where the log ended after each, the latest last
        self._first = 0  # the earliest cursor for which the topics are all there

    def note(self, who: int | Array | None, kinds: tuple[type, ...], how: int, stirs: bool) -> None:
        """Add an entry. Its array must never be changed afterwards."""
        self._entries.append((who, topic := (kinds, how)))
        self.end = end = self.end + 1
        if how <= MOVED:
            self.last_move = end
        else:
            self._topics.pop(topic, None)
            self._topics[topic] = self.last_edit = end
        if stirs:
            self.last_stir = end
        self._weights_before.append(self._weight)
        self._weight += _ENTRY_WEIGHT + len(who) if type(who) is np.ndarray else _ENTRY_WEIGHT
        if self._weight > self._full_at:
            self._forget_older_half()

    def since(self, cursor: int) -> list[Entry] | None:
        """Return the entries after a cursor, or None if some have been forgotten."""
        first = len(self._entries) - (self.end - cursor)
        return self._entries[first:] if first >= 0 else None

    def topics_since(self, cursor: int) -> list[Topic] | None:
        """Return the topics of those entries but the moves, each once. They are kept far longer."""
        found = []
        for topic, end in reversed(self._topics.items()):
            if end <= cursor:
                break
            found.append(topic)
        return found if cursor >= self._first else None

    def latest(self, kinds: frozenset[type]) -> int:
        """Return a number that changes with each move, and each entry with any of these types."""
        ends = (
            end for (named, _), end in reversed(self._topics.items()) if kinds.intersection(named)
        )
        return max(next(ends, self._first), self.last_move)

    def forget_all(self) -> None:
        """Have every reader start afresh."""
        self._entries, self._weights_before, self._topics = [], [], {}
        self.end = self.last_edit = self.last_stir = self._first = self.end + 1

    def _forget_older_half(self) -> None:
        limit = _LEAST_LIMIT + _IDS_KEPT_FOR_EACH_ENTITY * self._entity_count()
        first = bisect_left(self._weights_before, self._weight - limit // 2)
        self._entries, self._weights_before = self._entries[first:], self._weights_before[first:]
        self._full_at = next(iter(self._weights_before), self._weight) + limit
        if len(self._topics) > _MOST_TOPICS:
            self._first, self._topics = self.end, {}
