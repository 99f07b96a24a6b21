"""A level as it is being painted."""

from dataclasses import dataclass, replace

from ...components import Direction
from ...engine.levels import TextLevel

_LARGEST_SIDE = 1024  # cells


@dataclass(frozen=True)
class Draft:
    """A draft is a map, whose rows are all as long, and a solution.

    All else comes from the level of the file that has the index `source`. A level that has been
    added is at first a copy of its source, and has a title of its own.
    """

    source: int
    rows: tuple[str, ...]
    solution: str
    new_title: str | None = None

    @classmethod
    def of(cls, level: TextLevel, index: int) -> "Draft":
        """Return the draft of a level as its file has it."""
        return cls(index, tuple(row.ljust(level.width) for row in level.rows), level.solution)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return len(self.rows[0]), len(self.rows)

    @property
    def corner(self) -> tuple[int, int]:
        """The cell that is (0, 0) of the level, since a file keeps no margin of spaces."""
        drawn = [
            (len(row) - len(row.lstrip()), y) for y, row in enumerate(self.rows) if row.strip()
        ]
        return (min(drawn)[0], drawn[0][1]) if drawn else (0, 0)

    @property
    def map_rows(self) -> list[str]:
        """The rows as a file holds them."""
        left, top = self.corner
        return "\n".join(row[left:].rstrip() for row in self.rows[top:]).rstrip().split("\n")

    def painted(self, x: int, y: int, character: str) -> "Draft":
        """Return the draft with one cell changed. A cell beyond the map changes nothing."""
        width, height = self.size
        if not (0 <= x < width and 0 <= y < height):
            return self
        row = self.rows[y][:x] + character + self.rows[y][x + 1 :]
        return replace(self, rows=(*self.rows[:y], row, *self.rows[y + 1 :]))

    def with_edge_moved(self, way: Direction, is_first_edge: bool, blank: str) -> "Draft":
        """Return the draft with its right or bottom edge moved, or else its left or top one."""
        lines = list(self.rows) if way.dy else list(map("".join, zip(*self.rows, strict=True)))
        grows = (way.dx + way.dy < 0) == is_first_edge
        if grows and len(lines) < _LARGEST_SIDE:
            lines.insert(0 if is_first_edge else len(lines), blank * len(lines[0]))
        elif not grows and len(lines) > 1:
            del lines[0 if is_first_edge else -1]
        return replace(
            self, rows=tuple(lines if way.dy else map("".join, zip(*lines, strict=True)))
        )

    def differs_from(self, other: "Draft") -> bool:
        """Tell whether a file would differ for the two."""
        return (self.map_rows, self.solution) != (other.map_rows, other.solution)
