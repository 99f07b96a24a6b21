"""What the raycast system found, as objects made when they are read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...components._checks import Point
from .._errors import NotFound
from .._kernels.layout import Array, Arrow
from .rays import Hit


@dataclass(frozen=True, slots=True)
class Beam:
    """`Beam` is the course of one `Ray` in one tick.

    `path` is its start, each bounce and its end; a beam that goes on for ever has no end, and
    leaves its last point along `direction`, a unit vector. `mirrors` are the entities that it
    bounced off. `hit` is what it ends on, with the distance of the whole path. `exhausted` says
    that this is a reflector, and that the beam stopped only for want of bounces.
    """

    path: tuple[Point, ...]
    direction: Point
    hit: Hit | None = None
    mirrors: tuple[int, ...] = ()
    exhausted: bool = False


class Traces(Mapping[int, Beam]):
    """`Traces` holds the kernel's records of beams, and makes a `Beam` of one when it is read."""

    def __init__(self, records: Array, path: Array) -> None:
        self._records = records
        self._path = path
        self._made: dict[int, Beam] = {}

    @cached_property
    def _places(self) -> dict[int, int]:
        return {entity: place for place, entity in enumerate(self._records["entity"].tolist())}

    def near(self, box: Arrow) -> list[int]:
        """Return the rays whose paths may cross a box, in id order."""
        records, path = self._records, self._path
        if not len(records):
            return []
        near = np.ones(len(records), bool)
        endless = records["distance"] < 0
        for axis, low, high in (("x", box[0], box[2]), ("y", box[1], box[3])):
            heading = records["d" + axis] * endless
            near &= (np.maximum.reduceat(path[axis], records["start"]) >= low) | (heading > 0)
            near &= (np.minimum.reduceat(path[axis], records["start"]) <= high) | (heading < 0)
        return sorted(records["entity"][near].tolist())

    def touched(self) -> list[tuple[int, list[int]]]:
        """Return each ray with all that its beam bounces off or ends on, and make no `Beam`."""
        met, records = self._path["entity"].tolist(), self._records.tolist()
        return [(record[0], met[record[1] + 1 : record[2]]) for record in records]

    def __getitem__(self, entity: int) -> Beam:
        if entity not in self._made:
            self._made[entity] = self._beam(self._places[entity])
        return self._made[entity]

    def _beam(self, place: int) -> Beam:
        _, start, stop, dx, dy, nx, ny, distance, exhausted = self._records.item(place)
        corners = self._path[start:stop].tolist()
        path = tuple((x, y) for x, y, _ in corners)
        met = [entity for _, _, entity in corners if entity >= 0]
        hit = Hit(met.pop(), path[-1], (nx, ny), distance) if distance >= 0 else None
        return Beam(path, (dx, dy), hit, tuple(met), bool(exhausted))

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._records)


class Beams(Mapping[int, Beam]):
    """`Beams` holds each `Ray` entity's beam, in id order.

    A system of your own makes one from a dict.
    """

    def __init__(self, beams: Mapping[int, Beam] | None = None) -> None:
        self._beams = beams if type(beams) is Traces else dict(beams or {})
        self._order: list[int] | None = None
        self._lit: dict[int, list[int]] | None = None

    def lighting(self, entity: int) -> list[int]:
        """Return the `Ray` entities whose beams end on this one or bounce off it, in id order."""
        if self._lit is None:
            lit: dict[int, list[int]] = {}
            for source, touched in self._touched():
                for each in touched:
                    lit.setdefault(each, []).append(source)
            lit.pop(-1, None)  # where a beam ends in the open
            self._lit = lit
        return sorted(set(self._lit[entity])) if entity in self._lit else []

    def _touched(self) -> list[tuple[int, list[int]]]:
        if type(self._beams) is Traces:
            return self._beams.touched()
        return [
            (source, [*beam.mirrors, *([beam.hit.entity] if beam.hit else [])])
            for source, beam in self._beams.items()
        ]

    def __getitem__(self, entity: int) -> Beam:
        try:
            return self._beams[entity]
        except KeyError:
            raise NotFound(f"entity {entity} had no Ray when the beams were traced") from None

    def __iter__(self) -> Iterator[int]:
        if self._order is None:
            self._order = sorted(self._beams)
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._beams)

    def __repr__(self) -> str:
        return f"Beams({dict(self)})"
