"""A digest of a world's state that depends on values alone: not on addresses, seeds or history.

A state with no packed component is spelt out entity by entity, as released replays have it. Any
other is digested column by column.

These rules say which states have the same hash:

- The hash knows a type by its name, without its module, and a function by its name.
- It tells `1` from `1.0`, and one list in two places from two equal lists.
- It ignores the order of a dict or a set. If the keys are mutable objects, that holds only when
  they can be told apart by following at most four references from each.
- It leaves out what a `cached_property` has stored, so keep no state there.
- It ignores the `[int]` of a generic `Box[int](...)`, an array's byte order and layout, and the
  differences between NaNs.
- It counts a live view of a position as the cell that it shows.
"""

from collections.abc import Callable, Iterable
from functools import cache, partial
from hashlib import blake2b
from typing import Any

from ...components._columns import checked_layout
from .._entities.state import FACTS, State
from .._entities.treatment import needs_copy
from .._kernels.layout import PAGE_BITS
from .._storage.columns import values_at
from .._storage.pages import BITS, offsets_in
from .._storage.tables import Tables
from .freezer import Pages
from .pages import NO_LEAF, Book, Leaf, Roster, loose_owners, loose_values, roster_of, with_loose
from .spelling import Speller, name_of

_Spell = Callable[[object, int], str]
"""It gives the text of an entity's component that never changes."""

_HASHED = [(fact.name, fact.hashed) for fact in FACTS]
_FIRST_FACTS = sum(fact.since == 1 for fact in FACTS)
_BLANK_DIGEST = blake2b(digest_size=16)  # a copy is made faster than a new one


def hash_state(state: State, pages: Pages, **stand_ins: object) -> str:
    """Return the state's digest. A keyword leaves that fact out, and gives what stands for it."""
    books, digest, spell = pages.current(), _BLANK_DIGEST.copy(), pages.texts.of
    leaves: list[tuple[int, Leaf]] = []
    for book in books.values():
        if book.has_packed:
            digest.update(b"".join([x.digest or _book_digest(x, spell) for x in books.values()]))
            speller = _add_loose(digest, state, with_loose(books), None, False)
            break
    else:
        for book in books.values():
            leaves += book.leaves.items()
        speller = _add_spelt(digest, state, leaves, spell, False)
    pages.texts.age()
    return _finished(digest, state, stand_ins, speller, False)


def literal_hash(state: State, pages: Pages) -> str:
    """Return the digest as the first release took it, which some stored replays hold.

    It differs where that also counted what had been cached, or how an array lay in memory. It
    costs the whole world.
    """
    digest, is_loose = _BLANK_DIGEST.copy(), partial(needs_copy, count_notes=True)
    books, live = pages.current(), state.entities.tables.pages
    leaves = [
        (number, Leaf(roster_of(live[number], {}, NO_LEAF.roster, is_loose), leaf.positions))
        for book in books.values()
        for number, leaf in book.leaves.items()
    ]
    speller = _add_spelt(digest, state, leaves, _spelt_literally, True)
    return _finished(digest, state, {"queue": []}, speller, True)


def _spelt_literally(value: object, entity: int) -> str:
    return Speller(True).describe(value, f"of entity {entity}")


def _add_spelt(
    digest: Any, state: State, leaves: list[tuple[int, Leaf]], spell: _Spell, literal: bool
) -> Speller | None:
    speller = None
    for number, leaf in leaves:
        roster = leaf.roster
        digest.update(
            (roster.spelt_digest or _spelt_digest(number, roster, spell)) + leaf.positions
        )
        if roster.loose:
            speller = _add_loose(digest, state, [(number, roster)], speller, literal)
    return speller


def _add_loose(
    digest: Any,
    state: State,
    pages: Iterable[tuple[int, Roster]],
    speller: Speller | None,
    literal: bool,
) -> Speller | None:
    """Digest these pages' loose components, and return the speller that has numbered them."""
    for page in pages:
        speller = speller or Speller(literal)
        tables = state.entities.tables
        owned = zip(loose_owners(*page), loose_values(tables, *page), strict=True)
        has_namesakes = len({kind.__name__ for kind in page[1].loose}) < len(page[1].loose)
        order = partial(_order_of_loose, tables if has_namesakes else None)
        for (entity, _), value in sorted(owned, key=order):
            digest.update(f"{entity}:{speller.describe(value, f'of entity {entity}')}".encode())
    return speller


