"""A breadth-first solver that spreads over processes: worlds and snapshots can be pickled."""

from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

from ..engine import Snapshot, StateError, World
from .base import MOVES, Demo

_BATCH = 64  # states to a job: enough to be worth sending to another process


class _State(NamedTuple):
    """This is a position that the search has reached, with the way to it."""

    moves: str
    snapshot: Snapshot
    digest: str
    won: bool


def solve(
    game: Demo, *, pool: Executor | None = None, moves: str = "LURD", max_states: int = 100_000
) -> str | None:
    """Return a shortest solution made of `moves`, or None if there is none.

    Add `"."` to allow waiting. With a `pool`, such as a `ProcessPoolExecutor`, each depth is shared
    out and the answer is the same. States with the same `game.fingerprint` count as one; by default
    that is the state hash without the tick. Raises `StateError` after `max_states`.
    """
    world = game.start()
    if game.outcome(world) == "won":
        return ""
    frontier = [_State("", world.snapshot(), game.fingerprint(world), False)]
    seen = {frontier[0].digest}
    expand = partial(_successors, game, world, moves)
    while frontier:
        batches = [frontier[at : at + _BATCH] for at in range(0, len(frontier), _BATCH)]
        frontier = []
        for found in pool.map(expand, batches) if pool else map(expand, batches):
            for state in found:
                if state.won:
                    return state.moves
                if state.digest not in seen:
                    seen.add(state.digest)
                    frontier.append(state)
            if len(seen) > max_states:
                raise StateError(f"no solution within {max_states:,} states: raise max_states")
    return None


def _successors(game: Demo, original: World, moves: str, batch: list[_State]) -> list[_State]:
    world = original.fork()  # a pool of threads would share the original
    found: dict[str, _State] = {}
    for state in batch:
        for move in moves:
            world.restore(state.snapshot)
            game.turn(world, MOVES[move])
            digest, outcome = game.fingerprint(world), game.outcome(world)
            if outcome != "lost" and digest not in found:
                found[digest] = _State(state.moves + move, world.snapshot(), digest, bool(outcome))
    return list(found.values())
