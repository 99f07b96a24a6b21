import tracemalloc

import numpy as np
import pytest

from jostle.components import (
    Body,
    Direction,
    Force,
    ForceField,
    LineCollider,
    Position,
    Sensor,
    Shape,
    Weld,
)
from jostle.engine import Cause, InvalidType, InvalidValue, Push, StateError, System, World
from jostle.engine._world import internals_of
from jostle.engine.levels import Piece
from jostle.systems import ForceScheduler, MovementClaim, Schedule, physics, settle
from jostle.systems.testing import Scene, assert_steps

UP, DOWN, LEFT, RIGHT = Direction
RULES = ["alternate", "sum", "flow"]
ADDING = ["sum", "flow"]

TABLE = [
    (RULES, None, ">oo..", ".>oo.", "..>oo"),
    (RULES, None, ">oo#", ">oo#", ">oo#"),
    (RULES, None, ">>...", ".>>..", "..>>."),
    (RULES, None, ">AAo..", ".>AAo.", "..>AAo"),
    (["alternate"], None, ".><.", "><..", ".><."),
    (ADDING, None, ".><.", ".><.", ".><."),
    (ADDING, None, ">><..", ".>><.", "..>><"),
    (["alternate"], None, "#>.<#", "#><.#", "#.><#"),
    (ADDING, None, "#>.<#", "#><.#", "#><.#"),
    (RULES, DOWN, "AA.BB/#..../.....", "AA.../#..BB/.....", "AA.../#..../...BB"),
    (RULES, DOWN, ">../#.#/###", ".>./#.#/###", ".../#>#/###"),
    (["flow"], None, ">v/^<", "^>/<v"),
]


@pytest.mark.parametrize(
    ("rule", "gravity", "boards"),
    [(rule, g, boards) for rules, g, *boards in TABLE for rule in rules],
)
def test_the_table_of_rules(rule, gravity, boards):
    assert_steps(*boards, systems=physics(rule, gravity=gravity))


@pytest.mark.parametrize("rule", RULES)
class TestFaultsOfOtherGames:
    def test_two_bodies_never_swap_places(self, rule):
        scene = Scene("#><#", physics(rule))
        assert [scene.step().moved for _ in range(4)] == [[]] * 4

    def test_two_bodies_never_enter_one_cell(self, rule):
        assert_steps(".v./>.#/.#.", ".../>v#/.#.", systems=physics(rule))

    def test_a_leader_that_is_leaving_does_not_block_its_follower(self, rule):
        assert_steps("../>^", ".^/.>", systems=physics(rule))
        assert_steps("..<<", ".<<.", systems=physics(rule))

    @pytest.mark.parametrize("way", Direction)
    def test_a_belt_carries_its_load_one_cell_a_tick(self, rule, way):
        world = World(physics(rule))
        world.spawn_many([(way[0] * k, way[1] * k) for k in range(5)], ForceField(way))
        crate = world.spawn(Position(0, 0), Body())
        for k in (1, 2, 3, 4, 5, 5):
            world.step()
            assert world.cells(crate) == [(way[0] * k, way[1] * k)]

    def test_a_belts_force_ends_with_the_belt(self, rule):
        scene = assert_steps("o...", ".o..", systems=physics(rule), floor=">>>>")
        scene.world.despawn(scene.all(">")[1])
        assert scene.step().moved == []

    def test_a_supported_body_does_not_stop_another_from_falling(self, rule):
        assert_steps("oo/#./..", "o./#o/..", systems=physics(rule, gravity=DOWN))

    def test_a_blocked_move_raises_no_event(self, rule):
        scene = Scene(">.", physics(rule), floor="._")
        scene.world.spawn(LineCollider([(1, 0), (1, 1)]))
        report = scene.step()
        assert (report.moved, report.moves, report.entered, report.passes) == ([], {}, [], [])

    @pytest.mark.parametrize("wait", range(4))
    def test_a_walker_falls_into_a_hole_on_every_tick(self, rule, wait):
        scene = Scene("o../#.#/###", physics(rule, gravity=DOWN))
        for _ in range(wait):
            scene.step()
        scene.world.add(scene["o"], Force(RIGHT))
        assert settle(scene.world)
        scene.expect(".../#>#/###")


