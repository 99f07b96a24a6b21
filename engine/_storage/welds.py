"""The welds between rows, as a doubly linked list of weld ends for each row."""

from collections.abc import Iterator

from .._kernels.bodies import note_welding
from .bundles import Bundles
from .growing import grown


class Welds:
    """`Welds` keeps the welds whose two entities both have rows. A weld's ends lie side by side."""

    def __init__(self, bundles: Bundles) -> None:
        self._bundles = bundles
        self._first_end: dict[tuple[int, type], int] = {}
        self._free: list[int] = []

    def __len__(self) -> int:
        return len(self._first_end)

    def join(self, owner: tuple[int, type], a: int, b: int) -> None:
        """Weld two rows, on behalf of an entity's component."""
        bundles = self._bundles
        first = self._free.pop() if self._free else 2 * len(self) + 2  # ends 0 and 1 are blank
        self._first_end[owner] = first
        if first + 2 > len(bundles.weld_ends):
            bundles.replace(weld_ends=grown(bundles.weld_ends, first + 2))
        ends, heads = bundles.weld_ends, bundles.rows["weld"]
        for end, row, other in ((first, a, b), (first + 1, b, a)):
            ends[end] = other, heads[row], 0
            ends["previous"][heads[row]] = end
            heads[row] = end
            note_welding(bundles.bodies, bundles.logs, row)

    def part(self, owner: tuple[int, type]) -> None:
        """Break the weld that this component made, if it made one."""
        if not (first := self._first_end.pop(owner, 0)):
            return
        self._free.append(first)
        bundles, ends = self._bundles, self._bundles.weld_ends
        for end, far_end in ((first, first + 1), (first + 1, first)):
            _, following, previous = ends.item(end)
            row = ends["other"].item(far_end)
            ends["previous"][following] = previous
            if previous:
                ends["next"][previous] = following
            else:
                bundles.rows["weld"][row] = following
            note_welding(bundles.bodies, bundles.logs, row)

    def partners(self, row: int) -> Iterator[int]:
        """Yield the row at the other end of each weld on this one."""
        end = self._bundles.rows["weld"].item(row)
        while end:
            other, end, _ = self._bundles.weld_ends.item(end)
            yield other
