"""Change a world's entities to match some books, at the cost of the pages that differ."""

from typing import Any

import numpy as np

from ...components import Position
from ...components._grid import trusted_position
from .._entities.changes import FEW
from .._entities.entities import Entities
from .._entities.parts import NOTHING
from .._kernels.layout import PAGE_BITS, Array
from .._storage.built_ins import PLACING_TYPES, RECORDED_TYPES
from .._storage.coded import Coded, one_for_all
from .._storage.columns import as_list, differing
from .._storage.links import can_name
from .._storage.log import REGROUPED, REPLACED
from .._storage.pages import Spread, find_among, ids_in, offsets_in
from .._storage.store import Store
from .._storage.tables import NO_PAGE, Page
from .freezer import Pages
from .pages import NO_BOOK, NO_LEAF, Books, Roster, leaf_of, with_loose

Masks = dict[int, int]
"""A mask for each of some pages, in order."""

_CELL = np.dtype((np.int32, 2))


def become(entities: Entities, pages: Pages, target: Books, loose: list[list[Any]]) -> None:
    """Match the books. `loose` has the objects for each page of `with_loose`."""
    if entities.journal.buried:
        entities.journal.complete_deletions()  # their ids may come back
    edited, moved = pages.unread()
    rosters = _differing_rosters(pages.books, target, moved)
    for number in edited:  # writing the packed values back costs less than comparing them
        old = pages.roster_now(number, leaf_of(pages.books, number).roster, {})
        rosters[number] = old, leaf_of(target, number).roster
        moved.add(number)
    if rosters:
        pages.forget_rows()
        _Difference(entities, dict(sorted(rosters.items()))).carry_out(target, sorted(moved))
    elif moved:
        numbers = sorted(moved)
        entities.arrays.jump(None, pages.rows_on(numbers), _cells_on(target, numbers))
    if loose:
        _put_loose(entities, target, loose)
    pages.agree(target)


def _differing_rosters(
    now: Books, target: Books, moved: set[int]
) -> dict[int, tuple[Roster, Roster]]:
    """Return the old and the new, by page. Add to `moved` the pages whose positions may differ."""
    rosters = {}
    for at in () if now is target else now | target:
        were, are = now.get(at, NO_BOOK).leaves, target.get(at, NO_BOOK).leaves
        for number in () if were is are else were | are:
            old, new = were.get(number, NO_LEAF), are.get(number, NO_LEAF)
            if old.roster is not new.roster:
                rosters[number] = old.roster, new.roster
                moved.add(number)
            elif old.positions != new.positions:
                moved.add(number)
    return rosters


def _cells_on(books: Books, numbers: list[int]) -> Array:
    data = b"".join([leaf_of(books, number).positions for number in numbers])
    return np.frombuffer(data, _CELL).astype(np.int64)


class _Difference:
    """This finds who differs in which types between old and new rosters, and changes them."""

    def __init__(self, entities: Entities, rosters: dict[int, tuple[Roster, Roster]]) -> None:
        self._entities, self._store, self._rosters = entities, entities.arrays, rosters
        self._by_kind: dict[type, Masks] = {}
        self._touched: Masks = {}
        self._leaving: Masks = {}  # those whose rows are taken away
        self._coming: Masks = {}  # those that then get new ones
        for number, (old, new) in rosters.items():
            touched, placing = old.alive ^ new.alive, 0
            touched |= differing(old.alive & new.alive, old.orders, new.orders)
            for kind in old.masks.keys() | new.masks.keys():
                if mask := _changed(kind, old, new):
                    self._by_kind.setdefault(kind, {})[number] = mask
                    touched |= mask
                    placing |= mask if kind in PLACING_TYPES else 0
            self._touched[number] = touched
            if placing & old.alive:
                self._leaving[number] = placing & old.alive
            if placing & new.alive:
                self._coming[number] = placing & new.alive

    def carry_out(self, target: Books, moved: list[int]) -> None:
        """Take out those that differ, move the rest, and put the first back as they are to be."""
        store, kinds = self._store, set(self._by_kind)
        if self._entities.views and Position in kinds:
            self._entities.detach_views(self._losing(Position))
        _take_out(store, ids_in(self._leaving))
        linking = {kind: ids_in(self._by_kind[kind]) for kind in filter(can_name, kinds)}
        old_links = {kind: store.tables.coded(Spread(ids), kind) for kind, ids in linking.items()}
        self._set_packed()
        for number, (old, new) in self._rosters.items():
            live = store.tables.pages.get(number, NO_PAGE)
            kinds.update(live.masks.keys() if old.masks != live.masks else ())
            store.tables.set_page(number, _thawed(live, old, new))
        for kind, ids in linking.items():
            store.links.replace_many(
                ids, kind, old_links[kind], store.tables.coded(Spread(ids), kind)
            )
        self._place(target, moved)
        for kind in RECORDED_TYPES.intersection(self._by_kind):
            _write_records(store, ids_in(self._by_kind[kind]), kind)
        touched = ids_in(self._touched)
        store.log.note(touched, tuple(kinds), REGROUPED, True)
        self._entities.show_many(touched, kinds, kinds)

    def _losing(self, kind: type) -> Array:
        masks = (
            (number, old.masks.get(kind, 0) & ~new.masks.get(kind, 0))
            for number, (old, new) in self._rosters.items()
        )
        return ids_in({number: mask for number, mask in masks if mask})

    def _set_packed(self) -> None:
        for kind, changed in self._by_kind.items():
            if table := self._store.tables.table_for(kind):
                if len(losing := self._losing(kind)):
                    table.drop_many(losing)
                new = {n: roster for n in changed if kind in (roster := self._rosters[n][1]).packed}
                ids = ids_in({number: roster.masks[kind] for number, roster in new.items()})
                table.put_bytes(ids, b"".join([roster.packed[kind] for roster in new.values()]))

    def _place(self, target: Books, moved: list[int]) -> None:
        store, cells = self._store, _cells_on(target, moved)
        ids = ids_in({n: leaf_of(target, n).roster.masks.get(Position, 0) for n in moved})
        rows = store.rows.places.get_many(ids)
        if self._coming:
            stay = rows.nonzero()[0]
            store.jump(None, rows.take(stay), cells.take(stay, axis=0))
            _put_in(store, ids_in(self._coming), ids, cells)
        else:
            store.jump(None, rows, cells)


