"""How the loop shows a turn that it has played at once."""

from itertools import groupby

import pytest
from sample_games import Crate, Ice, Player, Pull

from jostle import Body, Direction, Force, GridGame, Look, Position, World, physics, settle
from jostle.engine import StateError, skipped
from jostle.systems import view
from jostle.systems.game import Game, Sprite

UP, DOWN, LEFT, RIGHT = Direction


class Watched:
    """It notes what the hooks see."""

    def __init__(self, *level):
        super().__init__(*level)
        self.cells, self.places, self.heard = [], [], []

    def annotate(self, world, canvas):
        self.cells.append([tuple(cell) for _, (cell, _) in world.query(Position, Body)])
        self.places.append(canvas.center_of(self.player(world)))

    def on_event(self, world, event):
        self.heard.append((event, world.get(self.player(world), Position).x))

    def outcome(self, world):
        return None

    @property
    def pictures(self):
        return [cells for cells, _ in groupby(self.cells)]


class Rink(Watched, Ice):
    pass


def test_a_turn_is_played_at_once_and_then_slides_evenly_from_picture_to_picture(desk):
    desk = desk(game := Rink("@   #"))
    desk.tap("right")
    assert desk.loop.world.get(game.player(desk.loop.world), Position) == (3, 0)
    desk.wait(0.6, draws=True)
    assert [cells[1] for cells in game.pictures] == [(0, 0), (1, 0), (2, 0), (3, 0)]
    strides = [b[0] - a[0] for a, b in zip(game.places, game.places[1:], strict=False)]
    assert 0 <= min(strides) <= max(strides) < 0.16 and game.places[-1] == (3.5, 0.5)
    assert game.heard == [(0, 1), (1, 2), (2, 3)]


def test_things_that_move_once_share_a_picture(desk):
    game = type("Pulling", (Watched, Pull), {})("$@ ")
    desk = desk(game)
    desk.tap("right")
    desk.wait(0.3, draws=True)
    assert game.pictures == [[(1, 0), (0, 0)], [(2, 0), (1, 0)]]
    assert any(1.6 < x < 2.4 for x, _ in game.places)


class Ledge(Watched, Pull):
    def systems(self):
        return physics(gravity=DOWN)

    def turn(self, world, way):
        world.move(world.first(Player), way)
        settle(world)


def test_a_step_and_each_tick_of_a_fall_have_their_own_pictures(desk):
    desk = desk(game := Ledge("@ /# /# /##"))
    desk.tap("right")
    desk.wait(1, draws=True)
    assert [cells[1] for cells in game.pictures] == [(0, 0), (1, 0), (1, 1), (1, 2)]
    assert all(x == 1.5 or y == 0.5 for x, y in game.places), "it cut the corner"
    desk.tap("z")
    assert desk.loop.world.get(game.player(desk.loop.world), Position) == (0, 0)


def test_a_key_skips_to_the_end_and_each_event_is_heard_once(desk):
    desk = desk(game := Rink("#@     #"))
    desk.tap("right", then=0.05)
    desk.tap("z", "y")
    desk.wait(1)
    assert game.heard == [(number, number + 2) for number in range(5)]


def test_after_two_hundred_pictures_only_the_last_is_shown(desk):
    desk = desk(game := Rink("@"))
    desk.tap("right")
    for _ in range(260):
        desk.loop.draw(desk.surface)
        desk.loop.update(0.12)
    assert [x for ((x, _),) in game.pictures] == [*range(201), 300]
    assert [event for event, _ in game.heard] == list(range(300))


@pytest.mark.parametrize("is_plain", [False, True])
def test_a_crate_that_falls_for_ever_holds_up_no_key(desk, is_plain):
    class Plain(Game):
        settles, start, player = (
            True,
            Ledge("#@$/## ").start,
            staticmethod(lambda world: world.first(Player)),
        )

    desk = desk(Plain() if is_plain else Ledge("#@$/## "))
    desk.key("KEYDOWN", "up")
    desk.wait(0.2)
    ticks = desk.loop.world.tick
    desk.wait(0.7)  # it repeats
    assert desk.loop.world.tick > max(ticks, 1000)


