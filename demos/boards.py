"""Many Sokoban boards side by side in one world, stepped and read through the array calls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..components import Body, Direction
from ..engine import InvalidType, InvalidValue, World
from ..engine.levels import SokobanLevel
from ..systems import physics

Wholes = NDArray[np.int64]

WALLS, GOALS, BOXES, PLAYER = range(4)
_CHARACTERS = "#", ".*+", "$*", "@+"  # of each plane
_BODIES = {PLAYER: Body(), BOXES: Body(resistance=1), WALLS: Body(static=True)}
_STEPS = np.array(list(Direction))
_GAP = 4  # a box that stands in for a wall can be pushed off its board, and must meet nothing


class Boards:
    """Each of `count` boards can show any of the levels.

    A board owns as many walls and boxes as any level needs, and `lay` puts them in place. Those
    that its level does not use wait in rows below it. Goals block nothing, so they are no entities.
    """

    def __init__(self, levels: Sequence[SokobanLevel], count: int | None = None) -> None:
        if not (isinstance(levels, Sequence) and all(isinstance(x, SokobanLevel) for x in levels)):
            raise InvalidType("levels must be Sokoban levels, such as read_sokoban(path).levels")
        count = len(levels) if count is None else count
        if not levels or count < 1:
            raise InvalidValue(f"it needs a level and a board, but got {len(levels)} and {count}")
        width, height = max(x.width for x in levels), max(x.height for x in levels)
        self._starts = np.array([_planes_of(level, width, height) for level in levels])
        self._sizes = np.array([(level.width, level.height) for level in levels])
        stock = {plane: int(self._starts[:, plane].sum(axis=(1, 2)).max()) for plane in _BODIES}
        self._layouts = np.array([_layout(planes, stock) for planes in self._starts])
        self._movable = stock[PLAYER] + stock[BOXES]
        self._origins = np.arange(count)[:, None, None] * np.array([width + _GAP, 0])

        self.world = World(physics())
        bodies = [_BODIES[plane] for plane, size in stock.items() for _ in range(size)]
        cells = self._origins + self._layouts[0]
        columns = [self.world.spawn_many(cells[:, k], body) for k, body in enumerate(bodies)]
        self._pieces = np.array(columns).T  # for each board: its player, its boxes and its walls
        self.levels: Wholes = np.zeros(count, np.int64)
        """The index of the level that each board shows."""
        self._ground = self._starts[self.levels]
        self.lay(np.arange(count), self.levels)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(writable(state))

    def lay(self, boards: Wholes, levels: Wholes) -> None:
        """Start these levels on these boards."""
        cells = self._origins[boards] + self._layouts[levels]
        self.world.place(self._pieces[boards].ravel(), cells.reshape(-1, 2))
        self.levels[boards] = levels
        self._ground[boards, :BOXES] = self._starts[levels, :BOXES]
        self._ground[boards, BOXES:] = 0

    def move(self, ways: Wholes) -> None:
        """Run a tick in which each player tries its way: 0 to 3 for up, down, left and right."""
        self.world.push_many(self._pieces[:, 0], _STEPS.take(ways, axis=0), strength=2)
        self.world.step()

    def look(self) -> tuple[NDArray[np.uint8], Wholes, NDArray[np.bool_]]:
        """Return new planes, how many boxes each board has off goals, and whether all are on it.

        The planes have the shape (boards, 4, height, width), and hold 0 or 1.
        """
        count, depth, height, width = self._ground.shape
        cells = self.world.positions(self._pieces[:, : self._movable].ravel())
        x, y = (cells.reshape(count, -1, 2) - self._origins).transpose(2, 0, 1)
        widths, heights = self._sizes[self.levels].T[:, :, None]
        in_play = y <= height
        shown = (x >= 0) & (x < widths) & (y >= 0) & (y < heights)
        planes = self._ground.copy()
        flat, area = planes.reshape(-1), height * width
        at = (np.arange(count)[:, None] * depth * area + y * width + x) * shown
        flat[(at[:, 0] + PLAYER * area)[shown[:, 0]]] = 1
        flat[(at[:, 1:] + BOXES * area)[shown[:, 1:]]] = 1
        home = shown & (flat[at + GOALS * area] == 1)
        return planes, (in_play & ~home)[:, 1:].sum(axis=1), (in_play == shown).all(axis=1)


def writable(attributes: dict[str, Any]) -> dict[str, Any]:
    """Return unpickled attributes with copies of their arrays, which Ray hands back read-only."""
    return {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in attributes.items()}


def _planes_of(level: SokobanLevel, width: int, height: int) -> NDArray[np.uint8]:
    rows = [*level.rows, *[""] * (height - level.height)]
    board = np.array([list(row.ljust(width)) for row in rows])
    return np.array([np.isin(board, list(each)) for each in _CHARACTERS], np.uint8)


def _layout(planes: NDArray[np.uint8], stock: dict[int, int]) -> Wholes:
    """Return the cell of each of a board's pieces: in the level, or else in the rows below."""
    _, height, width = planes.shape
    below, across = np.divmod(np.arange(sum(stock.values())), width)
    cells = np.column_stack([across, height + _GAP + below])
    first = 0
    for plane, size in stock.items():
        used = np.argwhere(planes[plane].T)
        cells[first : first + len(used)] = used
        first += size
    return cells
