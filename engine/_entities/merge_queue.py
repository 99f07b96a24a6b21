"""The bodies that have lost a merge under "flow", in the order in which they first did."""

from typing import Any

import numpy as np

from ...components import _checks as check
from .._errors import InvalidValue
from .._kernels.layout import BODY, QUEUED, Array
from .._kernels.packing import LAST_TICKET
from .entities import Entities

NO_QUEUE: Array = np.zeros((0, 2), np.int64)
_NO_ROWS: Array = np.zeros(0, np.uint32)


class MergeQueue:
    """The queue holds (entity, ticket) pairs. Bodies that joined in one tick share a ticket.

    A body is in it only while its row is marked QUEUED. Whatever moves a body takes off that mark,
    so nothing else needs to know of the queue. The array is replaced, and never changed.
    """

    __slots__ = ("_entities", "_entries")

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._entries = NO_QUEUE

    def with_rows(self) -> tuple[Array, Array]:
        """Return the entries that still count, and their rows."""
        if not len(self._entries):
            return NO_QUEUE, _NO_ROWS
        rows = self._rows_of(self._entries, QUEUED)
        counting = rows != 0
        return self._entries.compress(counting, axis=0), rows[counting]

    def replace(self, entries: Array) -> None:
        """Have these entries in place of the present ones."""
        if len(self._entries) or len(entries):
            traits = self._entities.store.bundles.traits
            traits[self.with_rows()[1]] &= ~QUEUED
            rows = self._rows_of(entries, BODY)
            traits[rows[rows != 0]] |= QUEUED
            self._entries = entries

    def extend(self, before: Array, joined: Array) -> None:
        """Have the entries from `with_rows`, and behind them entities whose rows are now marked."""
        if len(joined):
            ticket = before[:, 1].max(initial=-1) + 1
            before = np.concatenate(
                [before, np.column_stack([joined, np.full_like(joined, ticket)])]
            )
            if ticket == LAST_TICKET:
                before[:, 1] = np.unique(before[:, 1], return_inverse=True)[1]
        self._entries = before

    def _rows_of(self, entries: Array, trait: int) -> Array:
        return self._entities.store.rows.rows_of(entries[:, 0], trait)


def saved_queue(entries: Array) -> list[list[int]]:
    """Return the bodies that share each ticket, in order. The tickets' own numbers mean nothing."""
    if not len(entries):
        return []
    entities, tickets = entries[np.lexsort(entries.T)].T
    return [run.tolist() for run in np.split(entities, np.flatnonzero(np.diff(tickets)) + 1)]


def loaded_queue(saved: list[Any]) -> Array:
    """Return the entries that these JSON values stand for, or raise."""
    entries = [
        (check.entity_id("a queued body", entity), ticket)
        for ticket, entities in enumerate(saved)
        for entity in entities
    ]
    if len(dict(entries)) != len(entries):
        raise InvalidValue("the queue lists a body twice")
    return np.array(entries, np.int64).reshape(-1, 2)
