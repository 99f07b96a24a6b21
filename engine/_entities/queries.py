"""Find entities by their components, and keep the answers for the next time."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .._errors import InvalidType
from .._kernels.layout import Array
from .._storage.store import Store
from .kept_query import KeptIds, KeptQuery

Without = Iterable[type] | type
Kept = KeptIds | KeptQuery

_MOST_KEPT = 256


class Queries:
    """`Queries` keeps the latest answers. Each catches up from the log when it is asked for."""

    def __init__(self, store: Store) -> None:
        self.kept: dict[object, Kept] = {}
        """The answers, from the least recently asked for."""
        self.holding: dict[type, dict[KeptQuery, None]] = {}
        """For each of a game's types, the answers that hold its objects."""
        self._store = store

    def answer(self, keeper: type[Kept], types: tuple[type, ...], without: Without) -> Any:
        """Return what a `KeptQuery` or a `KeptIds` has for these types, less those `without`."""
        excluded = without if type(without) is tuple else _as_tuple(without)
        if not types:
            check_types(excluded)
            everyone = self._store.tables.ids((), excluded)
            return everyone if keeper is KeptIds else [(e, ()) for e in everyone.tolist()]
        return self._up_to_date(keeper, types, excluded).found.copy()

    def first(self, types: tuple[type, ...]) -> int | None:
        """Return the lowest id that has all these types, or None."""
        ids: Any = (
            self._up_to_date(KeptIds, types, ()).found if types else self._store.tables.ids(())
        )
        return ids.item(0) if len(ids) else None

    def _up_to_date(
        self, keeper: type[Kept], types: tuple[type, ...], excluded: tuple[type, ...]
    ) -> Kept:
        # It is out of the table while it catches up, so an interrupt cannot leave half a change.
        key = keeper, types, excluded
        try:
            kept = self.kept.pop(key, None)
        except TypeError:  # something in it is no class, as `check_types` will say
            kept = None
        if kept is None or not (kept.cursor == self._store.log.end or kept.catch_up()):
            check_types(types + excluded)
            self._end(kept)
            if len(self.kept) >= _MOST_KEPT:
                self._end(self.kept.pop(next(iter(self.kept))))
            kept = keeper(self._store, types, excluded)
            if isinstance(kept, KeptQuery):
                for kind in kept.held_types:
                    self.holding.setdefault(kind, {})[kept] = None
        self.kept[key] = kept
        return kept

    def let_go_of(self, ids: Sequence[int] | Array, kinds: Collection[type]) -> None:
        """Drop these entities' old objects: esper's handlers are weak, so none must linger."""
        for kind in kinds:
            for kept in tuple(self.holding.get(kind, ())):
                if not kept.let_go_of(ids):
                    self._end(kept)

    def clear(self) -> None:
        """Forget every answer."""
        self.kept.clear()
        self.holding.clear()

    def _end(self, kept: Kept | None) -> None:
        if isinstance(kept, KeptQuery):
            kept.end()
            for kind in kept.held_types & self.holding.keys():
                self.holding[kind].pop(kept, None)
                if not self.holding[kind]:
                    del self.holding[kind]


def check_types(types: tuple[type, ...]) -> None:
    """Raise unless each of these is a class."""
    for kind in types:
        if not isinstance(kind, type):
            raise InvalidType(f"a query takes component classes, not {kind!r}")


def _as_tuple(without: Without) -> tuple[type, ...]:
    is_one = isinstance(without, type) or not isinstance(without, Iterable)
    return (without,) if is_one else tuple(without)  # type: ignore[arg-type, return-value]
