"""Search any game for a shortest solution."""

import math
from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple, Protocol

from ..components import _checks as check
from ..engine import InvalidValue, Snapshot, StateError, World
from ..engine._seams.for_games import Action, digest_without, written
from ._movement import MovementClaim
from ._scheduler import ForceScheduler, has_own_order
from .game._any_game import actions_of, outcome_of, play_turn, start_of
from .game._game import Game
from .game._grid_game import GridGame

__all__ = ["GaveUp", "Pool", "solve"]

_BATCH = 128  # states to a job: enough to be worth sending to another process
_BUILT_IN_PERIOD = 4  # ticks after which the order of directions repeats, under every rule

_Way = tuple["_Way", Action] | None
"""The way to a state: that to the one before, which its other successors share, and an action."""


class GaveUp(StateError):
    """A search has met more states than it was allowed."""


class Pool(Protocol):
    """A pool runs jobs elsewhere, as a `ProcessPoolExecutor` or Ray's `Pool` does."""

    def map(self, job: Callable[[Any], Any], batches: Iterable[Any], /) -> Iterable[Any]:
        """Return the job's result for each batch, in order."""


def solve(
    game: Game,
    *,
    max_states: int = 1_000_000,
    pool: Pool | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> str | None:
    """Return a shortest solution as `play_moves` takes it, or None if there is none.

    It tries each of the game's `actions` in each state, breadth first. None is exact if the rules
    read only the world, as `state_hash` sees it, and `world.tick % period`. If the game has a
    method `fingerprint(world)`, states for which that is equal count as one. It raises `GaveUp`
    after `max_states`.

    With a `pool`, each depth is shared out, and the answer is the same. `progress` is called often,
    with the number of states and the depth.
    """
    limit, world = check.amount("max_states", max_states), start_of(game)
    search = _Search(game, _period_of(game, world), getattr(game, "fingerprint", None))
    if outcome := outcome_of(game, world):
        return "" if outcome == "won" else None
    seen = {search.key_of(world)}
    states: list[Snapshot] = [world.snapshot()]
    ways: list[_Way] = [None]
    for depth in range(1, limit + 2):
        if pool and len(states) > _BATCH:
            results = pool.map(partial(search.successors_in_a_fork, world), _batches(states))
        else:
            results = map(partial(search.successors, world, seen), _batches(states))
        earlier, states, ways = ways, [], []
        for batch, successors in enumerate(results):
            for parent, action, key, state in successors:
                way = earlier[batch * _BATCH + parent], action
                if state is None:
                    return written(_actions_on(way))
                if key not in seen:
                    seen.add(key)
                    states.append(state)
                    ways.append(way)
            if progress:
                progress(len(seen), depth)
            if states and len(seen) > limit:
                raise GaveUp(f"no solution within {limit:,} states: raise max_states")
        if not states:
            break
    return None


def _batches(states: list[Snapshot]) -> Iterator[list[Snapshot]]:
    """Take the states out of their list, so that each is freed once it has been searched."""
    while batch := states[:_BATCH]:
        del states[:_BATCH]
        yield batch


def _actions_on(way: _Way) -> list[Action]:
    actions = []
    while way:
        way, action = way
        actions.append(action)
    return actions[::-1]


def _period_of(game: Game, world: World) -> int:
    period = getattr(game, "period", None)
    if isinstance(game, GridGame) and period is not None:
        return check.whole("period", period, 1, check.MAX_AMOUNT)
    if type(period) is int and period > 0:  # a plain game may mean something else by that name
        return math.lcm(period, _BUILT_IN_PERIOD)
    has = [
        any(isinstance(x, kind) for x in world.systems) for kind in (ForceScheduler, MovementClaim)
    ]
    if has_own_order(world.systems) or has == [False, True]:
        raise InvalidValue(
            f"{type(game).__name__} has an order of directions of its own, so it needs a period: "
            "the number of ticks after which its rules repeat"
        )
    return _BUILT_IN_PERIOD


class _Successor(NamedTuple):
    """This is where an action leads from one state of a batch. A win has no state."""

    parent: int
    action: Action
    key: Hashable
    state: Snapshot | None


class _Search(NamedTuple):
    """This is what every job of one search needs."""

    game: Game
    period: int
    fingerprint: Callable[[World], Hashable] | None

    def key_of(self, world: World) -> Hashable:
        """Return a small value that is equal for states that have the same future."""
        phase = world.tick % self.period
        if self.fingerprint is None:
            # The next id is left out, since a new entity gets the highest one in any case.
            return int(digest_without(world, "tick", "next_id"), 16) + (phase << 128)
        if isinstance(mark := self.fingerprint(world), str):
            mark = mark.encode(errors="surrogatepass")
        return blake2b(mark, digest_size=16).digest() if isinstance(mark, bytes) else mark, phase

    def successors_in_a_fork(self, world: World, batch: list[Snapshot]) -> list[_Successor]:
        """A pool of threads would share the world itself."""
        return self.successors(world.fork(), (), batch)

    def successors(
        self, world: World, seen: Container[Hashable], batch: list[Snapshot]
    ) -> list[_Successor]:
        """Return the new states that one turn leads to, up to the first win."""
        game, found = self.game, dict[Hashable, _Successor]()
        for parent, state in enumerate(batch):
            world.restore(state)
            for number, action in enumerate(actions_of(game, world)):
                if number:
                    world.restore(state)
                play_turn(game, world, action)
                if (outcome := outcome_of(game, world)) == "won":
                    return [*found.values(), _Successor(parent, action, None, None)]
                if not outcome and (key := self.key_of(world)) not in seen and key not in found:
                    found[key] = _Successor(parent, action, key, world.snapshot())
        return list(found.values())
