"""`jostle.solve` with a choice of moves, and with the hints that a `Demo` can give."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .. import Direction, GridGame, Outcome, World
from ..systems import solving
from ..systems.game import Game, actions_in, play_turn
from ..systems.solving import Pool
from .base import Demo

__all__ = ["Pool", "solve"]

_SO_FAR = "jostle: the moves so far"
_PHASES = 4  # a position counts once for each tick of the rules' period


def solve(
    game: Game,
    *,
    pool: Pool | None = None,
    moves: str = "LURD",
    max_states: int = 250_000,
    progress: Callable[[int, int], object] | None = None,
) -> str | None:
    """Return a shortest solution made of `moves` and the game's keys, or None if there is none.

    Add `"."` to allow waiting. The other arguments are those of `jostle.solve`.
    """
    chosen = _WithMoves(game, moves)
    limit = max_states * (chosen.period or _PHASES)
    return solving.solve(chosen, max_states=limit, pool=pool, progress=progress)


class _WithMoves(GridGame):
    """This plays another game, and offers the solver only some of its moves."""

    def __init__(self, game: Game, moves: str) -> None:
        self._game, self._moves = game, moves
        self._has_hints = isinstance(game, Demo) and type(game).worth_trying != Demo.worth_trying
        self.period = game.period if isinstance(game, GridGame) else _PHASES

    def start(self) -> World:
        return self._game.start()

    def actions(self, world: World) -> list[Any]:
        moves = self._moves
        if self._has_hints and isinstance(self._game, Demo):
            with self._as_the_game_knows_it(world) as so_far:
                moves = self._game.worth_trying(world, moves, so_far)
        return [*actions_in(moves), *self._game.keys]

    def turn(self, world: World, action: Any = None) -> None:
        with self._as_the_game_knows_it(world) as so_far:
            play_turn(self._game, world, action)
        if self._has_hints:
            letter = action.name[0] if isinstance(action, Direction) else "."
            world.resources[_SO_FAR] = so_far + letter

    def outcome(self, world: World) -> Outcome | None:
        with self._as_the_game_knows_it(world):
            outcome = self._game.outcome(world)
        return "won" if outcome == "won" else "lost" if outcome else None

    def fingerprint(self, world: World) -> object:
        with self._as_the_game_knows_it(world):
            own = getattr(self._game, "fingerprint", None)
            return own(world) if own else world.state_hash(tick=False)

    @contextmanager
    def _as_the_game_knows_it(self, world: World) -> Iterator[str]:
        """The moves so far ride in the resources, where the game must not find them."""
        so_far = world.resources.pop(_SO_FAR, "")
        yield so_far
        if so_far:
            world.resources[_SO_FAR] = so_far
