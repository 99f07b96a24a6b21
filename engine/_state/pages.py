"""Entities as immutable pages, which snapshots share for as long as they do not change."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...components import Position
from .._entities.entities import Entities
from .._entities.parts import Change
from .._entities.treatment import declared, is_skipped, needs_copy
from .._kernels.layout import Array
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .mending import Salvage

PAGE_BITS = 8


@dataclass(slots=True, eq=False)
class Roster:
    """`Roster` says who is on a page, and with which components.

    None stands for a position or a loose one.
    """

    parts: dict[int, Parts]
    placed: list[int]  # those with a position, in id order
    loose: list[tuple[int, type]]  # mutable components, which each snapshot copies anew
    digest: bytes = b""


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """A page holds the entities of 256 neighbouring ids, and the cells of those that have one."""

    roster: Roster
    positions: bytes

    def cells(self) -> Array:
        """Return the positions as a new (n, 2) array."""
        return np.frombuffer(self.positions, np.int32).reshape(-1, 2).copy()

    def with_positions(self) -> dict[int, Any]:
        """Return each position by its entity."""
        return dict(zip(self.roster.placed, self.cells().tolist(), strict=True))


_BLANK = Page(Roster({}, [], []), b"")


class Pages:
    """These are a world's pages as of its last snapshot or restore."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._pages: dict[int, Page] = {}  # never changed in place: snapshots hold it
        self._declarations = 0
        self.batches: tuple[bytes, ...] = ()
        self.salvage = Salvage(entities)

    def current(self) -> dict[int, Page]:
        """Return the pages as the world is now. It costs those on which something has changed."""
        entities = self._entities
        entities.sync()
        try:
            self._catch_up()
        except BaseException:
            # This may be Ctrl-C. The pages follow from the entities, so nothing is lost.
            entities.edited = None
            entities.store.rows.take_moved()
            raise
        return self._pages

    def _catch_up(self) -> None:
        entities = self._entities
        if entities.edited is None or self._declarations != len(declared):
            self._pages = {}
            self._declarations = len(declared)
            entities.edited = set(entities.parts.keys())
        changed: dict[int, list[int]] = {number: [] for number in self._moved_pages()}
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
        entities, now = self._entities, self.current()
        entities.journal.complete_deletions()  # their ids may come back
        changes: list[Change] = []
        jumps: list[Page] = []
        for number in now.keys() | target.keys() if now is not target else ():
            old, new = now.get(number, _BLANK), target.get(number, _BLANK)
            if old.roster is not new.roster:
                changes += self._differences(old, new, loose)
            elif old.positions != new.positions:
                jumps.append(new)
        entities.apply(sorted(changes, key=lambda change: change[0]), lambda: self._jump(jumps))
        entities.journal.replace_values(loose)
        self._moved_pages()
        self._pages = target
        entities.edited = set()

    def _moved_pages(self) -> set[int]:
        """Empty the log of moves, and return the numbers of the pages that it touches."""
        moved = self._entities.store.rows.take_moved()
        return set() if moved is None else set((moved >> PAGE_BITS).tolist())

    def _renewed(self, number: int, edited: list[int]) -> Page:
        store, before = self._entities.store, self._pages.get(number, _BLANK)
        roster = (
            edited_roster(before.roster, edited, self._entities.parts) if edited else before.roster
        )
        row_of = store.rows.row_of
        rows = np.array([row_of[entity] for entity in roster.placed], np.intp)
        cells = np.empty((len(rows), 2), np.int32)
        cells[:, 0], cells[:, 1] = store.bundles.xs[rows], store.bundles.ys[rows]
        return Page(roster, cells.tobytes())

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

    def _jump(self, pages: list[Page]) -> None:
        """With the same roster, only bodies that ticks have moved can be elsewhere."""
        if pages:
            placed = [entity for page in pages for entity in page.roster.placed]
            cells = np.concatenate([page.cells() for page in pages])
            self._entities.store.jump(placed, cells)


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