def _changed(kind: type, old: Roster, new: Roster) -> int:
    """Return the mask of those whose component of one type may differ, but in its position."""
    were, are = old.masks.get(kind, 0), new.masks.get(kind, 0)
    if were and are and kind in old.columns:
        others = differing(were & are, old.columns[kind], new.columns[kind])
        return were ^ are | others | old.loose.get(kind, 0)
    is_same = kind is Position or (were, old.packed.get(kind)) == (are, new.packed.get(kind))
    return were ^ are if is_same else were | are


def _thawed(live: Page, old: Roster, new: Roster) -> Page:
    """Return a page as the new roster has it, with the skipped components of those that remain."""
    page = Page(new.alive, dict(new.masks), dict(new.columns), new.orders)
    for kind, column in live.columns.items():
        has = new.masks.get(kind, 0)
        if kept := live.masks[kind] & ~old.masks.get(kind, 0) & new.alive & ~has:
            values = page.columns[kind] = as_list(has, new.columns.get(kind))
            for at in offsets_in(kept):
                values[at] = column[at % len(column)]
            page.masks[kind] = has | kept
            page.note_gains(kept, (kind,), are_new=False)
    return page


def _take_out(store: Store, ids: Array) -> None:
    if len(ids) < FEW:
        for entity in ids.tolist():
            store.placer.place(entity, NOTHING, PLACING_TYPES)
    else:
        nothing = dict.fromkeys(PLACING_TYPES, one_for_all(None, len(ids)))
        store.follow_many(Spread(ids), nothing, None)


def _put_in(store: Store, ids: Array, placed: Array, cells: Array) -> None:
    """Give rows to entities that have none. Those that are among `placed` go on their `cells`."""
    at, has_cell = find_among(placed, ids)
    own = cells.take(at, axis=0, mode="clip") if len(cells) else np.zeros((len(ids), 2), np.int64)
    own *= has_cell[:, None]
    if len(ids) >= FEW:
        store.follow_many(
            Spread(ids), {Position: Coded([None, True], has_cell.astype(np.intp))}, own
        )
        return
    for entity, cell in zip(ids.tolist(), own.tolist(), strict=True):
        parts = store.tables.parts(entity, PLACING_TYPES)
        if Position in parts:
            parts[Position] = trusted_position(*cell)
        store.placer.place(entity, parts, PLACING_TYPES)


def _write_records(store: Store, ids: Array, kind: type) -> None:
    if len(ids) < FEW:
        for entity in ids.tolist():
            store.records.write(entity, kind, store.tables.get(entity, kind))
    else:
        store.records.write_many(ids, kind, store.tables.coded(Spread(ids), kind))


def _put_loose(entities: Entities, target: Books, batches: list[list[Any]]) -> None:
    store, touched, kinds = entities.arrays, dict[int, int](), set[type]()
    for (number, roster), batch in zip(with_loose(target), batches, strict=True):
        page, values = store.tables.pages[number], iter(batch)
        for kind, mask in roster.loose.items():
            column = page.columns[kind] = as_list(page.masks[kind], page.columns[kind])
            is_link = can_name(kind)
            for at, value in zip(offsets_in(mask), values, strict=False):
                if is_link:
                    store.links.replace((number << PAGE_BITS) + at, kind, column[at], value)
                column[at] = value
            touched[number] = touched.get(number, 0) | mask
            kinds.add(kind)
    ids = ids_in(touched)
    store.log.note(ids, tuple(kinds), REPLACED, False)
    entities.show_many(ids, kinds, ())
