"""The entities that a level calls for, worked out before any world is touched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from ...components import Body, Shape
from ...components._checks import Cell
from ._legend import Piece
from ._named_components import resolved
from ._text.level import TextLevel

SOKOBAN_LEGEND: dict[str, object] = {
    "#": Piece(Body(static=True), join="all"),
    ".": Piece(),
    "$": Piece(Body(resistance=1)),
    "@": Piece(Body()),
    "*": "$.",
    "+": "@.",
}


@dataclass(frozen=True, slots=True)
class Batch:
    """A batch is alike entities: one in each of `cells`, or a single one with no position.

    The caller finds them under each of `keys`.
    """

    keys: tuple[str, ...]
    components: tuple[object, ...]
    cells: Sequence[Cell] | None = None

    def with_classes(self, classes: Mapping[str, type], path: str | None) -> "Batch":
        """Return the batch with an instance in place of each `UserComponent`."""
        components = tuple(resolved(each, classes, path) for each in self.components)
        return replace(self, components=components)


def plan_drawing(rows: Sequence[str], legend: Mapping[str, Piece | str]) -> Iterator[Batch]:
    """Yield the batches of a drawn map, in the order of its legend."""
    pieces = {key: entry for key, entry in legend.items() if isinstance(entry, Piece)}
    cells: dict[str, list[Cell]] = {key: [] for key in pieces}
    lists = {
        key: [cells[part] for part in (entry if isinstance(entry, str) else key)]
        for key, entry in legend.items()
    }
    for y, row in enumerate(rows):
        for x, character in enumerate(row):
            for found in lists.get(character, ()):
                found.append((x, y))
    for key, piece in pieces.items():
        yield from plan_piece(key, piece, cells[key])


def plan_lines(level: TextLevel) -> Iterator[Batch]:
    """Yield a batch for each of a text level's lines."""
    return (Batch(("lines",), components) for components in level.lines)


def plan_piece(key: str, piece: Piece, cells: Sequence[Cell]) -> Iterator[Batch]:
    """Yield the batches of one entry of a legend.

    `cells` go row by row. A piece without cells gives an empty batch, so it is still checked.
    """
    if piece.join == "none" or not cells:
        yield Batch((key,), piece.components, cells)
    else:
        for group in [cells] if piece.join == "all" else _touching(cells):
            yield one_entity((key,), piece.components, group)


def one_entity(
    keys: tuple[str, ...], components: tuple[object, ...], cells: Sequence[Cell]
) -> Batch:
    """Return an entity that covers the cells, placed on the leftmost of their top row."""
    left, top = min(cells, key=itemgetter(1, 0))
    if len(cells) > 1:
        components = (*components, Shape((x - left, y - top) for x, y in cells))
    return Batch(keys, components, [(left, top)])


def _touching(cells: Sequence[Cell]) -> Iterator[list[Cell]]:
    remaining = set(cells)
    for first in cells:
        if first not in remaining:
            continue
        remaining.remove(first)
        group = [first]
        for x, y in group:  # grows as it is read
            for neighbour in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if neighbour in remaining:
                    remaining.remove(neighbour)
                    group.append(neighbour)
        yield group
