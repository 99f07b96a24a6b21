"""Pistons and rotators, word for word, with sets."""

import math
from itertools import pairwise

from jostle.components import Direction, Piston, Position, Rotator

from .pushing import Tick, reachable, shifted


class Strokes(Tick):
    """What `Pistons` does to a world: its `cells`, `moves` and `extended` afterwards."""

    def __init__(self, world):
        super().__init__(world, None)
        pistons = {e: piston for e, (piston,) in world.query(Piston) if e in self.body}
        self.extended = {e for e, piston in pistons.items() if piston.extended and piston.active}
        lost = {e for e, piston in pistons.items() if piston.extended} - self.extended
        for e in lost:
            self.cells[e] -= shifted([self.position[e]], pistons[e].direction)
        self.pulls = 0
        for way in self.order:
            loads = {}
            for e, piston in pistons.items():
                extends = piston.active and e not in self.extended and piston.direction == way
                pulls = e in lost and piston.sticky and piston.direction == way.opposite
                if e in self.moves or not (extends or pulls):
                    continue
                cell = self.position[e]
                target = shifted([cell], piston.direction * (1 if extends else 2))
                first = [b for b in self.body if self.cells[b] & target]
                load, cause, _ = self.ask(first[0], way, [e]) if first else ([], None, None)
                is_light = sum(self.body[b].resistance for b in load) < piston.strength
                if is_light and not cause and not (extends and self.bars(e, cell, way)):
                    loads[e] = load
            acting = [e for e in loads if not any(e in load for load in loads.values())]
            self.pulls += sum(bool(loads[e]) for e in acting if not pistons[e].active)
            self.move({b for e in acting for b in loads[e]}, way)
            for e in (e for e in acting if pistons[e].active):
                self.cells[e] |= shifted([self.position[e]], way)
                self.extended.add(e)


def ring_way(cell, pivot, turns):
    """The cells from this one to a quarter of the way round its ring, found by their angles."""
    radius = max(abs(cell[0] - pivot[0]), abs(cell[1] - pivot[1]))
    span = range(-radius, radius + 1)
    ring = [(x, y) for x in span for y in span if max(abs(x), abs(y)) == radius]
    ring.sort(key=lambda offset: turns * math.atan2(offset[1], offset[0]))
    ring = [(x + pivot[0], y + pivot[1]) for x, y in ring]
    return (ring * 2)[ring.index(cell) :][: 2 * radius + 1]


class Turns(Tick):
    """What `Rotators` does to a world: its `cells` afterwards, and who has `turned`."""

    def __init__(self, world):
        super().__init__(world, None)
        drives = [
            (reachable([e], self.welded), tuple(pivot), rotator.turns)
            for _, (rotator, pivot) in world.query(Rotator, Position)
            for e in self.body
            if rotator.active and tuple(pivot) in self.cells[e]
        ]
        ways = {}
        for unit, pivot, turns in drives:
            own = [(e, ring_way(cell, pivot, turns)) for e in unit for cell in self.cells[e]]
            others = set().union(*(self.cells[e] for e in self.body if e not in unit))
            is_barred = any(
                b in others or self.bars(e, a, Direction((b[0] - a[0], b[1] - a[1])))
                for e, way in own
                for a, b in pairwise(way)
            )
            is_shared = sum(unit == other for other, _, _ in drives) > 1
            if not (is_barred or is_shared or any(map(self.pinned, unit))):
                ways[unit] = own
        swept = {unit: {cell for _, way in own for cell in way} for unit, own in ways.items()}
        self.turned = set()
        for unit, own in ways.items():
            if not any(swept[unit] & swept[other] for other in ways if other != unit):
                self.turned |= unit
                self.cells |= {e: {way[-1] for b, way in own if b == e} for e in unit}
