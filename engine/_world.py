"""`World`: the one front to the engine. Each of its methods is another module's work."""

import copy
import math
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, Self, TypeVar, overload

import esper
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..components import ALL, Columns, Direction, Link, Position
from ..components import _checks as check
from ..components._checks import MAX_AMOUNT, Cell
from ..components._checks import cell as checked_cell
from ..components._errors import counted
from ..components._grid import checked_direction
from ._arrays import Points
from ._entities import bulk, many
from ._entities.kept_query import KeptIds, KeptQuery
from ._entities.parts import as_id, cells_of
from ._entities.pending import as_batch, each_push
from ._entities.queries import check_types
from ._entities.state import State
from ._entities.treatment import StateOwner
from ._errors import InvalidType, NotFound, StateError
from ._kernels.layout import BODY
from ._space import rays
from ._space.compass import Diagonal
from ._space.rays import Hit, Hits
from ._state import snapshots
from ._state.attributes import copy_attributes, what_can_be_pickled
from ._state.freezer import Pages
from ._state.hashing import hash_state
from ._state.snapshots import Snapshot
from ._storage.built_ins import STEPS, name_order
from ._tick import moves
from ._tick.moves import Move
from ._tick.report import Report
from ._tick.schedule import Push, PushArrays
from ._tick.systems import Systems
from ._tick.tick import Ticker
from ._tick.workbench import Workbench

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
_World = TypeVar("_World", bound="World")
_Without = Iterable[type] | type


class Internals:
    """These are a world's state and the objects that work on it, for the layers above."""

    __slots__ = ("pages", "state", "ticker", "workbench")

    def __init__(self) -> None:
        self.state = State()
        self.pages = Pages(self.state.entities)
        self.ticker = Ticker(self.state)
        self.workbench = Workbench(self.state, self.ticker)


