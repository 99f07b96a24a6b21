"""The step from a level's data to entities."""

import copy
from collections.abc import Iterable, Mapping

from .._entities.treatment import needs_copy
from .._errors import CellTaken, FileError, InvalidType, InvalidValue
from .._world import World, internals_of
from ._formats import Level
from ._legend import character_legend, check_mapping
from ._named_components import classes_by_name
from ._plan import SOKOBAN_LEGEND, Batch, plan_drawing, plan_lines
from ._sokoban.reader import SokobanLevel
from ._text.level import TextLevel, find_stray
from ._tiled.data import TiledMap
from ._tiled.plan import plan_tiled


def spawn_level(
    world: World,
    level: Level,
    *,
    legend: Mapping[str, object] | None = None,
    solid: Iterable[str] = (),
    components: Iterable[type] = (),
) -> dict[str, list[int]]:
    """Create a level's entities, and return them by legend key. A failure changes nothing.

    `legend` replaces entries of a text level's own legend, or of the Sokoban one for "#", "$",
    "@" and ".". For a Tiled map its keys are names of objects, classes or layers, and an entry may
    be a function that gives a `TiledObject` its components. Each entity gets its own copy of a
    mutable component.

    `solid` names the layers of a Tiled map that become walls and line colliders, which are
    returned under those names. A text level's lines are returned under "lines". `components` are
    the classes that a TOML level may name besides the built-in ones.

    It raises `CellTaken` if one of the world's bodies is in the way. If two of the level's own
    overlap, or it names an unknown class, raises `FileError`, or `InvalidValue` without a file.
    """
    if not isinstance(world, World):
        raise InvalidType(f"world must be a World, not a {type(world).__name__}")
    legend = {} if legend is None else legend
    check_mapping(legend)
    if not isinstance(solid, Iterable):
        raise InvalidType(f"solid must be a list of layers' names, not {solid!r}")
    layers = [solid] if isinstance(solid, str) else list(solid)
    classes, path = classes_by_name(components), getattr(level, "path", None)
    batches = [batch.with_classes(classes, path) for batch in _plan(level, legend, layers)]
    spawned: dict[str, list[int]] = {}
    for batch, entities in zip(batches, _spawn_all(world, batches, path), strict=True):
        for key in batch.keys:
            spawned.setdefault(key, []).extend(entities)
    return spawned


def _plan(level: Level, legend: Mapping[str, object], solid: list[str]) -> list[Batch]:
    # Empty batches, so that the caller finds a key even if the level has none of its kind.
    if isinstance(level, TiledMap):
        return [*plan_tiled(level, legend, solid), Batch((*legend, *solid), (), [])]
    if not isinstance(level, SokobanLevel | TextLevel):
        raise InvalidType(
            f"level must be one level, such as read_levels(path).levels[0], "
            f"not a {type(level).__name__}"
        )
    if solid:
        raise InvalidValue("solid names layers, which only a Tiled map has")
    if isinstance(level, SokobanLevel):
        return list(plan_drawing(level.rows, character_legend({**SOKOBAN_LEGEND, **legend})))
    entries = character_legend({**level.legend, **legend})
    if stray := find_stray(level.rows, entries):
        cause = f"in {level.title!r}, {stray[1]}" if level.title else stray[1]
        raise InvalidValue(cause) if level.path is None else FileError(level.path, cause)
    return [*plan_drawing(level.rows, entries), *plan_lines(level), Batch(("lines",), (), [])]


def _spawn_all(world: World, batches: list[Batch], path: str | None) -> list[list[int]]:
    """Undone by hand: a snapshot would cost the whole world, and replace users' objects."""
    state = internals_of(world).state
    state.entities.sync()
    first_id = state.next_id
    made: list[list[int]] = []
    try:
        for batch in batches:
            made.append(_spawn(world, batch))
    except BaseException as error:
        state.entities.despawn_since(first_id)
        if isinstance(error, CellTaken) and error.by >= first_id:
            raise _overlap(error, batches, made, path) from None
        raise
    return made


def _spawn(world: World, batch: Batch) -> list[int]:
    if batch.cells is not None:
        return world.spawn_many(batch.cells, *batch.components) if batch.cells else []
    return [world.spawn(*(copy.deepcopy(c) if needs_copy(c) else c for c in batch.components))]


def _overlap(
    taken: CellTaken, batches: list[Batch], made: list[list[int]], path: str | None
) -> InvalidValue:
    """The entity that was in the way is gone again, so name both by their keys."""
    late = batches[len(made)]
    early = next((batches[i] for i, entities in enumerate(made) if taken.by in entities), late)
    cause = f"the bodies of {early.keys[0]!r} and {late.keys[0]!r} both fill cell {taken.cell}"
    return InvalidValue(cause) if path is None else FileError(path, cause)
