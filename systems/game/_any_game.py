"""What the loop and the tools do with a game, whether or not it is a `GridGame`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ...components import Direction
from ...engine import InvalidType, InvalidValue, World
from ...engine._seams.for_games import Action
from ._game import Game, Outcome
from ._grid_game import GridGame
from ._turns import known_actions, whole_turn


def checked_games(games: Game | Sequence[Game]) -> list[Game]:
    """Return one game or several as a list, or raise."""
    listed = list(games) if isinstance(games, Sequence) else [games]
    if not listed:
        raise InvalidValue("there is nothing to play: the list of games is empty")
    for game in listed:
        if not isinstance(game, Game):
            raise InvalidType(f"games must be instances of GridGame or Game, but one is {game!r}")
    return listed


def start_of(game: Game) -> World:
    """Return the world in which a game begins, or raise if it gives none."""
    if not isinstance(game, Game):
        raise InvalidType(f"game must be an instance of GridGame or Game, not {game!r}")
    if not isinstance(world := game.start(), World):
        raise InvalidType(f"{type(game).__name__}.start must return a World, not {world}")
    return world


def outcome_of(game: Game, world: World) -> Outcome | None:
    """Return a game's outcome, or raise if a `GridGame` gives anything else, such as True."""
    outcome = game.outcome(world)
    if outcome and outcome not in ("won", "lost") and isinstance(game, GridGame):
        wanted = '"won", "lost" or None'
        raise InvalidValue(f"{type(game).__name__}.outcome must return {wanted}, not {outcome!r}")
    return outcome or None


def actions_of(game: Game, world: World) -> list[Action]:
    """Return what tools may try."""
    if isinstance(game, GridGame):
        return list(game.actions(world))
    return [*Direction, None, *game.keys]


def play_turn(game: Game, world: World, action: Any) -> None:
    """Play one turn of any game. It raises if a `GridGame` pushes a body and never steps."""
    if isinstance(game, GridGame):
        whole_turn(game, world, action)
    else:
        game.turn(world, action)


def each_turn(game: Game, world: World, moves: str) -> Iterator[Action]:
    """Play moves as `GridGame.play_moves` does, but of any game, and yield each once it is made."""
    for action in known_actions(game, world, moves, partial(actions_of, game)):
        play_turn(game, world, action)
        yield action
