"""Entities as immutable pages, which snapshots share for as long as they do not change."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...components import Position
from .._entities.entities import Entities
from .._entities.parts import Change
from .._entities.treatment import declared, is_skipped, needs_copy
from .._kernels.layout import Array
from .._kernels.lookup import copy_positions
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .mending import Salvage

PAGE_BITS = 8
_CELL = np.dtype((np.int32, 2))


@dataclass(slots=True, eq=False)
class Roster:
    """`Roster` says who is on a page, and with which components.

    None stands for a position or a loose one.
    """

    parts: dict[int, Parts]
    placed: list[int]  # those with a position, in id order
    loose: list[tuple[int, type]]  # mutable components, which each snapshot copies anew
    digest: bytes = b""


@dataclass(slots=True, eq=False)
class Page:
    """A page holds the entities of 256 neighbouring ids, and the cells of those that have one.

    It is never changed. Declaring it frozen would make it three times as slow to create.
    """

    roster: Roster
    positions: bytes

    def cells(self) -> Array:
        """Return the positions as a new (n, 2) array."""
        return np.frombuffer(self.positions, _CELL).astype(np.int64)

    def with_positions(self) -> dict[int, Any]:
        """Return each position by its entity."""
        return dict(zip(self.roster.placed, self.cells().tolist(), strict=True))


_BLANK = Page(Roster({}, [], []), b"")
_NOBODY: set[int] = set()


class Pages:
    """These are a world's pages as of its last snapshot or restore."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._pages: dict[int, Page] = {}  # never changed in place: snapshots hold it
        self._declarations = 0
        self._rows: dict[int, Array] = {}
        self._row_of: dict[int, int] = {}
        self._unpacked = _BLANK, _BLANK.cells()
        self.batches: tuple[bytes, ...] = ()
        self.salvage = Salvage(entities)

    def current(self) -> dict[int, Page]:
        """Return the pages as the world is now. It costs those on which something has changed."""
        store = self._entities.store
        try:
            if not self._has_only_moves():
                self._catch_up()
            elif moved := store.rows.take_moved(PAGE_BITS):
                pages = self._pages = self._pages.copy()
                for number in moved:
                    pages[number] = self._page_of(number, pages[number].roster)
        except BaseException:
            # This may be Ctrl-C. The pages follow from the entities, so nothing is lost.
            self._entities.edited = None
            store.rows.take_moved(PAGE_BITS)
            raise
        return self._pages

    def _has_only_moves(self) -> bool:
        """Tell whether every roster is still right."""
        return self._entities.edited == _NOBODY and self._declarations == len(declared)

    def _catch_up(self) -> None:
        entities = self._entities
        self._rows.clear()
        if entities.edited is None or self._declarations != len(declared):
            self._pages = {}
            self._declarations = len(declared)
            entities.edited = set(entities.parts.keys())
        changed: dict[int, list[int]] = {n: [] for n in entities.store.rows.take_moved(PAGE_BITS)}
        for entity in entities.edited:
            changed.setdefault(entity >> PAGE_BITS, []).append(entity)
        if changed:
            pages = self._pages | {n: self._renewed(n, edited) for n, edited in changed.items()}
            for number in changed:
                if not pages[number].roster.parts:
                    del pages[number]
            self._pages = (
                pages if pages.keys() <= self._pages.keys() else dict(sorted(pages.items()))
            )
            entities.edited.clear()

    def become(self, target: dict[int, Page], loose: dict[int, Parts]) -> None:
        """Change the entities to match. `loose` has the mutable components to give them."""
        entities = self._entities
        if entities.journal.buried:
            entities.journal.complete_deletions()  # their ids may come back
        if self._has_only_moves() and _is_one_roster(self._pages, target):
            self._jump(target, target)  # for a small world, that is quicker than a comparison
        else:
            self._change_to(target, loose)
        if loose:
            entities.journal.replace_values(loose)
        self._pages = target

    def _change_to(self, target: dict[int, Page], loose: dict[int, Parts]) -> None:
        now = self.current()
        changes: list[Change] = []
        jumps: list[int] = []
        for number in now.keys() | target.keys():
            old, new = now.get(number, _BLANK), target.get(number, _BLANK)
            if old.roster is not new.roster:
                changes += self._differences(old, new, loose)
            elif old.positions != new.positions:
                jumps.append(number)
        if changes:
            changes.sort(key=lambda change: change[0])
            self._entities.apply(changes, lambda: self._jump(target, jumps))
            self._entities.edited = set()
            self._rows.clear()
        else:
            self._jump(target, jumps)

    def _jump(self, pages: dict[int, Page], numbers: Collection[int]) -> None:
        """Put the entities of these pages, whose rosters are as they were, back on their cells."""
        store = self._entities.arrays
        for number in numbers:
            page = pages[number]
            if page is not self._unpacked[0]:  # a solver goes back to one page again and again
                self._unpacked = page, page.cells()
            store.jump(self._rows_of(number, page.roster), self._unpacked[1], undoing=True)

    def _renewed(self, number: int, edited: list[int]) -> Page:
        roster = self._pages.get(number, _BLANK).roster
        if edited:
            roster = edited_roster(roster, edited, self._entities.parts)
        return self._page_of(number, roster)

    def _page_of(self, number: int, roster: Roster) -> Page:
        rows = self._rows_of(number, roster)
        cells = np.empty((len(rows), 2), np.int32)
        copy_positions(self._entities.arrays.bundles.rows, rows, cells)
        return Page(roster, cells.tobytes())

    def _rows_of(self, number: int, roster: Roster) -> Array:
        """Return the rows of a page's placed entities. They are kept until any entity is edited."""
        row_of = self._entities.arrays.rows.row_of
        if row_of is not self._row_of:  # the rows were sorted
            self._rows, self._row_of = {}, row_of
        if (rows := self._rows.get(number)) is None:
            rows = np.fromiter(map(row_of.__getitem__, roster.placed), np.uint32)
            self._rows[number] = rows
        return rows

    def _differences(self, old: Page, new: Page, loose: dict[int, Parts]) -> list[Change]:
        live = self._entities.parts
        were, are = old.with_positions(), new.with_positions()
        changes: list[Change] = [
            (e, live[e], None) for e in old.roster.parts.keys() - new.roster.parts
        ]
        for entity, parts in new.roster.parts.items():
            stays = were.get(entity) == are.get(entity)
            if stays and parts is old.roster.parts.get(entity):
                continue
            had = live.get(entity)
            has = (
                {k: v for k, v in (had or {}).items() if is_skipped(v)}
                | parts
                | loose.get(entity, {})
            )
            if Position in parts:
                has[Position] = had[Position] if had and stays else Position(*are[entity])
            changes.append((entity, had, has))
        return changes


def _is_one_roster(a: dict[int, Page], b: dict[int, Page]) -> bool:
    return len(a) == len(b) == 1 and 0 in a and 0 in b and a[0].roster is b[0].roster


def edited_roster(
    before: Roster, edited: list[int], live: dict[int, Parts], count_notes: bool = False
) -> Roster:
    """Return a roster with these entities as they now are. `count_notes` is for `needs_copy`."""
    parts = dict(before.parts)
    touched = set(edited)
    loose = [pair for pair in before.loose if pair[0] not in touched]
    for entity in edited:
        if entity not in live:
            parts.pop(entity, None)
            continue
        kept = parts[entity] = {}
        for kind, value in live[entity].items():
            if kind in BUILT_IN_TYPES:
                kept[kind] = None if kind is Position else value
            elif needs_copy(value, count_notes):
                kept[kind] = None
                loose.append((entity, kind))
            elif not is_skipped(value):
                kept[kind] = value
    placed = sorted(entity for entity, kept in parts.items() if Position in kept)
    return Roster(parts, placed, sorted(loose, key=lambda pair: pair[0]))
