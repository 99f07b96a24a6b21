"""Tell each kept query which entities have changed in the types that it is about."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from typing import Any


class Watch:
    """A watch gathers touched entities, and ends once it would be cheaper to start afresh."""

    __slots__ = ("held", "kinds", "limit", "touched")

    def __init__(self, kinds: Iterable[type], limit: int) -> None:
        self.kinds = frozenset(kinds)
        self.limit = limit
        self.touched: set[int] | None = set()
        """None once the watch has ended."""
        self.held: tuple[list[int], list[list[Any]]] = [], []
        """The query's ids, and its lists that have an item for each."""

    def let_go_of(self, entity: int) -> None:
        """Blank an entity's items: esper's handlers are weak, so a component must not linger."""
        ids, lists = self.held
        if (at := bisect_left(ids, entity)) < len(ids) and ids[at] == entity:
            for items in lists:
                items[at] = None


class Watches:
    """`Watches` files the running watches by type, so a change costs only those that it touches."""

    def __init__(self) -> None:
        # Each tuple is replaced whole, so that a watch can end in the middle of a loop.
        self.by_kind: dict[type, tuple[Watch, ...]] = {}

    def start(self, kinds: Iterable[type], limit: int) -> Watch:
        """Begin to gather up to `limit` entities whose components of these types change."""
        watch = Watch(kinds, limit)
        for kind in watch.kinds:
            self.by_kind[kind] = (*self.by_kind.get(kind, ()), watch)
        return watch

    def end(self, watch: Watch) -> None:
        """Stop a watch, if it is running."""
        watch.touched = None
        for items in watch.held[1]:
            items.clear()
        for kind in watch.kinds:
            if others := tuple(other for other in self.by_kind.get(kind, ()) if other is not watch):
                self.by_kind[kind] = others
            else:
                self.by_kind.pop(kind, None)

    def end_all(self) -> None:
        """Stop every watch."""
        for watch in {watch for watches in self.by_kind.values() for watch in watches}:
            self.end(watch)

    def touch(self, entities: Collection[int], kinds: Iterable[type]) -> None:
        """Note that these entities have gained, lost or replaced components of these types."""
        for kind in kinds:
            for watch in self.by_kind.get(kind, ()):
                if watch.touched is not None and len(watch.touched) + len(entities) <= watch.limit:
                    watch.touched.update(entities)
                    for entity in entities:
                        watch.let_go_of(entity)
                else:
                    self.end(watch)
