"""Keep a world's frozen pages up with its log, and bring a torn world back from them."""

from collections.abc import Collection

from ...components import LineCollider, Position
from .._entities.entities import Entities
from .._entities.live import LastSeen, LivePosition
from .._entities.treatment import declared, is_skipped
from .._kernels.layout import HAS_POSITION, PAGE_BITS, Array
from .._storage.built_ins import Parts
from .._storage.log import MOVED, ids_of
from .._storage.pages import offsets_in, page_numbers
from .._storage.tables import NO_PAGE
from .pages import NO_LEAF, Books, Leaf, Roster, leaf_of, leaves_of, roster_of, with_leaves
from .spelling import Texts

_BYTES_PER_CELL = 8
_UNREAD = -1


class Pages:
    """These are a world's books as of its last snapshot, hash or restore."""

    def __init__(self, entities: Entities) -> None:
        self.books: Books = {}
        """It is never changed in place, since snapshots hold it."""
        self.batches: tuple[bytes, ...] = ()
        self.salvage = Salvage(entities)
        self.texts = Texts()
        self._entities = entities
        self._cursor = _UNREAD
        self._declarations = len(declared)
        self._rows: tuple[list[int], Array] | None = None

    def current(self) -> Books:
        """Return the books as the world is now. It costs the pages that have changed."""
        if self._cursor == self._entities.store.log.end and self._declarations == len(declared):
            return self.books
        edited, moved = self.unread()
        leaves = self._leaves_for(edited, moved) if edited or moved else None
        # The cursor moves last, so after Ctrl-C the same work is done again.
        self.agree(with_leaves(self.books, leaves) if leaves else self.books)
        return self.books

    def agree(self, books: Books) -> None:
        """Note that the world is now just as these books say."""
        self.books = books
        self._cursor = self._entities.arrays.log.end

    def unread(self) -> tuple[set[int], set[int]]:
        """Return the pages that were edited since `books`, and those on which anything moved."""
        store, edited, moved = self._entities.store, set[int](), set[int]()
        if self._declarations != len(declared):
            self.books, self._cursor, self.texts = {}, _UNREAD, Texts()
            self._declarations = len(declared)
        pages = store.tables.pages
        if len(pages) == 1 and store.log.last_edit <= self._cursor:  # as in a solver
            return edited, set(pages) if store.log.last_move > self._cursor else moved
        if (entries := store.log.since(self._cursor)) is None:
            edited = {*pages, *dict(leaves_of(self.books))}
        for who, (_, how) in entries or ():
            changed = moved if how <= MOVED else edited
            if isinstance(who, int):
                changed.add(who >> PAGE_BITS)
            elif who is None:
                changed.update(pages)
            else:
                changed.update(page_numbers(ids_of(who, how)))
        if edited:
            self._rows = None
        return edited, moved

    def rows_on(self, numbers: list[int]) -> Array:
        """Return the rows of those on these pages that have a position, in id order.

        A solver asks for the same ones again and again, so the last answer is kept.
        """
        store = self._entities.arrays
        if self._rows is None or self._rows[0] != numbers:
            rows = store.rows.places.on_pages(numbers)
            pages = store.tables.pages
            if any(LineCollider in pages.get(number, NO_PAGE).masks for number in numbers):
                rows = rows[store.bundles.traits[rows] & HAS_POSITION != 0]
            self._rows = numbers, rows
        return self._rows[1]

    def forget_rows(self) -> None:
        """Drop the kept rows, because entities are about to gain or lose theirs."""
        self._rows = None

    def roster_now(self, number: int, earlier: Roster, packed: dict[type, bytes]) -> Roster:
        """Return the roster of a page as it is now, but with these packed values."""
        page = self._entities.arrays.tables.pages.get(number)
        return roster_of(page, packed, earlier) if page else NO_LEAF.roster

    def _leaves_for(self, edited: set[int], moved: set[int]) -> dict[int, Leaf]:
        """Return the leaves that differ from those in `books`."""
        numbers, leaves, start = sorted(edited | moved), {}, 0
        cells = self._entities.arrays.bundles.positions[self.rows_on(numbers)].tobytes()
        packed = self._packed_on(edited) if edited else {}
        for number in numbers:
            old = leaf_of(self.books, number)
            roster = old.roster
            if number in edited:
                roster = self.roster_now(number, roster, packed[number])
            size = roster.masks.get(Position, 0).bit_count() * _BYTES_PER_CELL
            positions = cells[start : (start := start + size)]
            if positions == old.positions:
                positions = old.positions
            if roster is not old.roster or positions is not old.positions:
                leaves[number] = Leaf(roster, positions) if roster.alive else NO_LEAF
        return leaves

    def _packed_on(self, numbers: Collection[int]) -> dict[int, dict[type, bytes]]:
        tables = self._entities.arrays.tables
        packed: dict[int, dict[type, bytes]] = {number: {} for number in numbers}
        for kind, table in tables.packed.items():
            masks = {n: x for n in numbers if (x := tables.pages.get(n, NO_PAGE).masks.get(kind))}
            data, start, size = table.bytes_on(masks) if masks else b"", 0, table.layout.itemsize
            for number, mask in masks.items():
                packed[number][kind] = data[start : (start := start + mask.bit_count() * size)]
        return packed


class Salvage:
    """This keeps the live views and the skipped components, which a restore leaves in place.

    It holds them until they are back, since the mending may be interrupted in its turn.
    """

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._views: dict[int, LivePosition] = {}
        self._skipped: dict[int, Parts] = {}

    def take_and_wipe(self) -> None:
        """Empty the torn entities, whatever state they are in."""
        for number, page in self._entities.arrays.tables.pages.items():
            for kind, column in page.columns.items():
                for at in offsets_in(page.masks.get(kind, 0)):
                    if is_skipped(value := column[at % len(column)]):
                        self._skipped.setdefault((number << PAGE_BITS) + at, {})[kind] = value
        self._views = self._entities.views | self._views
        for view in self._views.values():
            view.follow(LastSeen(Position(0, 0)))  # the true cell is lost
        self._entities.wipe()

    def put_back(self) -> None:
        """Give what was kept to the entities that the restore has brought back."""
        entities = self._entities
        for entity, skipped in self._skipped.items():
            if entity in entities.tables:
                entities.write(entity, skipped)
        for entity, view in self._views.items():
            entities.attach(entity, view)
        self._views, self._skipped = {}, {}
