"""Ids come in pages of 256. A mask is an int with a bit for each of some ids of one page."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from .._kernels.layout import PAGE_BITS, Array

PAGE_SIZE = 1 << PAGE_BITS
WITHIN_PAGE = PAGE_SIZE - 1
BITS = tuple(1 << offset for offset in range(PAGE_SIZE))
MASK_BYTES = PAGE_SIZE // 8
NO_IDS: Array = np.zeros(0, np.int64)


@lru_cache(maxsize=1024)
def offsets_in(mask: int) -> bytes:
    """Return the place of each bit that is set, from the lowest."""
    return _unpacked([mask]).nonzero()[0].astype(np.uint8).tobytes()


def ids_in(masks: dict[int, int]) -> Array:
    """Return the ids in a mask for each of some pages, which must be in order."""
    if not masks:
        return NO_IDS
    found = _unpacked(list(masks.values())).nonzero()[0]
    shifts = [(number - at) << PAGE_BITS for at, number in enumerate(masks)]
    if shifts[0] == shifts[-1]:  # no page between them is missing
        return found + np.int64(shifts[0])
    counts = [mask.bit_count() for mask in masks.values()]
    return found + np.array(shifts, np.int64).repeat(counts)


def _unpacked(masks: Sequence[int]) -> Array:
    data = b"".join([mask.to_bytes(MASK_BYTES, "little") for mask in masks])
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").view(bool)


class Spread:
    """`Spread` is some sorted and distinct ids, divided among their pages."""

    def __init__(self, ids: Array) -> None:
        self.ids = ids
        pages = ids >> PAGE_BITS
        later = (pages[1:] != pages[:-1]).nonzero()[0] + 1
        self.bounds: list[int] = [0, *later.tolist(), len(ids)] if len(ids) else [0]
        self.numbers: list[int] = pages[self.bounds[:-1]].tolist()

    def runs(self) -> Iterator[tuple[int, slice]]:
        """Yield each page's number, and where its ids are."""
        return zip(self.numbers, (slice(*ends) for ends in pairwise(self.bounds)), strict=True)

    def for_each_id(self, per_page: Sequence[int] | Array) -> Array:
        """Return the number that is given for each page once for each of its ids."""
        return np.asarray(per_page, np.intp).repeat(np.diff(self.bounds))

    @cached_property
    def offsets(self) -> Array:
        """Each id's place within its page."""
        return self.ids & WITHIN_PAGE

    @cached_property
    def masks(self) -> dict[int, int]:
        """The mask of the ids on each page."""
        bits = np.zeros(len(self.numbers) * PAGE_SIZE, bool)
        bits[self._bit_indexes] = True
        data = np.packbits(bits, bitorder="little").tobytes()
        return {
            number: int.from_bytes(data[at : at + MASK_BYTES], "little")
            for number, at in zip(self.numbers, range(0, len(data), MASK_BYTES), strict=True)
        }

    def are_in(self, masks: Sequence[int]) -> Array:
        """Tell for each id whether it is in the mask that is given for its page."""
        return _unpacked(masks).take(self._bit_indexes)

    @cached_property
    def _bit_indexes(self) -> Array:
        return self.for_each_id(np.arange(len(self.numbers)) * PAGE_SIZE) + self.offsets


def page_numbers(ids: Array) -> list[int]:
    """Return the pages of ids that are in any order. Some may be listed twice."""
    pages = ids >> PAGE_BITS
    if len(pages) > PAGE_SIZE and (span := int(np.ptp(pages))) < len(pages):
        first, seen = pages.min(), np.zeros(span + 1, bool)
        seen[pages - first] = True
        pages = seen.nonzero()[0] + first
    return pages.tolist()  # type: ignore[no-any-return]


def find_among(ids: Array, sought: Array) -> tuple[Array, Array]:
    """Return where each sought id is or would go among sorted ids, and whether it is there."""
    places = ids.searchsorted(sought)
    is_there = ids.take(places, mode="clip") == sought if len(ids) else np.zeros(len(sought), bool)
    return places, is_there


def keys_among(keys: Collection[int], ids: Array) -> list[int]:
    """Return those keys of a dict or a set that are among some ids, at the cost of the fewer."""
    if not keys:
        return []
    if 8 * len(keys) > len(ids):
        return list(filter(keys.__contains__, ids.tolist()))
    listed = np.fromiter(keys, np.int64, len(keys))
    return listed[np.isin(listed, ids)].tolist()  # type: ignore[no-any-return]