def _order_of_loose(
    tables: Tables | None, owned: tuple[tuple[int, type], Any]
) -> tuple[int, str, int]:
    """With `tables`, types of one name go in the order of adding, as released hashes have them."""
    (entity, kind), _ = owned
    return entity, kind.__name__, list(tables.parts(entity)).index(kind) if tables else 0


def _finished(
    digest: Any, state: State, stand_ins: dict[str, object], speller: Speller | None, literal: bool
) -> str:
    facts = [
        stand_ins[name] if name in stand_ins else hashed(getattr(state, name))
        for name, hashed in _HASHED
    ]
    while len(facts) > _FIRST_FACTS and not facts[-1]:
        facts.pop()
    digest.update(f"{tuple(facts)}{_spelt_resources(state, speller, literal)}".encode())
    return digest.hexdigest()  # type: ignore[no-any-return]


def _spelt_resources(state: State, speller: Speller | None, literal: bool) -> str:
    """A speller that has met loose components numbers the resources after those."""
    return (speller or Speller(literal)).describe(state.kept_resources(), "of resources")


def _spelt_digest(number: int, roster: Roster, spell: _Spell) -> bytes:
    """Work out a roster's digest entity by entity, and keep it on the roster."""
    named: dict[int, list[str]] = {at: [] for at in offsets_in(roster.alive)}
    for kind in roster.masks:
        for text, mask in _masks_by_text(number, roster, kind, spell).items():
            whole = name_of(kind) + text
            for at in offsets_in(mask):
                named[at].append(whole)
    first = number << PAGE_BITS
    spelt = "".join([f"{first + at}:{sorted(texts)}" for at, texts in named.items()])
    roster.spelt_digest = blake2b(spelt.encode(), digest_size=16).digest()
    return roster.spelt_digest


def _masks_by_text(number: int, roster: Roster, kind: type, spell: _Spell) -> dict[str, int]:
    """Return who has each value of a type. A position, a packed or a loose one is spelt None."""
    mask, column = roster.masks[kind], roster.columns.get(kind, (None,))
    by_value = {id(column[0]): [column[0], mask]}
    if len(column) > 1:
        by_value = {}
        for at, value in zip(offsets_in(mask), values_at(column, offsets_in(mask)), strict=True):
            by_value.setdefault(id(value), [value, 0])[1] |= BITS[at]
    masks: dict[str, int] = {}
    for value, members in by_value.values():
        first = (number << PAGE_BITS) + (members & -members).bit_length() - 1
        text = "None" if value is None else spell(value, first)
        masks[text] = masks.get(text, 0) | members
    return masks


def _book_digest(book: Book, spell: _Spell) -> bytes:
    digests = [leaf.digest or _leaf_digest(n, leaf, spell) for n, leaf in book.leaves.items()]
    book.digest = blake2b(b"".join(digests), digest_size=16).digest()
    return book.digest


def _leaf_digest(number: int, leaf: Leaf, spell: _Spell) -> bytes:
    roster = leaf.roster
    if not roster.digest:
        columns = sorted([_column_bytes(number, roster, kind, spell) for kind in roster.masks])
        heading = f"{number}:{roster.alive:x}:{list(map(len, columns))}".encode()
        roster.digest = blake2b(b"".join([heading, *columns]), digest_size=16).digest()
    leaf.digest = blake2b(roster.digest + leaf.positions, digest_size=16).digest()
    return leaf.digest


def _column_bytes(number: int, roster: Roster, kind: type, spell: _Spell) -> bytes:
    """Return a column in a form that does not depend on which of its values are one object."""
    if kind in roster.packed:
        return f"{_packed_name(kind)}{roster.masks[kind]:x}:".encode() + roster.packed[kind]
    masks = sorted(_masks_by_text(number, roster, kind, spell).items())
    return (name_of(kind) + "".join([f":{len(x)}:{x}{mask:x}" for x, mask in masks])).encode()


@cache
def _packed_name(kind: type) -> str:
    fields: Any = checked_layout(kind).fields or {}
    return f"{name_of(kind)}{[(name, field[0].str) for name, field in fields.items()]}"
