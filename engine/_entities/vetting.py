"""Judge the changes that plain esper calls have made, which nothing checked at the time."""

from collections.abc import Container
from typing import Any

from ...components import Body, Link
from ...components._checks import MAX_CELL, Cell
from ...components._links import despawns_with_target
from ...components._packed import layout_of
from .._errors import CellTaken, InvalidType, JostleError, NotFound
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .._storage.links import Links, can_name
from .._storage.occupancy import Occupancy
from .._storage.store import Store
from .journal import Journal
from .parts import NOBODY, NOTHING, Change, cells_of, differs_in_cells


class Vetting:
    """A vetting judges one batch of changes. A link may name any entity that the batch has."""

    def __init__(self, store: Store, batch: Container[int]) -> None:
        self._store, self._batch = store, batch

    def refusals(self, changes: list[Change]) -> dict[int, JostleError]:
        """Return the error of each entity whose change cannot stand."""
        occupancy = self._store.occupancy
        refused: dict[int, JostleError] = {}
        wanted: dict[int, list[Cell]] = {}
        for entity, old, new in changes:
            if error := new and self._first_fault(old or NOTHING, new):
                refused[entity] = error
            elif differs_in_cells(old, new):
                cells = cells_of(new or NOTHING)
                if far := [cell for cell in cells if max(map(abs, cell)) > MAX_CELL]:
                    refused[entity] = occupancy.refusal(far[0])
                else:
                    wanted[entity] = cells if new and Body in new else []
        return _with_clashes(occupancy, changes, wanted, refused) if wanted else refused

    def undone(self, change: Change) -> Change:
        """Return the change with the former built-in components, and without any other at fault."""
        entity, old, new = change
        had, has = old or NOTHING, new or NOTHING
        back = BUILT_IN_TYPES | {kind for kind, value in has.items() if self._fault(kind, value)}
        kept = {kind: value for kind, value in has.items() if kind not in back}
        return entity, old, kept | {kind: value for kind, value in had.items() if kind in back}

    def _first_fault(self, old: Parts, new: Parts) -> JostleError | None:
        for kind, value in new.items():
            if old.get(kind, old) is not value and (error := self._fault(kind, value)):
                return error
        return None

    def _fault(self, kind: type, value: Any) -> JostleError | None:
        if type(value) is not kind and (error := misfiled(kind, value)):
            return error
        if not (isinstance(value, Link) and can_name(kind)):
            return None
        is_known = value.target in self._store.tables or value.target in self._batch
        return None if is_known else missing_target(value)


def going_along(links: Links, journal: Journal) -> set[int]:
    """Return those that go with the entities that esper has deleted, by the links that it shows."""
    if not (links.owners or any(map(can_name, journal.kinds_added))):
        return set()
    changed = {e: dict.get(journal.entities, e) for e in journal.before if e != NOBODY}
    pending = [e for e, parts in changed.items() if parts is None or e in journal.dead]
    holders: dict[int, list[int]] = {}
    for entity, parts in changed.items() if pending else ():
        for kind, link in (parts or NOTHING).items():
            if isinstance(link, Link) and despawns_with_target(kind):
                holders.setdefault(link.target, []).append(entity)
    found = set[int]()
    for target in pending:  # it grows as it is read
        going = set(holders.get(target, ()))
        for kind, owners in links.owners.get(target, NOTHING).items():
            going.update(owners.difference(changed) if despawns_with_target(kind) else ())
        pending += going - found
        found |= going
    return found


def misfiled(kind: type, value: object) -> InvalidType | None:
    """Return the error of a value that is filed under a type for which it cannot stand."""
    if type(value) is kind or (layout_of(kind) is None and _may_stand_in(kind, value)):
        return None
    return InvalidType(f"{value!r} cannot stand in for a {kind.__name__}")


def _may_stand_in(kind: type, value: object) -> bool:
    return not (kind in BUILT_IN_TYPES or can_name(kind)) or isinstance(value, kind)


def missing_target(link: Link) -> NotFound:
    """Return the error of a link to an entity that does not exist."""
    return NotFound(f"{link!r} names an unknown entity: it was despawned, or never spawned")


def _with_clashes(
    occupancy: Occupancy,
    changes: list[Change],
    wanted: dict[int, list[Cell]],
    refused: dict[int, JostleError],
) -> dict[int, JostleError]:
    """Also refuse those that cannot have their cells. They stay, which may refuse others."""
    staying = {
        e: cells for e, cells in wanted.items() if cells and occupancy.body_at(*cells[0]) == e
    }
    promised, clashes = _first_clashes(
        occupancy, staying | wanted
    )  # those already there come first
    refused |= clashes
    had = {entity: old for entity, old, _ in changes}
    stuck = list(clashes)
    for entity in stuck:  # it grows as it is read
        old = had[entity] or NOTHING
        for cell in cells_of(old) if Body in old else ():
            if (other := promised.get(cell)) and other not in refused:
                refused[other] = CellTaken(cell, entity)
                stuck.append(other)
    return refused


def _first_clashes(
    occupancy: Occupancy, wanted: dict[int, list[Cell]]
) -> tuple[dict[Cell, int], dict[int, JostleError]]:
    """Return who is promised each cell if all that change do leave theirs, and who cannot be."""
    clashes: dict[int, JostleError] = {}
    promised: dict[Cell, int] = {}
    for entity, cells in wanted.items():
        for cell in cells:
            holder = occupancy.body_at(*cell)
            if by := promised.get(cell) or (holder not in wanted and holder):
                clashes[entity] = CellTaken(cell, by)
                break
        else:
            promised |= dict.fromkeys(cells, entity)
    return promised, clashes