def test_a_full_belt_loop_turns():
    boards = "AB/DC", "DA/CB", "CD/BA", "BC/AD", "AB/DC"
    assert_steps(*boards, systems=physics("flow"), floor=">v/^<")


def test_a_fed_belt_backs_up_and_spills_nothing():
    scene = Scene(".../.../..#", physics("flow"), floor=">>v/..v/...")
    for _ in range(20):
        if not scene.world.body_at((0, 0)):
            scene.world.spawn(Position(0, 0), Body())
        scene.step()
    scene.expect("ooo/..o/..#")


@pytest.mark.parametrize("out", Direction)
def test_every_feeder_of_a_three_way_merge_delivers(out):
    world = World(physics("flow"))
    feeders = [(-way[0], -way[1]) for way in Direction if way != out.opposite]
    for x, y in feeders:
        world.spawn(Position(x, y), ForceField(Direction((-x, -y))))
    world.spawn(Position(0, 0), ForceField(out))
    world.spawn(Position(*out), Sensor())
    source, delivered = {}, []
    for _ in range(41):
        source |= {world.spawn(Position(*c), Body()): c for c in feeders if not world.body_at(c)}
        for _, crate in world.step().entered:
            delivered.append(source[crate])
            world.despawn(crate)
    assert len(delivered) == 40
    assert min(map(delivered.count, feeders)) >= 10


@pytest.mark.parametrize("rule", RULES)
def test_welded_bodies_move_as_one_for_as_long_as_both_exist(rule):
    scene = Scene(">.../o...", physics(rule))
    weld = scene.world.spawn(Weld(scene[">"], scene["o"]))
    scene.step()
    scene.expect(".>../.o..")
    scene.world.add(scene["o"], Body(static=True))
    assert scene.step().moved == []
    scene.world.despawn(scene["o"])
    assert scene.step().moved == [scene[">"]]
    scene.world.despawn(weld)


def test_interlocked_bodies_push_each_other_round_a_cycle():
    assert_steps(">ABAB.", ".>ABAB")
    assert_steps(">ABAB#", ">ABAB#")


def test_a_sokoban_player_moves_one_box_but_not_two():
    legend = {"@": [Body(), Force(RIGHT, 2)], "$": Body(resistance=1)}
    assert_steps("@$.$.", ".@$$.", ".@$$.", legend=legend)


def test_a_force_is_tried_again_once_another_has_lightened_its_group():
    legend = dict.fromkeys("ABC", Piece(Body(), Force(RIGHT, 2), join="all"))
    legend |= dict.fromkeys("XYZ", Piece(Body(resistance=1), join="all"))
    assert_steps("AX./BX./BY./CY./CZ.", ".AX/.BX/.BY/.CY/.CZ", legend=legend)


@pytest.mark.parametrize(
    ("rule", "drawing", "cause", "by"),
    [
        ("alternate", ">o#", Cause.WALL, "#"),
        ("alternate", ">AA#", Cause.WALL, "#"),
        ("alternate", ">oH", Cause.RESISTANCE, "H"),
        ("alternate", ">../.^.", Cause.CLAIMED, "^"),
        ("sum", ">o<", Cause.OPPOSED, "<"),
        ("sum", ">AA<", Cause.OPPOSED, "<"),
    ],
)
def test_the_report_names_what_stopped_a_force(rule, drawing, cause, by):
    scene = Scene(drawing, physics(rule), legend={"H": Body(resistance=5)})
    assert scene.step().blocked[0] == (scene[">"], RIGHT, cause, scene[by])


def test_the_report_names_lines_weights_queues_and_the_edge():
    scene = Scene(">.")
    fence = scene.world.spawn(LineCollider([(1.5, 0.5), (1.5, 9)]))
    assert scene.step().blocked == [(1, RIGHT, Cause.LINE, fence)]
    lifting = Scene("./^/#", physics("sum", gravity=DOWN))
    assert lifting.step().blocked == [(1, UP, Cause.WEIGHT, 1)]
    queue = Scene("oo", physics("flow"), floor=">")
    assert queue.step().blocked == [(1, RIGHT, Cause.IN_THE_WAY, 2)]
    world = World(physics())
    world.spawn(Position(2**30, 0), Body(), Force(RIGHT))
    assert world.step().blocked == [(1, RIGHT, Cause.EDGE, None)]


