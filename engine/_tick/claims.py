"""Which bodies have had their one move of the tick."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...components import Body, Direction, Position
from ...components._grid import checked_direction
from .._entities.entities import Entities, cells_of
from .._errors import InvalidValue, NotFound, StateError
from .._kernels.bodies import HELD, step_claimed
from .._kernels.layout import MAX_CELL, Array
from .._storage.links import NUMBER_OF

_MOVES_TO_UNSORT_A_ROW = 128


class Claims:
    """The bodies that have moved or been held in this tick. Each is as good as a wall to the rest.

    Test it with `entity in claims`. A mover of your own calls `move`, and the report, the ray
    index and undo all follow.
    """

    __slots__ = ("_entities", "_ids", "_passes", "_serial")

    def __init__(self, entities: Entities, serial: int) -> None:
        self._entities: Entities | None = entities  # None once the tick is over
        self._serial = serial
        self._passes: list[tuple[str, Array]] = []  # of entity * 4 + direction
        self._ids: set[int] | None = None

    def hold(self, entity: int) -> None:
        """Keep a body where it is for the rest of this tick."""
        entities = self._open()
        if (row := self._row(entities, entity)) and entity not in self:
            entities.store.rows["claim"][row] = self._serial * 8 + HELD
            self._all().add(int(entity))

    def move(self, bodies: Iterable[int], direction: Direction) -> None:
        """Move these bodies one cell together and claim them, or raise and move none.

        It refuses static or claimed bodies, and cells that others fill. Lines, welds and
        resistance are the caller's to weigh.
        """
        entities, way = self._open(), NUMBER_OF[checked_direction("direction", direction)]
        row_of = {entity: self._row(entities, entity) for entity in bodies}
        for entity in row_of:
            if entities.parts[entity][Body].static or entity in self:
                why = "already claimed in this tick" if entity in self else "static"
                raise InvalidValue(f"entity {entity} cannot move: it is {why}")
            for x, y in cells_of(entities.parts[entity]):
                x, y = x + direction[0], y + direction[1]
                by = entities.store.body_at(x, y)
                if (by and by not in row_of) or max(abs(x), abs(y)) > MAX_CELL:
                    raise entities.store.refusal((x, y))
        rows = np.array(list(row_of.values()), np.uint32)
        entities.store.rows["claim"][rows] = self._serial * 8 + way
        if len(rows):
            self._commit(direction.name.lower(), rows, len(rows))

    def _commit(self, name: str, rows: Array, count: int) -> None:
        """Move the first `count` rows as their claims say."""
        store = self._open().store
        moves = np.empty(count, np.int64)
        store.with_room(
            lambda done: step_claimed(store.bodies, store.logs, rows, moves, done), count
        )
        store.disorder += count / _MOVES_TO_UNSORT_A_ROW
        self._passes.append((name, moves))
        if self._ids is not None:
            self._ids.update((moves >> 2).tolist())

    def _moves(self) -> Array:
        return np.sort(np.concatenate([np.zeros(0, np.int64), *(m for _, m in self._passes)]))

    def _all(self) -> set[int]:
        if self._ids is None:
            self._ids = set((self._moves() >> 2).tolist())
        return self._ids

    def _open(self) -> Entities:
        if self._entities is None:
            raise StateError("this tick is over: only a system can claim bodies, during its step")
        return self._entities

    @staticmethod
    def _row(entities: Entities, entity: int) -> int:
        parts = entities.of(entity)
        if Body not in parts or Position not in parts:
            raise NotFound(f"entity {entity} is not a body: it needs a Position and a Body")
        return entities.store.row_of[entity]

    def __contains__(self, entity: object) -> bool:
        return entity in self._all()

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(self._all()))

    def __len__(self) -> int:
        return len(self._all())

    def __repr__(self) -> str:
        return f"<Claims on {len(self)} bodies>"
