"""Who names whom: the index of every `Link`, `Weld` and `Force.on`, by the entity that it names."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from operator import index
from typing import Any

from ...components import Link
from ...components._links import despawns_with_target
from .._kernels.layout import Array
from .built_ins import BUILT_INS
from .coded import Coded
from .pages import keys_among


@cache
def can_name(kind: type) -> bool:
    """Tell whether a component of this type can name an entity."""
    if kind in BUILT_INS:
        return bool(BUILT_INS[kind].entity_fields)
    return isinstance(kind, type) and issubclass(kind, Link)  # esper's aliases may be anything


def named_by(kind: type, component: Any) -> list[int]:
    """Return the entities that a component names. None, for no component, names nobody."""
    if component is None:
        return []
    return BUILT_INS[kind].named_by(component) if kind in BUILT_INS else [index(component.target)]


class Links:
    """A weld or a force may name an entity that does not exist. A `Link` never does for long."""

    def __init__(self) -> None:
        self.owners: dict[int, dict[type, set[int]]] = {}
        """For each named entity, the entities that name it, by the types of their components."""

    def replace(self, owner: int, kind: type, old: Any, new: Any) -> None:
        """Follow a change to one of an entity's components. Either value may be None."""
        if old is not None and (targets := named_by(kind, old)):
            self._leave(kind, targets, (owner,))
        if new is not None and (targets := named_by(kind, new)):
            self._enter(kind, targets, (owner,))

    def replace_many(self, ids: Array, kind: type, old: Coded | None, new: Coded | None) -> None:
        """Do `replace` for many entities, with work for each value rather than for each entity."""
        for targets, owners in _by_value(ids, kind, old):
            self._leave(kind, targets, owners)
        for targets, owners in _by_value(ids, kind, new):
            self._enter(kind, targets, owners)

    def named_among(self, ids: Array) -> list[int]:
        """Return those of these entities that any component names."""
        return keys_among(self.owners, ids)

    def fate_of(self, despawned: Iterable[int]) -> tuple[set[int], dict[type, set[int]]]:
        """Return these entities with all that go along, and who then loses each type of link."""
        gone, bereft = set(despawned), dict[type, set[int]]()
        pending = list(gone)
        while pending:
            for kind, owners in self.owners.get(pending.pop(), {}).items():
                if despawns_with_target(kind):
                    pending += owners - gone
                    gone |= owners
                elif kind not in BUILT_INS:
                    bereft.setdefault(kind, set()).update(owners)
        return gone, bereft

    def _enter(self, kind: type, targets: list[int], owners: Collection[int]) -> None:
        for target in targets:
            self.owners.setdefault(target, {}).setdefault(kind, set()).update(owners)

    def _leave(self, kind: type, targets: list[int], owners: Collection[int]) -> None:
        for target in targets:
            by_kind = self.owners[target]
            by_kind[kind].difference_update(owners)
            if not by_kind[kind]:
                del by_kind[kind]
            if not by_kind:
                del self.owners[target]


def _by_value(
    ids: Array, kind: type, values: Coded | None
) -> Iterator[tuple[list[int], list[int]]]:
    """Yield what each value names, and the entities that have it, if any value names anything."""
    if values and any(named_by(kind, value) for value in values.palette):
        for value, members in values.members():
            yield named_by(kind, value), ids[members].tolist()
