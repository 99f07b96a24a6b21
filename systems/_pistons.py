"""Pistons. This system uses public names alone, so a game can copy it and change the rules."""

from dataclasses import replace

from ..components import Body, Direction, Piston, Position, Shape
from ..engine import InvalidValue, StateError, System, World, spatial

_ONE_CELL = Shape([(0, 0)])


class Pistons(System):
    """This system extends and retracts each `Piston`. It goes between the scheduler and the mover.

    Pistons retract first. Then, for each direction in the tick's order, all that can push or pull
    that way do so together. Their loads are claimed, and they are not.
    """

    def update(self, world: World) -> None:
        """Make this tick's strokes."""
        if (schedule := world.report.schedule) is None:
            raise StateError("Pistons needs the tick's order: a ForceScheduler must run before it")
        strokes: dict[Direction, list[int]] = {direction: [] for direction in Direction}
        for entity, (piston, cell, _) in world.query(Piston, Position, Body):
            if entity in world.report.claims or world.body_at(cell) != entity:
                continue
            has_head = piston.extended and piston.direction in _offsets(world, entity)
            if piston.extended and not (has_head and piston.active):
                _set_head(world, entity, extended=False)
            if piston.active and not has_head:
                strokes[piston.direction].append(entity)
            elif has_head and piston.sticky and not piston.active:
                strokes[piston.direction.opposite].append(entity)
        for direction in schedule.order:
            _make_strokes(world, strokes[direction], direction)


def _make_strokes(world: World, pistons: list[int], direction: Direction) -> None:
    claims = world.report.claims
    tried = {each: _load(world, each, direction) for each in pistons if each not in claims}
    able = {piston: load for piston, load in tried.items() if load is not None}
    carried = set[int]().union(*able.values())
    acting = [piston for piston in able if piston not in carried]
    claims.move(sorted({body for piston in acting for body in able[piston]}), direction)
    for piston in acting:
        if world.get(piston, Piston).active:
            _set_head(world, piston, extended=True)


def _load(world: World, entity: int, direction: Direction) -> list[int] | None:
    """Return the bodies that a piston's stroke would move, or None if it cannot make the stroke."""
    piston, cell = world.get(entity, Piston), world.get(entity, Position)
    if piston.active and spatial.barred(world, cell, direction, mover=entity):
        return None
    try:
        first = world.body_at(cell + piston.direction * (1 if piston.active else 2))
    except InvalidValue:  # there is nothing to pull from beyond the edge of the grid
        return None
    load = spatial.group(world, first, direction, fixed=[entity]) if first else None
    bodies = load.bodies if load else []
    resistance = sum(world.get(body, Body).resistance for body in bodies)
    return None if (load and load.cause) or resistance >= piston.strength else bodies


def _offsets(world: World, entity: int) -> set[tuple[int, int]]:
    return set((world.get(entity, Shape) if world.has(entity, Shape) else _ONE_CELL).cells)


def _set_head(world: World, entity: int, *, extended: bool) -> None:
    piston, offsets = world.get(entity, Piston), _offsets(world, entity)
    shape = Shape(offsets | {piston.direction} if extended else offsets - {piston.direction})
    world.add(entity, replace(piston, extended=extended), shape)
    if shape == _ONE_CELL:
        world.remove(entity, Shape)
