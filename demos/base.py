"""`Demo`, a base class for a plain `Game`. A `GridGame` has no need of it."""

from collections.abc import Iterator, Mapping, Sequence

from .. import Body, Direction, World
from ..engine import Report
from ..systems.game import Game, each_turn
from .common import LEVELS, MOVES, Goal, Player, on_goal, push_players

__all__ = ["LEVELS", "MOVES", "Demo", "Goal", "Player"]


class Demo(Game):
    """`Demo` is a game that can also be played from a string of moves, and printed."""

    components: Sequence[type] = (Player, Goal)
    solution = ""
    size = (0, 0)
    characters: Mapping[int, str] = {}
    """How the entities that `start` made are printed."""
    stacks: Mapping[str, str] = {}
    """Characters that stand for several others in one cell, as `{"*": "$."}`."""

    def player(self, world: World) -> int | None:
        """Return the first body with a `Player`."""
        return World.first(world, Player, Body)

    def move(self, world: World, direction: Direction) -> None:
        """Push every player."""
        push_players(world, direction)

    def on_goal(self, world: World) -> bool:
        """Tell whether a player stands on a goal."""
        return on_goal(world)

    def can_be_won(self, world: World) -> bool:
        """Tell whether the level has a goal at all."""
        return type(self).outcome is not Game.outcome

    def fingerprint(self, world: World) -> str:
        """Return a text that is equal for worlds in which the same moves would do the same."""
        return world.state_hash(tick=False)

    def worth_trying(self, world: World, moves: str, so_far: str) -> str:
        """Return those of the moves that can follow `so_far`, for `jostle.demos.solver`."""
        return moves

    def was_only_a_step(self, world: World) -> bool:
        """No solver asks this, but a game's own version may call it."""
        return False

    def replay(self, world: World, moves: str) -> Iterator[Report]:
        """Play a turn for each move, as the reports are asked for."""
        return (world.report for _ in each_turn(self, world, moves))

    def remember(self, spawned: Mapping[str, list[int]]) -> None:
        """Note each entity's character from what `spawn_level` returned."""
        self.characters = {e: key for key in spawned if len(key) == 1 for e in spawned[key]}
