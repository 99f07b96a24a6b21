"""Compile kernels ahead of play, by using each feature once on a tiny scene."""

from collections.abc import Callable, Iterable

from ..components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Ray,
    ReportCrossings,
    Sensor,
    Shape,
    Weld,
)
from ..components._movement import Rule
from ..engine import InvalidValue, World, geometry, paths, sight, spatial
from ..engine._kernels.jit import can_compile, compile_for
from ._physics import physics
from ._scheduler import ForceScheduler

_RIGHT = Direction.RIGHT


def _scene(rule: Rule = "alternate") -> World:
    """It uses all of the storage: bulk and single bodies, tiles, a crowded index, undo."""
    world = World(physics(rule))
    world.spawn_many([(0, 0)], Body(), Force(_RIGHT))
    world.despawn(world.spawn(Position(0, 0), Sensor()))
    world.despawn_many(world.spawn_many([(0, 0)] * 30, Sensor()))
    belt = world.spawn(Position(0, 0), ForceField(_RIGHT))
    world.spawn(Position(0, 1), Sensor())
    world.spawn(LineCollider([(9, y) for y in range(100)]))
    world.despawn(world.spawn(Weld(1, belt)))
    start = world.snapshot()
    world.at((0, 0))
    world.body_at_many(world.positions(world.ids(Body)))
    world.push_many([1], [(0, 1)])
    world.place([1, belt], [(0, 1), (0, 1)])
    world.step().blocked_arrays()
    world.restore(start)
    world.spawn(Position(5, 0), Body())
    world.restore(start)
    world.spawn_many([(x, 99) for x in range(0, 999, 16)], Body())  # the grid has to grow
    ForceScheduler().update(world)  # which opens a report
    world.report.claims.move([1], Direction.UP)
    world.restore(start)
    spatial.entities_in(world, (0, 0), (9, 9))
    return world


def _movement(rule: Rule) -> None:
    world = _scene(rule)
    world.spawn(Position(1, 0), Shape.rectangle(1, 2), Body(resistance=9))
    world.step().blocked_arrays()
    world.despawn_many(world.ids(ForceField))
    world.step()  # with a lone force


def _flow() -> None:
    _movement("flow")
    world = World(physics("flow"))
    world.spawn_many([(0, 0), (1, 1)], Body(), [Force(_RIGHT), Force(Direction.UP)])  # they merge
    world.step()


def _gravity() -> None:
    _movement("sum")
    world = World(physics(gravity=_RIGHT))
    world.spawn(Position(8, 0), Body())  # it sleeps on the line
    world.spawn(Position(0, 5), Body())  # it falls
    world.spawn(LineCollider([(9, 0), (9, 1)]))
    world.step()


def _rays() -> None:
    world = _scene()
    world.raycast((5, 5), _RIGHT)
    world.raycast_many([(5, 5)], [_RIGHT])


def _beams() -> None:
    world = _scene()
    world.spawn(Position(5, 5), Ray(_RIGHT), LineCollider([(0, 0), (1, 1)]), ReportCrossings())
    world.step()


def _sight() -> None:
    world = _scene()
    world.spawn(Position(4, 4), Body(static=True))
    sight.visibility(world, (5, 5), 9)
    sight.visible_cells(world, (5, 5), 9, symmetric=True)


def _paths() -> None:
    world = _scene()
    paths.distances(world, [(1, 1)], 3).at_many([(0, 0)])
    paths.find_path(world, 1, (1, 1), 3)
    paths.distances(World(), [(1, 1)], 3)  # with no lines in the way


def _geometry() -> None:
    geometry.intersect_segments((0, 0), (1, 1), (0, 1), (1, 0))
    geometry.intersect_segments_many([(0, 0)], [(1, 1)], [(0, 1)], [(1, 0)])


def _spatial() -> None:
    world = _scene()
    spatial.raycast_all(world, (5, 5), _RIGHT)
    spatial.crossings(world)
    spatial.group(world, 1, _RIGHT)
    spatial.barred(world, (0, 0), _RIGHT)
    spatial.along(world, (0, 0), _RIGHT, 3)
    spatial.windows(world, [(0, 0)], (2, 2), [Body, Sensor])


def _single_moves() -> None:
    world = _scene()
    world.move(world.spawn(Position(5, 5)), _RIGHT)


_FEATURES: dict[str, Callable[[], object]] = {
    "alternate": lambda: _movement("alternate"),
    "sum": lambda: _movement("sum"),
    "flow": _flow,
    "move": _single_moves,
    "gravity": _gravity,
    "rays": _rays,
    "beams": _beams,
    "sight": _sight,
    "paths": _paths,
    "spatial": _spatial,
    "geometry": _geometry,
}


def warm_up(*, features: Iterable[str] | None = None) -> None:
    """Compile kernels now, or load them from the cache, so that they are ready at full speed.

    No program needs it: kernels run as plain Python until compiling pays. By default it covers
    everything. `features` picks from `"alternate"`, `"sum"`, `"flow"`, `"move"`, `"gravity"`,
    `"rays"`, `"beams"`, `"sight"`, `"paths"`, `"spatial"` and `"geometry"`. Without numba it does
    nothing.
    """
    names = checked_features(features)
    if can_compile():
        compile_for(lambda: use_features(names))


def use_features(names: list[str]) -> None:
    """Call every kernel of these features once."""
    for name in names:
        _FEATURES[name]()


def checked_features(features: Iterable[str] | None) -> list[str]:
    """Return the names of some features, or for None of all, or raise."""
    names = (
        [features]
        if isinstance(features, str)
        else list(_FEATURES if features is None else features)
    )
    if unknown := [name for name in names if name not in _FEATURES]:
        raise InvalidValue(f"unknown feature {unknown[0]!r}: it must be one of {list(_FEATURES)}")
    return names
