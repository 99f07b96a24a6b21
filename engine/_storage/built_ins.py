"""One description for each built-in component. All that the engine knows of them follows from it.

docs/architecture.md has the recipe for adding one.
"""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...components import (
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Look,
    Piston,
    Position,
    Ray,
    Reflector,
    ReportCrossings,
    Rotator,
    Sensor,
    Shape,
    Vision,
    Weld,
)
from .._kernels.layout import HAS_LINES, HAS_POSITION, REFLECTS, Array, record

Parts = dict[type, Any]
"""An entity's components, by type."""

DIRECTIONS = tuple(Direction)
WAY_OF = {direction: way for way, direction in enumerate(DIRECTIONS)}
STEPS: Array = np.array(DIRECTIONS, np.int64)
"""The unit step of each way."""


class InRow(NamedTuple):
    """The component is written into its entity's row, where it may set a bit of the traits."""

    trait: int = 0


class InTiles(NamedTuple):
    """The component lies on each cell of a non-body. `pack` gives the tiles' value and way."""

    pack: Callable[[Any], tuple[int, int]]
    unless: type | None = None  # an entity that also has this gets no such tiles


class InTable(NamedTuple):
    """The component has a record in a table of its own. `pack` gives these fields, in order.

    Each record also has its `entity`, its `target` and the target's `row`. The target is the
    entity that the component names, or else its own.
    """

    fields: dict[str, str]
    pack: Callable[[Any], tuple[float, ...]]
    needs_body: bool = False  # the row is then 0 while the target is not a body

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the whole record."""
        return record(entity="i8", target="i8", row="i4", **self.fields)


class InWelds(NamedTuple):
    """The component joins the rows of the two entities that it names."""


class BuiltIn(NamedTuple):
    kind: type
    home: InRow | InTiles | InTable | InWelds | None  # None if no kernel reads it
    stirs: bool  # whether a change to it can set a body moving, so that `settle` must go on
    first_fields: str  # those that it was released with; never change this
    entity_fields: tuple[str, ...] = ()  # those that hold the id of an entity, or None

    @property
    def has_bare_name(self) -> bool:
        """Whether its plain name means it in hashes and levels, even in a game with a namesake."""
        return self.kind.__name__ in _BARE_NAMES

    def named_by(self, component: object) -> list[int]:
        """Return the entities that a component of this kind names."""
        named = []
        for field in self.entity_fields:
            if (entity := getattr(component, field)) is not None:
                named.append(entity)
        return named

    def stated_fields(self, component: Any) -> dict[str, Any]:
        """Return the fields that hashes and saves hold: a later one only if it is not the default.

        So a component that makes no use of a new field hashes as it did before there was one.
        """
        first = self.first_fields.split()
        return {
            field.name: getattr(component, field.name)
            for field in dataclasses.fields(self.kind)
            if field.name in first or getattr(component, field.name) != field.default
        }


def ways_barred_by(barrier: Barrier) -> int:
    """Return a bit for each way that a barrier stops."""
    return sum(1 << WAY_OF[direction] for direction in barrier.directions)


_DOOR_TILES = InTiles(lambda door: (door.mask, ways_barred_by(door)), unless=LineCollider)
_FIELD_TILES = InTiles(lambda field: (field.strength, WAY_OF[field.direction]))
_SENSOR_TILES = InTiles(lambda sensor: (sensor.mask, 0))
_FORCES = InTable(
    {"strength": "i4", "way": "i4"},
    lambda force: (force.strength, WAY_OF[force.direction]),
    needs_body=True,
)
_RAYS = InTable(
    {"bounces": "i4", "mask": "i8", "x": "f8", "y": "f8", "dx": "f8", "dy": "f8", "reach": "f8"},
    lambda ray: (ray.bounces, ray.mask, *ray.offset, *ray.direction, ray.max_distance),
)
_TRIPWIRES = InTable({"mask": "i8"}, lambda asking: (asking.mask,))

_DESCRIPTIONS = (
    BuiltIn(Position, InRow(HAS_POSITION), stirs=True, first_fields="x y"),
    BuiltIn(Shape, InRow(), stirs=True, first_fields="cells"),
    BuiltIn(Body, InRow(), stirs=True, first_fields="static resistance weight layer"),
    BuiltIn(LineCollider, InRow(HAS_LINES), stirs=True, first_fields="points closed solid layer"),
    BuiltIn(Reflector, InRow(REFLECTS), stirs=False, first_fields=""),
    BuiltIn(ForceField, _FIELD_TILES, stirs=True, first_fields="direction strength"),
    BuiltIn(Sensor, _SENSOR_TILES, stirs=False, first_fields="mask"),
    BuiltIn(
        Force, _FORCES, stirs=True, first_fields="direction strength on", entity_fields=("on",)
    ),
    BuiltIn(Ray, _RAYS, stirs=False, first_fields="direction offset max_distance mask bounces"),
    BuiltIn(ReportCrossings, _TRIPWIRES, stirs=False, first_fields="mask"),
    BuiltIn(Weld, InWelds(), stirs=True, first_fields="a b", entity_fields=("a", "b")),
    BuiltIn(Barrier, _DOOR_TILES, stirs=True, first_fields="mask directions"),
    BuiltIn(Piston, None, stirs=True, first_fields="direction active sticky strength extended"),
    BuiltIn(Rotator, None, stirs=True, first_fields="turns active"),
    BuiltIn(Look, None, stirs=False, first_fields="color figure sprite label"),
    BuiltIn(Vision, None, stirs=False, first_fields="radius facing fov color"),
)

# Stored hashes and levels use these names. Never add one: some game has a class of that name.
_BARE_NAMES = frozenset({
    "Body", "Force", "ForceField", "LineCollider", "Look", "Position", "Ray", "Reflector",
    "ReportCrossings", "Sensor", "Shape", "Vision", "Weld",
})  # fmt: skip

BUILT_INS = {described.kind: described for described in _DESCRIPTIONS}


def homes(sort: type) -> dict[type, Any]:
    """Return the home of each built-in type whose home is of this sort."""
    return {kind: each.home for kind, each in BUILT_INS.items() if isinstance(each.home, sort)}


BUILT_IN_TYPES = frozenset(BUILT_INS)
PLACING_TYPES = frozenset(homes(InRow) | homes(InTiles))
RECORDED_TYPES = frozenset(homes(InTable) | homes(InWelds))
SPATIAL_TYPES = PLACING_TYPES | RECORDED_TYPES
"""The types that the kernels' arrays follow."""
STIRRING_TYPES = frozenset(kind for kind, each in BUILT_INS.items() if each.stirs)


def name_order(kind: type) -> tuple[str, bool]:
    """Return a key that sorts types by name, with a built-in one before its namesake."""
    return kind.__name__, kind not in BUILT_IN_TYPES