def test_sensors_report_arrivals_and_departures_in_order():
    scene = Scene(">>..", floor=".__.")
    (a, b), (first, second) = scene.all(">"), scene.all("_")
    report = scene.step()
    assert (report.entered, report.left) == ([(first, a), (second, b)], [])
    report = scene.step()
    assert (report.entered, report.left) == ([(second, a)], [(first, a), (second, b)])


def test_a_wide_sensor_heeds_its_mask_and_notices_despawning():
    scene = Scene(">.../>...")
    crate, ghost = scene.all(">")
    scene.world.add(ghost, Body(layer=2))
    plate = scene.world.spawn(Position(1, 0), Shape.rectangle(3, 2), Sensor(mask=1))
    assert [scene.step().entered for _ in range(2)] == [[(plate, crate)], []]
    scene.world.despawn(crate)
    assert scene.step().left == [(plate, crate)]


def test_settle_says_whether_the_world_came_to_rest():
    scene = Scene(">..#")
    assert settle(scene.world) == (True, 3)
    endless = Scene(">").world
    assert not settle(endless, max_ticks=7)
    assert endless.tick == 7


def test_settle_waits_for_what_a_late_system_has_set_going():
    class Trapdoor(System):
        def update(self, world):
            if world.has(2, Body):
                world.remove(2, Body)
            world.add(3, Body(static=True))  # no change
            world.push(3, UP)  # in vain

    scene = Scene("o/#/./#", [*physics(gravity=DOWN), Trapdoor()])
    assert settle(scene.world) == (True, 4)
    assert scene.world.cells(1) == [(0, 2)]


def test_settle_waits_for_a_splitter_to_try_its_other_way():
    scene = Scene("#./o.", physics("flow"), floor="../^.")
    scene.world.spawn(Position(0, 1), ForceField(RIGHT))
    assert settle(scene.world)
    scene.expect("#./.o")


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("height", [1, 2])
def test_a_chain_of_a_hundred_thousand_moves_and_then_jams(rule, height):
    world, count = World(physics(rule)), 100_000
    cells = np.column_stack([np.random.default_rng(1).permutation(count), np.zeros(count)])
    ids = world.spawn_many(cells, Body(), Shape.rectangle(1, height), Force(RIGHT))
    wall = world.spawn(Position(count + 1, 0), Body(static=True))
    assert world.step().moved == ids
    report = world.step()
    assert (report.moved, report.blocked[-1]) == ([], (ids[-1], RIGHT, Cause.WALL, wall))


def test_a_pile_is_lifted_only_by_more_than_its_weight():
    for extra, moved in (0, 0), (1, 2501):
        world = World(physics("sum", gravity=DOWN))
        bricks = [(2 * k + y % 2, -y) for y in range(50) for k in range(50)]
        world.spawn_many(bricks, Body(), Shape.rectangle(2, 1))
        world.spawn(Position(0, 1), Shape.rectangle(101, 1), Body(), Force(UP, 2501 + extra))
        assert len(world.step().moved) == moved


@pytest.mark.compiled
def test_distance_between_bodies_costs_no_memory():
    def peak(gap):
        tracemalloc.start()
        world = World(physics())
        world.spawn_many([(0, 0), (gap, gap)], Body(), Force(RIGHT))
        world.step()
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(1)
    assert peak(10**9) < peak(1) + 1000


def test_a_long_journey_leaves_no_memory_behind():
    scene = Scene(">")
    settle(scene.world, max_ticks=3000)
    assert scene.world.cells(1) == [(3000, 0)]
    used, new = (internals_of(w).state.store.bundles.grid for w in (scene.world, World()))
    assert len(used.cells) == len(new.cells)


