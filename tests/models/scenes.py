"""Seeded random scenes."""

import math
from dataclasses import replace

from jostle.components import (
    Barrier,
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Shape,
    Weld,
)
from jostle.engine import CellTaken, World
from jostle.systems import physics

WAYS = list(Direction)
SHAPES = [
    [(0, 0), (1, 0)],
    [(0, 0), (0, 1)],
    [(0, 0), (1, 0), (0, 1)],
    [(0, 0), (2, 0)],  # with gaps, so that bodies interlock
    [(0, 0), (0, 2)],
    [(1, 1)],
    [(0, 0), (1, 0), (0, 1), (1, 1)],
]


def crowd_plan(rng):
    """Entities as (cell, components). Forces and welds name bodies by place in the list."""
    side, tangled = rng.randint(3, 6), rng.choice([0, 0.3, 0.7])
    heavy, ways = rng.choice([0, 0.3, 0.8]), rng.sample(WAYS, rng.randint(1, 4))

    def cell():
        return rng.randrange(side), rng.randrange(side)

    plan, taken = [], set()
    for _ in range(rng.randint(2, 16)):
        (x, y), offsets = cell(), rng.choice(SHAPES) if rng.random() < tangled else [(0, 0)]
        cells = {(x + dx, y + dy) for dx, dy in offsets}
        if cells & taken:
            continue
        taken |= cells
        resistance = rng.randint(1, 2) if rng.random() < heavy else 0
        body = Body(static=rng.random() < 0.08, resistance=resistance, weight=rng.randint(0, 2))
        parts = [body, Shape(offsets)]
        if rng.random() < 0.6:
            parts.append(Force(rng.choice(ways), rng.randint(0, 4)))
        if rng.random() < 0.1:
            parts.append(LineCollider([(0, 0), (1, 1)]))
        plan.append(((x, y), parts))
    bodies = range(len(plan))
    for _ in range(rng.randint(0, 2)):
        plan.append((None, [Force(rng.choice(WAYS), rng.randint(1, 3), on=rng.choice(bodies))]))
    for _ in range(rng.choice([0, 0, 1, 3]) if len(bodies) > 1 else 0):
        plan.append((None, [Weld(*rng.sample(bodies, 2))]))
    for _ in range(rng.choice([0, 3, 30])):
        shape = Shape(rng.choice(SHAPES) if rng.random() < 0.2 else [(0, 0)])
        plan.append((cell(), [ForceField(rng.choice(WAYS), rng.randint(1, 2)), shape]))
    for _ in range(rng.choice([0, 0, 1, 3])):
        points = [(rng.randint(-3, 3) / 2, rng.randint(-3, 3) / 2) for _ in range(2)]
        plan.append((cell(), [LineCollider(points, solid=rng.random() < 0.8)]))
    return plan


def with_barriers(plan, rng):
    """The plan with its bodies on various layers, and with barriers on anything."""

    def barrier():
        return Barrier(mask=rng.choice([1, 2, 3]), directions=rng.sample(WAYS, rng.randint(1, 4)))

    changed = []
    for cell, parts in plan:
        layer = rng.randint(0, 3)
        parts = [replace(p, layer=layer) if isinstance(p, Body) else p for p in parts]
        changed.append((cell, parts + [barrier()] * (rng.random() < 0.1)))
    for _ in range(rng.randint(1, 8)):
        points = [(rng.randint(-4, 4) / 3, rng.randint(-3, 3) / 2) for _ in range(2)]
        line = LineCollider(points, solid=rng.random() < 0.5)
        more = rng.choice([[], [], [Shape(rng.choice(SHAPES))], [line]])
        changed.append(((rng.randrange(6), rng.randrange(6)), [barrier(), *more]))
    return changed


def build(plan, rule, gravity=None, order=None, offset=(0, 0)):
    """The world, and the id that each entry of the plan got."""
    order = list(range(len(plan)) if order is None else order)
    ids = [order.index(place) + 1 for place in range(len(plan))]
    world = World(physics(rule, gravity=gravity))
    for cell, parts in (plan[place] for place in order):
        placed = [Position(cell[0] + offset[0], cell[1] + offset[1])] if cell else []
        world.spawn(*placed, *(with_ids(part, ids) for part in parts))
    return world, ids


def with_ids(part, ids):
    if isinstance(part, Weld):
        return Weld(ids[part.a], ids[part.b])
    if isinstance(part, Force) and part.on is not None:
        return Force(part.direction, part.strength, on=ids[part.on])
    return part


class Clutter:
    """Lines and bodies. On the lattice, full of shared corners and collinear lines."""

    def __init__(self, rng, lattice, count=16, offset=0):
        self.rng, self.lattice, self.offset = rng, lattice, offset
        self.world = World(physics())
        for _ in range(count):
            self.spawn()

    def number(self, low, high):
        rng = self.rng
        return rng.randint(2 * low, 2 * high) / 2 if self.lattice else rng.uniform(low, high)

    def point(self):
        return self.offset + self.number(-5, 5), self.offset + self.number(-5, 5)

    def direction(self):
        if not self.lattice:
            angle = self.rng.uniform(0, math.tau)
            return math.cos(angle), math.sin(angle)
        way = self.rng.randint(-2, 2), self.rng.randint(-2, 2)
        return way if any(way) else (1, 0)

    def filters(self):
        ids = [entity for entity, _ in self.world.query()]
        ignore = self.rng.sample(ids, min(len(ids), self.rng.choice([0, 0, 3])))
        return {"ignore": ignore, "mask": self.rng.choice([3, 3, 1, 2])}

    def spawn(self):
        rng, kind = self.rng, self.rng.choice(["line", "line", "body", "mirror"])
        parts = [Position(self.offset + rng.randint(-5, 4), self.offset + rng.randint(-5, 4))]
        if kind != "line":
            parts.append(Body(layer=rng.randint(1, 3)))
            parts += [Shape(rng.choice(SHAPES))] * (rng.random() < 0.3)
            parts += [Force(rng.choice(WAYS))] * (rng.random() < 0.5)
        if kind != "body":
            points = [(self.number(-2, 2), self.number(-2, 2)) for _ in range(rng.randint(2, 3))]
            parts.append(LineCollider(points, closed=rng.random() < 0.2, layer=rng.randint(1, 3)))
        try:
            self.world.spawn(*parts)
        except CellTaken:
            self.spawn()

    def churn(self):
        """Move, spawn and remove some of it."""
        self.world.step()
        self.spawn()
        victim, stripped = self.rng.sample([entity for entity, _ in self.world.query()], 2)
        self.world.despawn(victim)
        if self.world.has(stripped, LineCollider):
            self.world.remove(stripped, LineCollider)
