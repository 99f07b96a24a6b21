"""The solver, against a plain search that copies whole worlds and compares whole states."""

import multiprocessing
import random
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from sample_games import Goal, Ice, Player, Pull

from jostle import Body, Direction, Force, GridGame, Position, World, physics, settle, solve
from jostle.demos import solver
from jostle.demos.base import Demo
from jostle.engine import InvalidType, InvalidValue
from jostle.systems import solving
from jostle.systems.game import Game, actions_in, each_turn


class OnGoal(Pull):
    def outcome(self, world):
        return "won" if world.at(world.get(world.first(Player), Position), Goal) else None


class Blinking(OnGoal):
    """To be on a spike in an odd tick is to lose, so a wait can matter."""

    legend = {**Pull.legend, "$": Force(Direction.UP)}

    def turn(self, world, way):
        if way is None or world.move(world.first(Player), way):
            world.step()

    def outcome(self, world):
        cell = world.get(world.first(Player), Position)
        return "lost" if world.tick % 2 and world.at(cell, Force) else super().outcome(world)


class Falling(OnGoal):
    def systems(self):
        return physics(gravity=Direction.DOWN)

    def turn(self, world, way):
        if way:
            world.move(world.first(Player), way)
        settle(world)


def plain_search(game):
    """Return the length of a shortest solution, or None."""
    layer, seen, depth = [game.start()], set(), 0
    while layer:
        following = []
        for world in layer:
            key = repr(world.query(Position)), world.tick % 4
            if game.outcome(world) == "won":
                return depth
            if key not in seen and not game.outcome(world):
                seen.add(key)
                for action in game.actions(world):
                    game.turn(fork := world.fork(), action)
                    following.append(fork)
        layer, depth = following, depth + 1
    return None


def wins(game, moves):
    world = game.start()
    outcomes = [game.outcome(world) for _ in each_turn(game, world, moves)]
    return outcomes == [None] * (len(outcomes) - 1) + ["won"]


@pytest.mark.parametrize(
    ("kind", "things", "sign"),
    [(Pull, "@$.#", ""), (Ice, "@$.", "[x]"), (Blinking, "@.$$$$###", "."), (Falling, "@.$##", "")],
)
def test_the_solver_agrees_with_a_plain_search(kind, things, sign):
    rng, answers = random.Random(3), []
    for _ in range(40):
        cells = "".join(rng.sample(things.ljust(12), 12))
        game = kind("/".join(["#" * 6, *(f"#{cells[k : k + 4]}#" for k in (0, 4, 8)), "#" * 6]))
        answers.append(moves := solve(game))
        assert (moves and len(list(actions_in(moves)))) == plain_search(game)
        assert moves is None or wins(game, moves)
    assert None in answers and any(moves and sign in moves for moves in answers)


def test_a_game_that_has_ended_needs_no_search():
    assert (solve(Pull("@*")), solve(Pull("###/#@#/###/.  "))) == ("", None)
    with pytest.raises(InvalidType, match="instance of GridGame"):
        solve(Pull)


def test_it_reports_its_progress_and_raises_when_it_gives_up():
    seen = []
    with pytest.raises(solving.GaveUp, match="within 50 states"):
        solve(Pull("@."), max_states=50, progress=lambda *counts: seen.append(counts))
    assert seen[:3] == [(5, 1), (13, 2), (25, 3)]


def test_a_longer_period_is_the_games_to_state_and_an_order_of_its_own_needs_one():
    class Slow(GridGame):
        def turn(self, world, action):
            world.resources["won"] = action is Direction.UP and world.tick % 7 == 6
            world.step()

        def outcome(self, world):
            return "won" if world.resources.get("won") else None

    class Stated(Slow):
        period = 7

    class Ordered(Slow):
        def systems(self):
            return physics(order=lambda tick: list(Direction))

    assert (solve(Slow()), len(solve(Stated()))) == (None, 7)
    with pytest.raises(InvalidValue, match=r"Ordered has an order .* needs a period"):
        solve(Ordered())


def test_what_comes_and_goes_within_a_turn_makes_no_new_state_and_a_fingerprint_merges_more():
    class Sparks(Pull):
        def turn(self, world, way):
            world.despawn(world.spawn())
            super().turn(world, way)

    class Counting(Pull):
        def turn(self, world, way):
            world.resources["turns"] = world.resources.get("turns", 0) + 1
            super().turn(world, way)

        def fingerprint(self, world):
            return world.get(world.first(Player), Position)

    assert solve(Sparks("####/#@.#/####"), max_states=9) is None
    assert solve(Counting("####/#@.#/####"), max_states=9) is None


class Locked(Game):
    """A plain game: its door opens only to a key that is pressed in an odd tick."""

    keys = {"o": "open"}

    def start(self):
        return World(physics())

    def press(self, world, key):
        world.resources["open"] = world.tick % 2

    def outcome(self, world):
        return "won" if world.resources.get("open") else None


def test_a_plain_game_and_a_demo_get_their_keys_and_the_ticks_parity():
    class LockedDemo(Locked, Demo):
        pass

    assert (solve(Locked()), solver.solve(Locked()), solver.solve(LockedDemo())) == (
        "U[o]",
        "L[o]",
        "L[o]",
    )


def test_a_demos_hints_get_the_moves_so_far():
    class Hinted(Demo):
        def start(self):
            world = World(physics())
            world.spawn(Position(0, 0), Body())
            return world

        def move(self, world, direction):
            world.push(1, direction)

        def worth_trying(self, world, moves, so_far):
            assert not world.resources
            return "R" if so_far.endswith("D") else "D"

        def outcome(self, world):
            return "won" if world.get(1, Position) == (2, 2) else None

    assert solver.solve(Hinted()) == "DRDR"


ROOMY = "########/#@     #/# $ $  #/#      #/#   . .#/#      #/########"


@pytest.mark.compiled
def test_a_pool_gives_the_same_answer():
    game, depths = Pull(ROOMY.replace(" .#", ". #")), []

    class Counting:
        def map(self, job, batches):
            depths.append(pool)
            return pool.map(job, batches)

    for pool in ThreadPoolExecutor(2), ProcessPoolExecutor(2, multiprocessing.get_context("spawn")):
        with pool:
            assert solve(game, pool=Counting()) == solve(game) is not None
        assert pool in depths


@pytest.mark.compiled
def test_a_state_takes_no_more_memory_in_a_large_level():
    class Scenic(Pull):
        legend = {**Pull.legend, "t": Body(static=True)}

    def growth(trees):
        game, sizes = Scenic("/".join([ROOMY.replace(".", "#", 1), *["t" * 100] * trees])), []
        game.outcome = lambda world: None
        tracemalloc.start()
        with pytest.raises(solving.GaveUp):
            solve(
                game,
                max_states=600,
                progress=lambda *_: sizes.append(tracemalloc.get_traced_memory()[0]),
            )
        tracemalloc.stop()
        return sizes[-1] - sizes[0]

    assert growth(100) < 2 * growth(3)
