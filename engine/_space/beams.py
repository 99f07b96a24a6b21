"""What the raycast system found, as objects made when they are read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...components._checks import Point
from .._errors import NotFound
from .._kernels.layout import BEAM, BEAM_CORNER, Array
from .rays import Hit


@dataclass(frozen=True, slots=True)
class Beam:
    """The course of one `Ray` in one tick.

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


class Beams(Mapping[int, Beam]):
    """Each `Ray` entity's beam, in id order. A system of your own makes one from a dict."""

    def __init__(self, beams: Mapping[int, Beam] | None = None) -> None:
        self._made = dict(beams or {})
        self._records: Array = np.zeros(0, BEAM)
        self._path: Array = np.zeros(0, BEAM_CORNER)
        self._index: dict[int, int] | None = None
        self._lit: dict[int, list[int]] | None = None

    @classmethod
    def _of(cls, records: Array, path: Array) -> "Beams":
        made = cls()
        made._records, made._path = records, path
        return made

    def lighting(self, entity: int) -> list[int]:
        """The `Ray` entities whose beams end on this entity or bounce off it, in id order."""
        if self._lit is None:
            self._lit = {}
            for source, beam in self.items():
                for lit in {*beam.mirrors, *([beam.hit.entity] if beam.hit else [])}:
                    self._lit.setdefault(lit, []).append(source)
        return list(self._lit.get(entity, ()))

    def _places(self) -> dict[int, int]:
        if self._index is None:
            ids = [*self._records["entity"].tolist(), *self._made]
            self._index = dict(sorted(zip(ids, range(len(ids)), strict=True)))
        return self._index

    def __getitem__(self, entity: int) -> Beam:
        if entity not in self._made:
            if entity not in self._places():
                raise NotFound(f"entity {entity} had no Ray when the beams were traced")
            self._made[entity] = self._beam(self._places()[entity])
        return self._made[entity]

    def _beam(self, place: int) -> Beam:
        _, start, stop, dx, dy, nx, ny, distance, ending = self._records.item(place)
        corners = self._path[start:stop].tolist()
        path = tuple((x, y) for x, y, _ in corners)
        met = [entity for _, _, entity in corners if entity >= 0]
        hit = Hit(met.pop(), path[-1], (nx, ny), distance) if distance >= 0 else None
        return Beam(path, (dx, dy), hit, tuple(met), bool(ending))

    def __iter__(self) -> Iterator[int]:
        return iter(self._places())

    def __len__(self) -> int:
        return len(self._places())

    def __repr__(self) -> str:
        return f"Beams({dict(self)})"
