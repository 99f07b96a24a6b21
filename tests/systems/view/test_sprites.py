"""Sprites, and the hooks that draw."""

import pytest
from walking import Walk

from jostle.components import Body, Direction, Force, Look, Position, Shape
from jostle.engine import InvalidType, InvalidValue
from jostle.systems.view import Sprite

UP, DOWN, LEFT, RIGHT = Direction
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


def test_a_sheet_is_animated_outside_the_state(play, strip):
    hero = Sprite(strip(RED, GREEN, BLUE), frame_size=(4, 4), frames=[2, 0], rate=2)
    session, colours = play(Walk(sprites={"hero": hero})), []
    before = session.loop.world.state_hash()
    for _ in range(3):
        colours.append(session.at(0.5, 0.5))
        session.wait(0.51)
    assert colours == [BLUE, RED, BLUE] and session.loop.world.state_hash() == before


def test_replacing_a_sprite_or_the_whole_table_takes_effect(play, strip):
    session = play(game := Walk(sprites={"hero": strip(RED)}))
    game.sprites["hero"] = strip(GREEN)
    session.wait()
    assert session.at(0.5, 0.5) == GREEN
    game.sprites = {"hero": strip(BLUE)}
    session.wait()
    assert session.at(0.5, 0.5) == BLUE


def test_a_tall_sprite_stands_on_its_cell_in_front_of_what_is_behind(play, strip):
    tall = {"hero": Sprite(strip(RED, size=(4, 8))), "tree": Sprite(strip(GREEN, size=(4, 8)))}
    session = play(Walk(sprites=tall))
    session.loop.world.spawn(Position(0, -1), Body(), Look(sprite="tree"))
    session.wait()
    assert [session.at(0.5, y) for y in (0.9, -0.9, -1.9)] == [RED, RED, GREEN]


def test_a_sprite_may_span_a_shape_and_turn_to_its_heading(play, strip):
    session = play(Walk(sprites={"hero": Sprite(strip(RED, GREEN), size=(1, 1), turns=True)}))
    assert session.at(0.8, 0.5) == GREEN
    session.loop.world.add(1, Force(UP, 0))
    session.wait()
    assert (session.at(0.5, 0.2), session.at(0.5, 0.8)) == (GREEN, RED)
    session.loop.game.sprites = {"hero": Sprite(strip(RED, GREEN), size=(2, 1), once=True)}
    session.loop.world.add(1, Shape.rectangle(2, 1))
    session.wait()
    assert [session.at(x, 0.5) for x in (0.1, 0.9, 1.1, 1.9)] == [RED, RED, GREEN, GREEN]


@pytest.mark.parametrize(("z", "on_top"), [(0, RED), (1, GREEN)])
def test_a_non_body_can_be_drawn_above_a_body(play, strip, z, on_top):
    session = play(Walk(sprites={"hero": strip(RED)}))
    session.loop.world.spawn(Position(0, 0), Look(GREEN, figure="disc", z=z))
    session.wait()
    assert session.at(0.5, 0.5) == on_top


def test_the_hooks_draw_under_the_world_and_choose_images(play, strip):
    seen = []

    class Hooked(Walk):
        def draw_under_world(self, world, canvas):
            canvas.image((1, 0.5), strip(BLUE), size=(4, 1))

        def image_for_entity(self, world, entity, moment):
            seen.append((moment.step, moment.facing))
            return strip(RED)

        def annotate(self, world, canvas):
            seen.append(canvas.center_of(1))

    session = play(Hooked(rate=1))
    assert (session.at(0.5, 0.5), session.at(1.5, 0.5)) == (RED, BLUE)
    session.wait(0.9)
    session.tap("DOWN")
    session.wait(0.4)
    session.wait(1)
    assert seen[-4:] == [(DOWN, DOWN), pytest.approx((0.5, 1.0)), (None, DOWN), (0.5, 1.5)]


@pytest.mark.parametrize(
    "options",
    [{"image": 3}, {"frames": []}, {"frame_size": (0, 4)}, {"size": (1, 99)}, {"rate": -1}],
)
def test_a_bad_sprite_is_refused_when_it_is_made(options):
    with pytest.raises((InvalidType, InvalidValue)):
        Sprite(**{"image": "a.png"} | options)


def test_a_tall_sprite_shows_from_off_screen_and_rises_out_of_the_fog(play, strip):
    tall = {"hero": Sprite(strip(RED, size=(4, 8))), "tower": Sprite(strip(GREEN, size=(4, 40)))}
    session = play(Walk(sprites=tall, fog_cells_in_sight=lambda world: [(0, 0), (2, 0)]))
    assert session.at(0.5, -0.5) == RED
    session.loop.world.spawn(Position(2, 9), Look(sprite="tower"))
    session.wait()
    assert session.at(2.5, 0.5) == GREEN != session.at(2.5, 1.5)