class TestScheduler:
    def test_alone_it_lists_every_force_and_moves_nothing(self):
        scene = Scene(">AA", [ForceScheduler()], floor=".^^")
        scene.world.spawn(Force(LEFT, 3, on=2))
        scene.world.spawn(Force(LEFT, on=99))
        scene.world.push(1, DOWN, 2)
        expected = [(1, DOWN, 2, False), (1, RIGHT, 1, False), (2, LEFT, 3, False)]
        assert list(scene.step().schedule) == expected + [(2, UP, 1, True)] * 2
        assert len(scene.step().schedule) == 4
        scene.expect(">AA")

    def test_the_order_turns_about_each_tick(self):
        world = World([ForceScheduler()])
        even = UP, DOWN, LEFT, RIGHT
        assert [world.step().schedule.order for _ in range(3)] == [even, even[::-1], even]

    def test_an_order_of_ones_own_decides_who_wins(self):
        systems = physics(order=lambda tick: [RIGHT, LEFT, UP, DOWN])
        assert_steps("><..", ".><.", "..><", systems=systems)

    def test_an_order_that_goes_bad_later_loses_no_push(self):
        scene = Scene("o", physics(order=lambda tick: list(Direction)[tick:]))
        scene.step()
        scene.world.push(1, RIGHT)
        with pytest.raises(InvalidValue, match="each of the four"):
            scene.step()
        assert scene.world.take_pushes() == [Push(1, RIGHT)]


class TestMovementAlone:
    def test_it_follows_any_schedule(self):
        class Fixed(System):
            schedule = Schedule([Push(1, RIGHT), Push(7, UP)], Direction)

            def update(self, world):
                world.report.schedule = self.schedule

        assert_steps("oo..", ".oo.", "..oo", systems=[Fixed(), MovementClaim()])

    def test_it_needs_a_schedule(self):
        with pytest.raises(StateError, match="ForceScheduler"):
            World([MovementClaim()]).step()

    def test_the_systems_can_be_updated_by_hand(self):
        scene = Scene(">..", [])
        for _ in range(2):
            for system in physics():
                system.update(scene.world)
        scene.expect("..>")

    def test_a_held_body_is_as_good_as_a_wall(self):
        class Freeze(System):
            def update(self, world):
                world.report.claims.hold(2)

        scene = Scene(">o.")
        scene.world.systems.add(Freeze(), before=MovementClaim)
        report = scene.step()
        assert (list(report.claims), report.moved) == ([2], [])
        assert report.blocked == [(1, RIGHT, Cause.CLAIMED, 2)]

    def test_a_body_despawned_after_scheduling_leaves_no_force_on_its_successor(self):
        class Swap(System):
            def update(self, world):
                world.despawn(1)
                world.spawn(Position(0, 0), Body())

        scene = Scene(">.")
        scene.world.systems.add(Swap(), after="ForceScheduler")
        assert (scene.step().moved, scene.world.report.blocked) == ([], [])


def test_a_mover_of_ones_own_needs_only_public_names():
    class NoPushing(System):
        def update(self, world):
            world.report.claims.move([], UP)
            for entity, way, *_ in world.report.schedule:
                x, y = world.get(entity, Position)
                if not world.body_at((x + way[0], y + way[1])):
                    world.report.claims.move([entity], way)

    scene = Scene(">.o.")
    scene.world.systems.replace(MovementClaim, NoPushing())
    assert [scene.step().moves for _ in range(2)] == [{1: RIGHT}, {}]
    assert scene.world.report.passes == []
    assert scene.world.raycast((0, 0.5), RIGHT).point == (1, 0.5)
    with pytest.raises(StateError, match="over"):
        scene.world.report.claims.move([1], LEFT)


@pytest.mark.parametrize(
    ("moves", "words"),
    [([[1]], "taken by entity 2"), ([[3]], "static"), ([[1, 2], [2]], "claimed")],
)
def test_claims_refuse_moves_that_would_break_the_world(moves, words):
    class Careless(System):
        def update(self, world):
            for bodies in moves:
                world.report.claims.move(bodies, RIGHT)

    with pytest.raises(InvalidValue, match=words):
        Scene("oo..#", [Careless()]).step()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: physics("add"), InvalidValue, "unknown rule 'add'"),
        (
            lambda: physics(order=lambda tick: [UP, UP, LEFT, RIGHT]),
            InvalidValue,
            "each of the four",
        ),
        (lambda: physics(order=list(Direction)), InvalidType, "function of the tick"),
        (lambda: physics(gravity="down"), InvalidType, "gravity must be a Direction"),
        (lambda: Scene("o").world.push(1, UP, -1), InvalidValue, "strength -1"),
    ],
)
def test_bad_settings_are_refused_at_once(call, error, words):
    with pytest.raises(error, match=words):
        call()