class World(StateOwner):
    """`World` is entities on an unbounded grid, and the systems that step them.

    A world has an esper context of its own, or adopts the one named by `context`. Inside `with
    world:` and during a step, plain esper calls see it. A call that raises changes nothing.
    """

    def __init__(
        self, systems: Iterable[esper.Processor] = (), *, context: str | None = None
    ) -> None:
        self.systems: Systems = Systems(systems)
        """The systems of a tick, in order."""
        # A game's subclass shares this namespace, so a world has as few private names as it can.
        self._internals = Internals()
        self._entities = self._internals.state.entities
        if context is not None:
            if not isinstance(context, str):
                raise InvalidType(f"context must be the name of an esper world, not {context!r}")
            self._entities.adopt(context)

    @property
    def resources(self) -> dict[Any, Any]:
        """Game state that belongs to no entity, such as a score. Snapshots and saves cover it."""
        return self._internals.state.resources

    @resources.setter
    def resources(self, resources: dict[Any, Any]) -> None:
        self._internals.state.resources = resources

    # Entities

    def spawn(self, *components: object) -> int:
        """Create an entity and return its id. A body on a taken cell raises `CellTaken`."""
        return self._entities.spawn(components)

    def spawn_many(
        self, cells: ArrayLike | Iterable[Iterable[int]], *components: object
    ) -> list[int]:
        """Create an entity at each cell: all of them, or none.

        Each gets every component given, or its own copy of one that is mutable. A list or
        `Columns` in place of a component gives each entity its own value.
        """
        return bulk.spawn_many(self._entities, cells, components)

    def despawn(self, entity: int) -> None:
        """Delete an entity at once. Each `Link` to it goes too."""
        self._entities.despawn(entity)

    def add(self, entity: int, *components: object) -> None:
        """Add components, replacing any of the same types. A new `Position` teleports."""
        self._entities.add(entity, components)

    def remove(self, entity: int, type: type[A]) -> A:
        """Take a component off an entity, and return it."""
        component = self.get(entity, type)
        self._entities.remove(entity, type)
        return component

    @overload
    def get(self, entity: int | None, type: type[A]) -> A: ...
    @overload
    def get(self, entity: int | None, type: type[A], default: B) -> A | B: ...
    def get(self, entity: int | None, type: type[A], default: Any = ...) -> Any:
        """Return an entity's component of this type.

        If the entity is None, is gone or has none, it returns `default` or else raises `NotFound`.
        """
        entities = self._entities
        if not entities.unsynced:  # the usual case spares the calls
            try:
                if (found := entities.arrays.tables.get(entity, type)) is not None:  # type: ignore[arg-type]
                    return found
            except (TypeError, OverflowError):
                pass
        return entities.get(entity, type, default)

    def has(self, entity: int, type: type) -> bool:
        """Tell whether an entity has a component of this type. Use `in` to ask if it exists."""
        entities = self._entities
        return entities.arrays.tables.has(entities.checked(entity), type)

    def components(self, entity: int) -> list[Any]:
        """Return all of an entity's components, in order of their types' names."""
        parts = self._entities.of(entity)
        return [parts[kind] for kind in sorted(parts, key=name_order)]

    def __contains__(self, entity: object) -> bool:
        return (entity if type(entity) is int else as_id(entity)) in self._entities.tables

    # Finding

    @overload
    def query(self, a: type[A], /, *, without: _Without = ()) -> list[tuple[int, tuple[A]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], /, *, without: _Without = ()
    ) -> list[tuple[int, tuple[A, B]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], /, *, without: _Without = ()
    ) -> list[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query(
        self, a: type[A], b: type[B], c: type[C], d: type[D], /, *, without: _Without = ()
    ) -> list[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(self, *types: type, without: _Without = ()) -> list[tuple[int, tuple[Any, ...]]]: ...
    def query(self, *types: type, without: _Without = ()) -> list[Any]:
        """Return `(entity, components)` for each entity with all these types and none `without`.

        The list is in id order, and is yours: the world may change while you go through it.
        """
        if (entities := self._entities).unsynced:
            entities.sync()
        return entities.queries.answer(KeptQuery, types, without)  # type: ignore[no-any-return]

    def linked(self, kind: type[Link], target: int) -> list[int]:
        """Return the entities whose link of this type names the target, in id order."""
        return self._entities.linked(kind, target)

    def first(self, *types: type) -> int | None:
        """Return the lowest id that has all these types, or None."""
        if (entities := self._entities).unsynced:
            entities.sync()
        return entities.queries.first(types)

    def at(self, cell: Iterable[int], *types: type) -> list[int]:
        """Return the entities that cover a cell and have all these types, in id order."""
        x, y = (cell.x, cell.y) if type(cell) is Position else checked_cell("cell", cell)
        store = self._entities.store
        if not types:
            return store.at(x, y)
        check_types(types)
        return [entity for entity in store.at(x, y) if store.tables.matches(entity, types, ())]

    def body_at(self, cell: Iterable[int]) -> int | None:
        """Return the body that fills a cell, or None."""
        x, y = (cell.x, cell.y) if type(cell) is Position else checked_cell("cell", cell)
        if (entities := self._entities).unsynced:
            entities.sync()
        return entities.arrays.occupancy.body_at(x, y) or None

    def cells(self, entity: int) -> list[Cell]:
        """Return the cells that an entity covers, sorted. Without a position it covers none."""
        return cells_of(self._entities.of(entity))

    # Arrays

    def ids(self, *types: type, without: _Without = ()) -> NDArray[np.int64]:
        """Return the ids that `query` would give, as a new sorted array."""
        if (entities := self._entities).unsynced:
            entities.sync()
        return entities.queries.answer(KeptIds, types, without)  # type: ignore[no-any-return]

    def positions(self, entities: ArrayLike | Iterable[int]) -> NDArray[np.int64]:
        """Return these entities' cells, as a new (n, 2) array. Each must have a `Position`."""
        return many.cells_of_many(self._entities, "entities", many.id_array("entities", entities))

    def get_many(self, entities: ArrayLike | Iterable[int], kind: type[A]) -> Columns[A]:
        """Return these entities' values of a packed type. They are copies, for `add_many`.

        Whole numbers come as int64 and others as float64, whatever the field's own type.
        """
        return bulk.get_many(self._entities, entities, kind)

    def add_many(self, entities: ArrayLike | Iterable[int], *components: object) -> None:
        """Do `add` for each entity: for all of them, or none. Components are as in `spawn_many`."""
        bulk.add_many(self._entities, entities, components)

    def has_many(self, entities: ArrayLike | Iterable[int], kind: type) -> NDArray[np.bool_]:
        """Do `has` for each entity."""
        return bulk.has_many(self._entities, entities, kind)

    def remove_many(self, entities: ArrayLike | Iterable[int], kind: type) -> None:
        """Do `remove` for each entity: for all of them, or none."""
        bulk.remove_many(self._entities, entities, kind)

    def despawn_many(self, entities: ArrayLike | Iterable[int]) -> None:
        """Do `despawn` for each entity: for all of them, or none."""
        bulk.despawn_many(self._entities, entities)

    def body_at_many(self, cells: ArrayLike | Iterable[Iterable[int]]) -> NDArray[np.int64]:
        """Return the body that fills each of (n, 2) cells, or -1."""
        return many.bodies_at(self._entities, cells)

    def push_many(
        self,
        entities: ArrayLike | Iterable[int],
        directions: Direction | ArrayLike,
        strength: ArrayLike = 1,
    ) -> None:
        """Do `push` for each of n bodies: for all of them, or none.

        `directions` is one `Direction`, or (n, 2) unit steps in which (0, 0) is no push. `strength`
        is one number, or n.
        """
        if len(batch := many.batch_of_pushes(self._entities, entities, directions, strength)):
            self._internals.state.pushes.append(batch)

    def place(
        self,
        entities: ArrayLike | Iterable[int],
        cells: ArrayLike | Iterable[Iterable[int]],
        *,
        turns: int = 0,
    ) -> None:
        """Teleport n entities to (n, 2) cells at once, or raise `CellTaken` and move none.

        Cells that they leave count as free, so they can swap. It ignores lines and welds. `turns`
        turns each of them clockwise by quarters: each component that has a method `turned(turns)`
        is replaced by what that returns.
        """
        moves.place(self._entities, self._internals.ticker, entities, cells, turns)

    def move(
        self, entity: int, step: Iterable[int], *, strength: int = 1, diagonal: Diagonal = "cut"
    ) -> Move:
        """Try one step at once, in any of eight directions. The result is true if it was made.

        Along an axis, a body pushes what is ahead if `strength` exceeds the total resistance of
        that. A diagonal step pushes nothing, and passes corners as the rule `diagonal` allows.
        An entity that is no body passes over movable ones. In a tick, this is that tick's move.
        """
        return moves.move(self._entities, self._internals.ticker, entity, step, strength, diagonal)

    # Time

    @property
    def tick(self) -> int:
        """How many steps have been completed."""
        return self._internals.state.tick

    @property
    def report(self) -> Report:
        """The report of the running tick, or else of the last. `restore` leaves it empty."""
        return self._internals.ticker.report

    def push(self, entity: int, direction: Direction, strength: int = 1) -> None:
        """Push a body in the next tick only, or in this one if its scheduler has yet to run."""
        entities = self._entities
        store = entities.arrays
        # The usual arguments spare the calls.
        if entities.unsynced or type(entity) is not int:
            entity = entities.checked(entity)
        if not store.bundles.traits_of[store.rows.places.get(entity)] & BODY:
            entities.checked(entity)
            raise NotFound(f"entity {entity} cannot be pushed: it needs a Position and a Body")
        if not (type(strength) is int and 0 <= strength <= MAX_AMOUNT):
            strength = check.amount("strength", strength)
        if type(direction) is not Direction:
            checked_direction("direction", direction)
        self._internals.state.pushes.append((entity, direction, strength))

    def emit(self, event: object) -> None:
        """Announce any value, such as a hit, to `report.events`, the loop and `play_moves`.

        Events are never part of the state.
        """
        self._internals.ticker.emit(event)

    def take_pushes(self) -> list[Push]:
        """Hand over the pending pushes and forget them. This is for a scheduler of your own."""
        state = self._internals.state
        taken = [Push(*push) for push in each_push(state.pushes)]
        state.pushes = []
        return taken

    def take_push_arrays(self) -> PushArrays:
        """Do `take_pushes`, and give the pushes as arrays for `Schedule.from_arrays`."""
        state = self._internals.state
        entities, ways, strengths = as_batch(state.pushes).T.copy()
        state.pushes = []
        return PushArrays(entities, STEPS.take(ways, axis=0), strengths, np.zeros(len(ways), bool))

    def step(self, *args: Any) -> Report:
        """Run each system once. Plain esper processors get `args`.

        If a system raises, what the earlier ones did stays done, and `tick` does not advance.
        """
        return self._internals.ticker.run(self.systems, self, args)

    # Rays

    def raycast(
        self,
        origin: Iterable[float],
        direction: Iterable[float],
        max_distance: float = math.inf,
        *,
        ignore: Iterable[int] = (),
        mask: int = ALL,
    ) -> Hit | None:
        """Return the first line or body that a ray touches within `max_distance` cells, or None.

        A `Position` as the origin is the point `(x, y)`, the top-left corner of its cell. The
        functions of `sight` take it as the centre.
        """
        only = rays.ray_filter(ignore, mask)
        return rays.cast(self._entities.store, origin, direction, max_distance, only)

    def raycast_many(
        self,
        origins: Points,
        directions: Points,
        max_distance: ArrayLike = math.inf,
        *,
        ignore: Iterable[int] = (),
        mask: int = ALL,
        threads: int | None = None,
    ) -> Hits:
        """Do `raycast` for each row of two (n, 2) arrays.

        A large batch uses every core by default.
        """
        only = rays.ray_filter(ignore, mask)
        return rays.cast_batch(
            self._entities.store, origins, directions, max_distance, only, threads
        )

    # State

    def snapshot(self) -> Snapshot:
        """Return the whole state, frozen.

        It shares what has not changed with the snapshot before.
        """
        return snapshots.take(self._internals.state, self._internals.pages)

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot, from this world or another. Ids are kept.

        It also mends a world that raises `StateError` because Ctrl-C cut a change short.
        """
        contents, internals = snapshots.contents_of(snapshot), self._internals
        if internals.ticker.running:
            raise StateError("a system cannot restore the world in mid-tick: do it after the step")
        snapshots.restore(internals.state, internals.pages, contents, internals.ticker.forget)

    def fork(self) -> Self:
        """Return an independent world in the same state, with the same system objects.

        It is of the same class, whose `__init__` does not run again. Attributes that you have added
        are copied, or else shared if they cannot be.
        """
        return self._copy_with(list(self.systems), {id(system): system for system in self.systems})

    def _copy_with(self, systems: list[esper.Processor], memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = _rebuilt(systems, self.snapshot(), type(self))
        memo[id(self.systems)] = other.systems
        states = self._internals.state, internals_of(other).state
        copy_attributes(self, other, states, self._internals.pages.books, memo)
        return other

    def state_hash(self, *, tick: bool = True) -> str:
        """Return a digest of the state that is the same in every process.

        Solvers pass `tick=False`.
        """
        state, pages = self._internals.state, self._internals.pages
        return hash_state(state, pages) if tick else hash_state(state, pages, tick=None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._copy_with([copy.deepcopy(system, memo) for system in self.systems], memo)

    def __reduce__(self) -> tuple[Any, ...]:
        kind, attributes = what_can_be_pickled(self)
        return _rebuilt, (list(self.systems), self.snapshot(), kind), (None, attributes)

    # Plain esper

    def __enter__(self) -> Self:
        context = self._entities.context
        depth = len(context.entered)
        try:
            context.enter()
        except BaseException:
            context.unwind(depth)
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        context = self._entities.context
        depth = len(context.entered) - 1
        try:
            context.leave()
        except BaseException:
            context.unwind(depth)
            raise

    def __repr__(self) -> str:
        entities = counted(self._entities.arrays.tables.count, "entity", "entities")
        return f"<World of {entities} at tick {self.tick}, running {self.systems.names}>"


def internals_of(world: World) -> Internals:
    """Return what lies behind a world's public calls."""
    return world._internals


workbench_of: Callable[[World], Workbench] = attrgetter("_internals.workbench")
"""Return a world's workbench. Each built-in system asks in each tick, so this takes no frame."""


def _rebuilt(systems: list[esper.Processor], snapshot: Snapshot, kind: type[_World]) -> _World:
    world = object.__new__(kind)
    World.__init__(world, systems)
    World.restore(world, snapshot)
    return world
