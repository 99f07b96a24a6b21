"""Rotators. This system uses public names alone, so a game can copy it and change the rules."""

import contextlib
from collections import Counter
from typing import NamedTuple

from ..components import Body, Direction, Position, Rotator
from ..engine import InvalidValue, System, World, spatial
from ._movement import update_sensors


class _Swing(NamedTuple):
    """A swing is a turn that nothing stands in the way of, unless it is another swing."""

    unit: tuple[int, ...]
    ends: list[Position]
    turns: int
    swept: set[Position]


class Rotators(System):
    """This system turns the welded unit on each active `Rotator`. It goes after the mover.

    Each cell of the unit goes round its square ring, a step at a time. The unit stays if anything
    is in the way, if it has a static or claimed body, or if it is on two active rotators.
    """

    def update(self, world: World) -> None:
        """Make this tick's turns."""
        driven: dict[tuple[int, ...], list[tuple[Position, int]]] = {}
        for _, (rotator, pivot) in world.query(Rotator, Position, without=Body):
            if rotator.active and (body := world.body_at(pivot)):
                unit = tuple(spatial.welded(world, body))
                driven.setdefault(unit, []).append((pivot, rotator.turns))
        swings = []
        for unit, (drive, *others) in driven.items():
            with contextlib.suppress(InvalidValue):  # a position would leave the grid
                if not others and (swing := _swing(world, unit, *drive)):
                    swings.append(swing)
        users = Counter(cell for swing in swings for cell in swing.swept)
        for swing in swings:
            if all(users[cell] == 1 for cell in swing.swept):
                world.report.claims.place(swing.unit, swing.ends, turns=swing.turns)
        if swings:
            update_sensors(world)


def _swing(world: World, unit: tuple[int, ...], pivot: Position, turns: int) -> _Swing | None:
    if any(body in world.report.claims or world.get(body, Body).static for body in unit):
        return None
    swept, passable = set[Position](), {None, *unit}
    for body in unit:
        for x, y in world.cells(body):
            cell = Position(x, y)
            for _ in range(2 * max(map(abs, cell - pivot))):
                step = _along_ring(*(cell - pivot), turns)
                if spatial.barred(world, cell, step, mover=body):
                    return None
                swept.add(cell := cell + step)
                if world.body_at(cell) not in passable:
                    return None
    offsets = [world.get(body, Position) - pivot for body in unit]
    return _Swing(unit, [pivot + (-y * turns, x * turns) for x, y in offsets], turns, swept)  # noqa: RUF005


def _along_ring(x: int, y: int, turns: int) -> Direction:
    """Return the next step from an offset, round the square ring that it is on."""
    if turns < 0:  # this is the mirror image of a clockwise turn
        dx, dy = _along_ring(-x, y, 1)
        return Direction((-dx, dy))
    if -x <= y < x:
        return Direction.DOWN
    if -y < x <= y:
        return Direction.LEFT
    return Direction.UP if x < y <= -x else Direction.RIGHT
