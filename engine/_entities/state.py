"""A world's state, and the one list of what it consists of."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ...components import Direction
from ...components import _checks as check
from .._kernels.layout import Array
from .._storage.store import Store
from .entities import Entities
from .merge_queue import MergeQueue, loaded_queue, saved_queue
from .pending import Pending, each_push
from .treatment import is_skipped

NO_CONTACTS: Array = np.zeros((0, 2), np.int64)


class State:
    """The state is all that decides a world's future: its entities, resources and `FACTS`."""

    __slots__ = ("contacts", "entities", "pushes", "resources", "tick", "waiting")

    def __init__(self) -> None:
        self.entities = Entities()
        self.resources: dict[Any, Any] = {}
        self.tick = 0
        self.pushes: list[Pending] = []
        self.contacts = NO_CONTACTS
        """(sensor, body) for each covered cell of a sensor. It is replaced, and never changed."""
        self.waiting = MergeQueue(self.entities)

    @property
    def queue(self) -> Array:
        """(entity, ticket) for each body that waits at a merge. It is never changed in place."""
        return self.waiting.with_rows()[0]

    @queue.setter
    def queue(self, entries: Array) -> None:
        self.waiting.replace(entries)

    @property
    def store(self) -> Store:
        """The store, which has first taken in whatever plain esper calls have changed."""
        return self.entities.store

    @property
    def next_id(self) -> int:
        """The id that the next new entity will get."""
        return self.entities.context.next_id

    @next_id.setter
    def next_id(self, value: int) -> None:
        self.entities.context.next_id = value

    def kept_resources(self) -> dict[Any, Any]:
        """Return the resources that are not declared skipped."""
        return {key: value for key, value in self.resources.items() if not is_skipped(value)}


class Fact(NamedTuple):
    """`Fact` says how snapshots, hashes and saves hold one attribute of `State`."""

    name: str
    copied: Callable[[Any], Any]  # to a value that shares nothing changeable with it
    hashed: Callable[[Any], object]  # to a value whose `repr` the hash takes
    saved: Callable[[Any], Any]  # to JSON values
    loaded: Callable[[Any], Any]  # from JSON values, which it checks
    since: int = 1  # the version of the formats that brought it


def saved_pushes(pushes: Iterable[Pending]) -> list[list[Any]]:
    """Return pushes as JSON values."""
    return [[entity, direction.name, strength] for entity, direction, strength in each_push(pushes)]


def loaded_pushes(saved: list[Any]) -> list[Pending]:
    """Return the pushes that these JSON values stand for, or raise."""
    return [
        (check.entity_id("entity", entity), Direction[name], check.amount("strength", strength))
        for entity, name, strength in saved
    ]


def _distinct_pairs(contacts: Array) -> list[tuple[int, ...]]:
    return sorted(set(map(tuple, contacts.tolist()))) if len(contacts) else []


def _loaded_contacts(saved: list[Any]) -> Array:
    pairs = [(check.entity_id("sensor", a), check.entity_id("body", b)) for a, b in saved]
    return np.array(pairs, np.int64).reshape(-1, 2)


# The first release's hashes take exactly the first four, in this order. So a later fact stays out
# of hashes and saves while it is empty.
FACTS = (
    Fact("tick", int, int, int, lambda saved: check.whole("tick", saved, 0, 1 << 62)),
    Fact("next_id", int, int, int, lambda saved: check.whole("next_id", saved, 1, check.MAX_ID)),
    Fact(
        "pushes",
        copied=list,
        hashed=lambda pushes: sorted(map(tuple, saved_pushes(pushes))) if pushes else [],
        saved=saved_pushes,
        loaded=loaded_pushes,
    ),
    Fact(
        "contacts",
        copied=lambda contacts: contacts,
        hashed=_distinct_pairs,
        saved=lambda contacts: list(map(list, _distinct_pairs(contacts))),
        loaded=_loaded_contacts,
    ),
    Fact("queue", lambda queue: queue, saved_queue, saved_queue, loaded_queue, since=2),
)
