"""A breadth-first solver that spreads over processes: worlds and snapshots can be pickled."""

from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any, NamedTuple, Protocol

from ..components import Force, ForceField, Piston
from ..engine import Snapshot, StateError, World
from .base import MOVES, Demo

_BATCH = 64  # states to a job: enough to be worth sending to another process
_BACK = dict(zip("LRUD", "RLDU", strict=True))
_ORDERS = 4  # the order of directions repeats after this many ticks, under every rule


class Pool(Protocol):
    """A pool runs jobs elsewhere, as an `Executor` or Ray's `Pool` does."""

    def map(self, job: Callable[[Any], Any], batches: Iterable[Any], /) -> Iterable[Any]:
        """Return the job's result for each batch, in order."""


class _State(NamedTuple):
    """This is a position that the search has reached, with the way to it."""

    moves: str
    snapshot: Snapshot
    digest: str
    won: bool
    plain_steps: int = 0  # how many of the last moves in a row were only steps


def solve(
    game: Demo,
    *,
    pool: Pool | None = None,
    moves: str = "LURD",
    max_states: int = 100_000,
    progress: Callable[[int, int], object] | None = None,
) -> str | None:
    """Return a shortest solution made of `moves`, or None if there is none.

    Add `"."` to allow waiting. With a `pool`, such as a `ProcessPoolExecutor`, each depth is shared
    out and the answer is the same. States with the same `game.fingerprint` count as one. It raises
    `StateError` after `max_states`. `progress` is called often, with the states seen and the depth.
    """
    world = game.start()
    if game.outcome(world) == "won":
        return ""
    is_restless = game.rate or any(world.query(kind) for kind in (Force, ForceField, Piston))
    search = _Search(game, moves, _ORDERS if is_restless else 1)
    frontier = [_State("", world.snapshot(), search.digest(world), False)]
    seen = {frontier[0].digest}
    here = partial(search.successors, world, seen)
    elsewhere = partial(search.successors_in_a_fork, world)
    while frontier:
        depth = len(frontier[0].moves) + 1
        batches = [frontier[at : at + _BATCH] for at in range(0, len(frontier), _BATCH)]
        frontier = []
        for found in pool.map(elsewhere, batches) if pool else map(here, batches):
            for state in found:
                if state.won:
                    return state.moves
                if state.digest not in seen:
                    seen.add(state.digest)
                    frontier.append(state)
            if progress:
                progress(len(seen), depth)
            if len(seen) > max_states:
                raise StateError(f"no solution within {max_states:,} states: raise max_states")
    return None


class _Search(NamedTuple):
    """This is what every job of one search needs."""

    game: Demo
    moves: str
    period: int  # where forces compete, what a move does also depends on the tick, by this period

    def digest(self, world: World) -> str:
        fingerprint = self.game.fingerprint(world)
        return f"{fingerprint} {world.tick % self.period}" if self.period > 1 else fingerprint

    def successors_in_a_fork(self, world: World, batch: list[_State]) -> list[_State]:
        """A pool of threads would share the world itself."""
        return self.successors(world.fork(), (), batch)

    def successors(self, world: World, seen: Container[str], batch: list[_State]) -> list[_State]:
        game, found = self.game, dict[str, _State]()
        for state in batch:
            world.restore(state.snapshot)
            for number, move in enumerate(game.worth_trying(world, self._left(state), state.moves)):
                if number:
                    world.restore(state.snapshot)
                game.turn(world, MOVES[move])
                digest = self.digest(world)
                if digest in seen or digest in found or (outcome := game.outcome(world)) == "lost":
                    continue
                is_plain = self.period == 1 and game.was_only_a_step(world)
                way, steps = state.moves + move, (state.plain_steps + 1) * is_plain
                found[digest] = _State(way, world.snapshot(), digest, bool(outcome), steps)
        return list(found.values())

    def _left(self, state: _State) -> str:
        """Return the moves, less those that are known to lead to this state or the one before."""
        if state.plain_steps < 2:
            return self.moves
        return self.moves.replace(".", "").replace(_BACK[state.moves[-1]], "")
