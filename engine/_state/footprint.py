"""Estimate the memory that a set of snapshots keeps alive, counting what they share once."""

import dataclasses
import gc
from collections.abc import Callable, Iterable
from sys import getsizeof
from typing import Any

import numpy as np

from ...components import LineCollider, Shape
from .._entities.entities import Entities
from .._entities.treatment import BY_REFERENCE, StateOwner, Treatment, treatment
from .._storage.columns import Column
from .pages import Book, Books, Leaf, Roster
from .snapshots import Snapshot, contents_of

_BYTES_PER_PAIR = 120  # a tuple of two numbers, and its place in another
_BOOKKEEPING = 150  # what a footprint itself keeps for each piece
_SLIGHT = frozenset({float, complex, bool, type(None)})
_BYTES_PER_NUMBER = 24

_Piece = tuple[Any, Callable[[Any], "_Contents"]]
"""An object, and the function that opens it."""
_Contents = tuple[int, list[_Piece]]
"""The size of a piece itself, and the pieces that it holds."""


class Footprint:
    """A footprint counts who holds each piece of its snapshots, as Python counts references.

    So adding or dropping a snapshot costs only the pieces that no other has.
    """

    def __init__(self) -> None:
        self.nbytes = 0
        self._holders: dict[int, int] = {}
        self._sizes: dict[int, int] = {}

    def add(self, snapshot: Snapshot) -> None:
        """Count a snapshot, which the caller must keep until it drops it."""
        holders = self._holders
        pending: list[_Piece] = [(snapshot, _open_snapshot)]
        while pending:
            piece, opener = pending.pop()
            if (key := id(piece)) in holders:
                holders[key] += 1
            else:
                size, held = opener(piece)
                holders[key] = 1
                self._sizes[key] = size + _BOOKKEEPING
                self.nbytes += size + _BOOKKEEPING
                pending += held

    def drop(self, snapshot: Snapshot) -> None:
        """Stop counting a snapshot."""
        holders = self._holders
        pending: list[_Piece] = [(snapshot, _open_snapshot)]
        while pending:
            piece, opener = pending.pop()
            if holders.get(key := id(piece), 0) > 1:
                holders[key] -= 1
            elif holders.pop(key, 0):
                self.nbytes -= self._sizes.pop(key, 0)
                pending += opener(piece)[1]


def _open_snapshot(snapshot: Snapshot) -> _Contents:
    books, copies, simple, facts = contents_of(snapshot)
    held: list[_Piece] = [(books, _open_books)]
    held += [(batch, _open_value) for batch in copies.batches]
    held += [(whole, _open_whole) for whole in (*copies.kept, *facts.values())]
    held += [(atom, _open_value) for item in (simple or {}).items() for atom in item]
    return sum(map(getsizeof, (facts, simple, copies.batches, copies.kept))), held


def _open_books(books: Books) -> _Contents:
    return getsizeof(books), [(book, _open_book) for book in books.values()]


def _open_book(book: Book) -> _Contents:
    size = getsizeof(book.leaves) + getsizeof(book.with_loose)
    return size, [(leaf, _open_leaf) for leaf in book.leaves.values()]


def _open_leaf(leaf: Leaf) -> _Contents:
    return getsizeof(leaf), [(leaf.roster, _open_roster), (leaf.positions, _open_value)]


def _open_roster(roster: Roster) -> _Contents:
    own = roster, roster.masks, roster.columns, roster.packed, roster.loose, *roster.masks.values()
    held: list[_Piece] = [(column, _open_column) for column in roster.columns.values()]
    return sum(map(getsizeof, own)), held + [(x, _open_value) for x in roster.packed.values()]


def _open_column(column: Column) -> _Contents:
    values = dict(zip(map(id, column), column, strict=True)).values()
    return getsizeof(column), [(value, _open_value) for value in values if value is not None]


def _open_value(value: Any) -> _Contents:
    """Open a value that never changes, whose parts other such values may share."""
    kind: type = type(value)
    if kind is Shape or kind is LineCollider:
        return _BYTES_PER_PAIR * len(value.cells if kind is Shape else value.points), []
    if isinstance(value, BY_REFERENCE):
        return 0, []
    size = getsizeof(value)
    parts: Iterable[Any] = ()
    if treatment(kind) is Treatment.COPIED:
        if isinstance(value, tuple | frozenset):
            parts = value
        elif dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value)]
            parts = [getattr(value, name, None) for name in names]
            # Other attributes may come and go, as cached ones do, so they count as its own size.
            if others := [v for k, v in getattr(value, "__dict__", {}).items() if k not in names]:
                size += _open_whole(others)[0]
    held: list[_Piece] = []
    for part in parts:
        if type(part) in _SLIGHT or (type(part) is int and part.bit_length() <= 64):
            size += _BYTES_PER_NUMBER
        else:
            held.append((part, _open_value))
    return size, held


def _open_whole(whole: Any) -> _Contents:
    """Measure an object that may have cycles, such as one that copied itself, as one piece."""
    size = 0
    seen = {id(whole)}
    pending = [whole]
    while pending:
        value = pending.pop()
        kind: type = type(value)
        if isinstance(value, (*BY_REFERENCE, StateOwner, Entities)):
            continue
        size += getsizeof(value)
        parts = gc.get_referents(value) if treatment(kind) is Treatment.COPIED else []
        if isinstance(value, np.ndarray) and value.base is not None:
            parts.append(value.base)  # which is where a view's memory is counted
        for part in parts:
            if id(part) not in seen:
                seen.add(id(part))
                pending.append(part)
    return size, []
