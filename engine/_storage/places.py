"""Where each entity's record is in some array, for one id or for an array of them."""

from collections.abc import Iterable

import numpy as np

from .._kernels.layout import PAGE_BITS, Array, Directory
from .growing import grown
from .pages import PAGE_SIZE, WITHIN_PAGE, page_numbers

_BLANK: Array = np.zeros(PAGE_SIZE, np.uint32)
_SPARE_PAGES = 16
_MOST_GAPS = 64  # for each page. With more pages missing than this, a search replaces the list


class Places:
    """`Places` maps ids to places, which are whole numbers from 1. Any other id has the place 0.

    Each page that has places owns a block of 256 cells. The first block stays blank, and stands in
    for every other page.
    """

    __slots__ = ("_cells", "_directory", "_free", "_place_in", "_start_of")

    def __init__(self) -> None:
        self._cells, self._place_in = _BLANK, _BLANK.data
        self._start_of: dict[int, int] = {}
        self._free: list[int] = []
        self._directory: Directory | None = None

    def get(self, entity: int) -> int:
        return self._place_in[self._start_of.get(entity >> PAGE_BITS, 0) + (entity & WITHIN_PAGE)]

    def set(self, entity: int, place: int) -> None:
        """Give one entity a place, or with 0 take it away."""
        if entity >> PAGE_BITS not in self._start_of:
            self._add_pages([entity >> PAGE_BITS])
        self._place_in[self._start_of[entity >> PAGE_BITS] + (entity & WITHIN_PAGE)] = place

    def get_many(self, ids: Array) -> Array:
        return self._cells.take(self._indexes(ids))

    def set_many(self, ids: Array, places: Array | int) -> None:
        """Do `set` for each of some distinct ids."""
        indexes = self._indexes(ids)
        if indexes.min(initial=PAGE_SIZE) < PAGE_SIZE:
            self._add_pages(sorted(set(page_numbers(ids))))
            indexes = self._indexes(ids)
        self._cells[indexes] = places

    def on_pages(self, numbers: Iterable[int]) -> Array:
        """Return the places of all entities on these pages that have one, in that order."""
        blocks = [self._start_of.get(number, 0) >> PAGE_BITS for number in numbers]
        cells = self._cells.reshape(-1, PAGE_SIZE).take(blocks, axis=0)
        return cells[cells != 0]  # type: ignore[no-any-return]

    def renumber(self, new_place: Array) -> None:
        """Follow the records to their new places."""
        if self._start_of:
            self._cells[:] = new_place[self._cells]

    def directory(self) -> Directory:
        """Return the arrays in which kernels look up a place. They hold until the next change."""
        self._directory = self._directory or self._new_directory()
        return self._directory

    def _indexes(self, ids: Array) -> Array:
        """Return where each id's cell is."""
        first, numbers, starts, _ = self._directory or self.directory()
        pages = ids >> PAGE_BITS
        if len(numbers):
            at = numbers.searchsorted(pages)
            indexes = starts.take(at, mode="clip") * (numbers.take(at, mode="clip") == pages)
        else:
            pages -= first
            indexes = starts.take(pages, mode="clip")
        indexes += np.bitwise_and(ids, WITHIN_PAGE, out=pages)
        return indexes  # type: ignore[no-any-return]

    def _new_directory(self) -> Directory:
        numbers = np.array(sorted(self._start_of) or [0], np.int64)
        starts = np.array([self._start_of.get(number, 0) for number in numbers.tolist()], np.intp)
        before_first, span = numbers.item(0) - 1, numbers.item(-1) - numbers.item(0)
        if span > _MOST_GAPS * len(numbers):
            return Directory(0, numbers, starts, self._cells)
        listed = np.zeros(span * 9 // 8 + _SPARE_PAGES, np.intp)  # each end stays blank
        listed[numbers - before_first] = starts
        return Directory(before_first, numbers[:0], listed, self._cells)

    def _add_pages(self, numbers: list[int]) -> None:
        """See that each of these pages has a block."""
        directory, self._directory = self._directory, None
        if len(self._free) < sum(number not in self._start_of for number in numbers):
            directory = None
            self._make_room(len(numbers))
        for number in numbers:
            if number not in self._start_of:
                start = self._start_of[number] = self._free.pop()
                if directory and _has_room_for(directory, number):
                    directory.starts[number - directory.first_page] = start
                else:
                    directory = None
        self._directory = directory

    def _make_room(self, more: int) -> None:
        """Free the blocks that have emptied. The spare room pays for the next such pass."""
        in_use = self._cells.reshape(-1, PAGE_SIZE).max(axis=1).tolist()
        self._start_of = {n: at for n, at in self._start_of.items() if in_use[at >> PAGE_BITS]}
        blocks = grown(self._cells.reshape(-1, PAGE_SIZE), 1 + len(self._start_of) * 9 // 8 + more)
        self._cells = blocks.reshape(-1)
        self._place_in = self._cells.data
        owned = set(self._start_of.values())
        starts = range(len(self._cells) - PAGE_SIZE, 0, -PAGE_SIZE)
        self._free = [start for start in starts if start not in owned]


def _has_room_for(directory: Directory, page: int) -> bool:
    return not len(directory.pages) and 0 < page - directory.first_page < len(directory.starts) - 1