def test_the_display_world_has_each_ticks_report_and_the_skipped_components(desk):
    @skipped
    class Tint:
        pass

    class Drifting(GridGame):
        def start(self):
            world = World(physics())
            world.spawn(Position(0, 0), Body(), Force(RIGHT), Tint())
            return world

        def turn(self, world, action):
            for _ in range(3):
                world.step()
            world.despawn(1)

        def annotate(self, world, canvas):
            seen.append((world.report.tick, world.report.moved, len(world.query(Tint))))

        def after_live_tick(self, world, report):
            ticks.append((report.tick, world.get(1, Position).x))

    seen, ticks = [], []
    desk = desk(Drifting())
    desk.tap("space")
    desk.wait(1, draws=True)
    assert [x for x, _ in groupby(seen)] == [
        (-1, [], 1),
        *((k, [1], 1) for k in range(3)),
        (2, [1], 0),
    ]
    assert ticks == [(0, 1), (1, 2), (2, 3)]


def test_the_banner_waits_for_the_last_picture(desk):
    class Gliding(Ice):
        def outcome(self, world):
            return "won" if world.get(world.first(Player), Position).x == 6 else None

    desk = desk(Gliding("@      #"))
    desk.tap("right")
    greens = []
    for _ in range(2):
        desk.wait(0.4)
        greens.append((desk.picture() == Look("green").color).all(axis=2).any())
    assert greens == [False, True]


def test_the_inspector_steps_through_the_pictures(desk):
    desk = desk(game := Ledge("@ /# /# /##"))
    desk.tap("p", "right")
    for key in ".", ".", ",", ",":
        desk.tap(key, then=0.2)
        desk.picture()
    assert game.places[1:] == [(1.5, 0.5), (1.5, 1.5), (1.5, 1.5), (1.5, 2.5)]


def test_the_loop_raises_for_a_push_that_no_step_follows(desk):
    class Forgetful(Pull):
        def turn(self, world, way):
            world.push(world.first(Player), way)

    with pytest.raises(StateError, match="never stepped"):
        desk(Forgetful("@.")).tap("up", then=0.1)


def test_a_gif_shows_each_picture_and_announces_no_event(pygame, tmp_path):
    pytest.importorskip("PIL")
    view.save_gif(game := Rink("@   #"), tmp_path / "a.gif", [RIGHT], size=(120, 120))
    assert (len(game.pictures), game.heard) == (4, [])


class Walker(Watched, GridGame):
    rate, legend = 30, {"@": [Body(), Look(slide=6)]}

    def turn(self, world, action):
        if (turns := world.resources.get("turns", 0)) % 6 == 0 and turns < 18:
            world.move(self.player(world), (1, turns == 6))
        world.resources["turns"] = turns + 1


def test_a_slide_spreads_each_step_over_its_ticks(desk):
    desk(game := Walker("@")).wait(1, draws=True)
    strides = [b[0] - a[0] for a, b in zip(game.places, game.places[1:], strict=False)]
    assert strides[:35] == pytest.approx([1 / 12] * 35) and game.places[-1] == (3.5, 1.5)


def test_a_slide_goes_on_in_a_loop_of_ones_own_and_ends_at_a_teleport(pygame):
    world = World(physics())
    walker = world.spawn(Position(0, 0), Body(), Look(slide=4))
    own, surface, places = view.View(world), pygame.Surface((64, 64)), []
    world.push(walker, RIGHT)
    for tick in range(3):
        world.step()
        if tick == 2:
            world.add(walker, Position(5, 0))
        places.append(own.draw(surface, alpha=0.5).center_of(walker)[0])
    assert places == [0.625, 0.875, 5.5]


def test_a_sprite_plays_once_from_when_each_entity_gets_it(desk, pygame):
    frames = [pygame.Surface((2, 2)) for _ in range(3)]
    for frame, red in zip(frames, (100, 150, 200), strict=True):
        frame.fill((red, 0, 0))

    class Blasts(GridGame):
        bounds, sprites = (0, 0, 3, 1), {"blast": Sprite(frames, rate=2, repeat=False)}

    desk, reds = desk(Blasts()), []
    for x in 0, 1, None, None:
        desk.wait(0.6)
        if x is not None:
            desk.loop.world.spawn(Position(x, 0), Crate(), Look(sprite="blast"))
        reds.append([desk.picture()[desk.pixel_of(column, 0)][0] for column in (0, 1)])
    assert [first for first, _ in reds] == [100, 150, 200, 200]
    assert [second for _, second in reds[1:]] == [100, 150, 200]
