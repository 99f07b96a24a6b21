"""What the solver need not try in Sokoban. Leaving it out changes no answer."""

from itertools import product

from ..components import Body, Direction, Position
from ..engine import World
from .base import MOVES, Goal, Player


class Shortcuts:
    """`Shortcuts` knows a level's walls, and the cells from which a box can never reach a goal."""

    def __init__(self, world: World, size: tuple[int, int]) -> None:
        walls = [entity for entity, (body,) in world.query(Body) if body.static]
        self._walls = {cell for wall in walls for cell in world.cells(wall)}
        goals = {cell for goal, _ in world.query(Goal) for cell in world.cells(goal)}
        self._dead = set(product(range(size[0]), range(size[1]))) - goals
        around = set(product(range(-1, size[0] + 1), range(-1, size[1] + 1)))
        # A box can come from wherever it can be pulled to, from a goal or from off the board.
        reached = list(around - self._dead)
        for cell in reached:  # it grows as it is read
            for way in Direction:
                box = way + cell
                if box in self._dead and self._walls.isdisjoint([box, way + box]):
                    self._dead.remove(box)
                    reached.append(box)

    def of(self, world: World, moves: str, so_far: str) -> str:
        """Return the moves less waits, steps into walls or straight back, and hopeless pushes."""
        ((_, (player, _)),) = world.query(Position, Player)
        x, y, kept = player.x, player.y, ""
        last = MOVES[so_far[-1]] if so_far else None
        for move in moves.replace(".", ""):
            dx, dy = MOVES[move] or (0, 0)
            ahead, beyond, behind = (x + dx, y + dy), (x + 2 * dx, y + 2 * dy), (x - dx, y - dy)
            if ahead in self._walls or (beyond in self._dead and world.body_at(ahead)):
                continue
            # Going back only undoes the last step, unless that step pushed a box.
            if last != (-dx, -dy) or (behind not in self._walls and world.body_at(behind)):
                kept += move
        return kept
