"""Entities as frozen pages, in books, which snapshots share for as long as they do not change.

None of these is ever changed, but for the digest that it remembers. Declaring them frozen would
make them three times as slow to create.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .._entities.treatment import is_changeable, is_skipped, needs_copy
from .._kernels.layout import PAGE_BITS
from .._storage.built_ins import BUILT_IN_TYPES
from .._storage.columns import Column, as_list, differing, values_at
from .._storage.pages import BITS, offsets_in
from .._storage.tables import NO_ORDERS, Page, Tables

BOOK_BITS = 5


@dataclass(slots=True, eq=False)
class Roster:
    """`Roster` has all that is on a page but its positions and its skipped components.

    A mutable component is *loose*: each snapshot copies it anew, and its column here has None.
    """

    alive: int
    masks: dict[type, int]
    columns: dict[type, Column]
    packed: dict[type, bytes]
    loose: dict[type, int]
    orders: Column
    spelt_digest: bytes = b""
    digest: bytes = b""


@dataclass(slots=True, eq=False)
class Leaf:
    """A leaf is a frozen page: its roster, and the cells of those that have one, as int32 pairs."""

    roster: Roster
    positions: bytes
    digest: bytes = b""


class Book:
    """A book has the leaves of 32 neighbouring pages, so that one change need not visit all."""

    __slots__ = ("digest", "has_packed", "leaves", "with_loose")

    def __init__(self, leaves: dict[int, Leaf]) -> None:
        self.leaves = leaves
        self.digest = b""
        self.has_packed = False
        self.with_loose: list[tuple[int, Roster]] = []
        for number, leaf in leaves.items():
            if leaf.roster.packed:
                self.has_packed = True
            if leaf.roster.loose:
                self.with_loose.append((number, leaf.roster))


Books = dict[int, Book]
"""All of a world's books, in order."""

NO_LEAF = Leaf(Roster(0, {}, {}, {}, {}, NO_ORDERS), b"")
NO_BOOK = Book({})


def leaf_of(books: Books, number: int) -> Leaf:
    return books.get(number >> BOOK_BITS, NO_BOOK).leaves.get(number, NO_LEAF)


def leaves_of(books: Books) -> Iterator[tuple[int, Leaf]]:
    """Yield each page's number and leaf, in order."""
    for book in books.values():
        yield from book.leaves.items()


def with_leaves(books: Books, leaves: dict[int, Leaf]) -> Books:
    """Return books that have these leaves instead. `NO_LEAF` takes one out."""
    changed: dict[int, dict[int, Leaf]] = {}
    for number, leaf in leaves.items():
        changed.setdefault(number >> BOOK_BITS, {})[number] = leaf
    renewed = {}
    for at, new in changed.items():
        kept = _merged(books.get(at, NO_BOOK).leaves, new, NO_LEAF)
        renewed[at] = Book(kept) if kept else NO_BOOK
    return _merged(books, renewed, NO_BOOK)


def _merged(old: dict[int, Any], new: dict[int, Any], blank: object) -> dict[int, Any]:
    merged = old | new
    if len(merged) == len(old) and blank not in new.values():
        return merged
    return {number: merged[number] for number in sorted(merged) if merged[number] is not blank}


def with_loose(books: Books) -> list[tuple[int, Roster]]:
    """Return the number and the roster of each page that has loose components."""
    found = []
    for book in books.values():
        found += book.with_loose
    return found


def loose_values(tables: Tables, number: int, roster: Roster) -> list[Any]:
    """Return the objects that a page's loose components now are, type by type."""
    columns, found = tables.pages[number].columns, []
    for kind, mask in roster.loose.items():
        found += values_at(columns[kind], offsets_in(mask))
    return found


def loose_owners(number: int, roster: Roster) -> list[tuple[int, type]]:
    """Return the entity and the type of each of `loose_values`."""
    first = number << PAGE_BITS
    return [(first + at, kind) for kind, mask in roster.loose.items() for at in offsets_in(mask)]


def roster_of(
    page: Page,
    packed: dict[type, bytes],
    earlier: Roster,
    is_loose: Callable[[object], bool] = needs_copy,
) -> Roster:
    """Freeze a page. What the `earlier` roster has found of its objects need not be asked again."""
    masks, columns, all_loose = page.masks.copy(), page.columns.copy(), {}
    for kind, data in packed.items():
        if data == earlier.packed.get(kind):
            packed[kind] = earlier.packed[kind]
    for kind, column in page.columns.items():
        if column is earlier.columns.get(kind) and kind not in earlier.loose:
            continue
        loose, skipped = _sort_out(kind, masks[kind], column, earlier, is_loose)
        if not (loose or skipped):
            columns[kind] = page.columns[kind] = tuple(column)
        elif masks[kind] == skipped:
            del masks[kind], columns[kind]
        else:
            columns[kind] = _without(masks[kind], column, loose | skipped)
            masks[kind] ^= skipped
        if loose:
            all_loose[kind] = loose
    page.orders = tuple(page.orders)
    roster = Roster(page.alive, masks, columns, packed, all_loose, page.orders)
    return earlier if _are_alike(roster, earlier) else roster


def _sort_out(
    kind: type, mask: int, column: Column, earlier: Roster, is_loose: Callable[[object], bool]
) -> tuple[int, int]:
    """Return the masks of a column's loose values and of its skipped ones."""
    if kind in BUILT_IN_TYPES:
        return 0, 0
    if len(column) == 1:
        return mask * is_loose(column[0]), mask * is_skipped(column[0])
    known = mask & earlier.masks.get(kind, 0) & ~earlier.loose.get(kind, 0)
    unknown = mask ^ known | differing(known, column, earlier.columns.get(kind, column))
    values = values_at(column, offsets := offsets_in(unknown))
    if all(map(is_changeable, set(map(type, values)))):
        return unknown, 0
    pairs = list(zip(offsets, values, strict=True))
    loose = sum(BITS[at] for at, value in pairs if is_loose(value))
    return loose, sum(BITS[at] for at, value in pairs if is_skipped(value))


def _without(mask: int, column: Column, left_out: int) -> Column:
    if mask == left_out:
        return _ALL_LOOSE
    values = list(as_list(mask, column))
    for at in offsets_in(left_out):
        values[at] = None
    return tuple(values)


_ALL_LOOSE = (None,)


def _are_alike(new: Roster, old: Roster) -> bool:
    if new.packed != old.packed or new.masks != old.masks:
        return False
    if new.alive != old.alive or new.loose != old.loose or new.orders != old.orders:
        return False
    return not any(differing(new.masks[k], x, old.columns[k]) for k, x in new.columns.items())
