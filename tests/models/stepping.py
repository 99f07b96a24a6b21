"""The rules of `world.move`, word for word, with sets."""

from jostle.components import Body, Direction, Position
from jostle.engine import Cause

from .pushing import Tick, precedence, reachable, shifted

EIGHT = [*Direction, (-1, -1), (1, -1), (-1, 1), (1, 1)]


def first_of(blames):
    return min(blames, key=precedence, default=(None, None))


def corner_stops(rule, routes):
    """Each route is what bars its two steps, and the walls on its middle cells."""
    stops = [bars if rule == "squeeze" else bars | walls for bars, walls in routes]
    return set() if rule != "avoid" and not all(stops) else stops[0] | stops[1]


class Steps(Tick):
    """It says what a move would return, as (bodies, cause, by)."""

    def __init__(self, world, claimed=()):
        super().__init__(world, None, claimed=dict.fromkeys(claimed))
        self.world = world

    def answer(self, e, step, strength, rule):
        if e not in self.body:
            return self.pass_over(e, step, rule)
        if step in EIGHT[:4]:
            return self.push(e, Direction(step), strength)
        return self.step_diagonally(e, step, rule)

    def unit_of(self, e):
        return reachable([e], lambda b: () if self.pinned(e) else self.welded(b))

    def pin(self, e):
        return Cause.WALL if self.body[e].static else Cause.CLAIMED, e

    def push(self, e, way, strength):
        bodies, cause, by = self.ask(e, way)
        unit = self.unit_of(e)
        load = set(bodies) - unit
        if load and strength <= sum(self.body[b].resistance for b in load):
            touched = set().union(*(self.ahead(b, way) for b in unit)) & load
            if touched and not self.stuck(unit, way):
                return bodies, Cause.RESISTANCE, min(self.ahead(e, way) & load or touched)
        return bodies, cause, by

    def step_diagonally(self, e, step, rule):
        unit = self.unit_of(e)
        movable = sorted(b for b in unit if not self.pinned(b))
        if pins := {self.pin(b) for b in unit if self.pinned(b)}:
            return movable, *first_of(pins)
        met = set().union(*(self.ahead(b, step) for b in unit)) - unit
        stops = {self.pin(b) if self.pinned(b) else (Cause.RESISTANCE, b) for b in met}
        return movable, *first_of(stops | corner_stops(rule, self.routes(unit, step)))

    def pass_over(self, e, step, rule):
        """It is judged as a body on layer 1 that nothing else can meet."""
        self.body[e], self.cells[e] = Body(), set(self.world.cells(e))
        self.position[e] = tuple(self.world.get(e, Position))
        if step in EIGHT[:4]:
            stops = self.others_bars([e], Direction(step))
        else:
            stops = corner_stops(rule, self.routes([e], step))
        return [e], *first_of(stops | self.walls([e], step))

    def others_bars(self, unit, way):
        found = set().union(*(self.barriers(b, way) for b in unit))
        return {blame for blame in found if blame[1] not in unit}

    def walls(self, unit, offset):
        met = set().union(*(self.ahead(b, offset) for b in unit))
        return {(Cause.WALL, b) for b in met if self.body[b].static}

    def routes(self, unit, step):
        across, down = Direction((step[0], 0)), Direction((0, step[1]))
        for first, then in (across, down), (down, across):
            bars, walls = self.others_bars(unit, first), self.walls(unit, first)
            self.shift(unit, first)
            bars |= self.others_bars(unit, then)
            self.shift(unit, first.opposite)
            yield bars, walls

    def shift(self, unit, way):
        for b in unit:
            self.cells[b], self.position[b] = shifted(self.cells[b], way), way + self.position[b]
