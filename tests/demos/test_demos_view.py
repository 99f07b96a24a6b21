import json

import pytest

from jostle.components import Look
from jostle.demos.avalanche import Avalanche
from jostle.demos.base import LEVELS
from jostle.demos.catalog import demo_levels
from jostle.demos.crossing import Crossing
from jostle.systems import view

pygame = pytest.importorskip("pygame")

KEYS = {"L": pygame.K_LEFT, "U": pygame.K_UP, "R": pygame.K_RIGHT, "D": pygame.K_DOWN}


@pytest.fixture
def surface():
    pygame.display.init()
    pygame.event.clear()
    yield pygame.Surface((560, 380))
    pygame.quit()


def post(kind, **fields):
    pygame.event.post(pygame.event.Event(kind, fields))


def pixels_of(surface, name):
    difference = pygame.surfarray.array3d(surface).astype(int) - Look(name).color
    return (abs(difference).max(axis=2) <= 6).sum()


@pytest.mark.parametrize("name", ["sokoban", "lasers", "stealth"])
def test_a_puzzle_is_won_at_the_keyboard(surface, name):
    game = demo_levels(name)[-1]
    loop = view.Loop(game)
    for move in game.solution.upper():
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            post(kind, key=KEYS.get(move, pygame.K_SPACE))
        tick = loop.world.tick
        loop.frame(surface, 0.02)
        while loop.world.tick == tick:
            loop.update(0.02)
    assert game.outcome(loop.world) == "won" and pixels_of(surface, "blue") > 30


@pytest.mark.parametrize(("name", "colors"), [("tug", "cyan pink"), ("factory", "red purple")])
def test_a_running_demo_moves_on_screen(surface, name, colors):
    loop = view.Loop(demo_levels(name))
    loop.frame(surface, 0)
    before = pygame.surfarray.array3d(surface)[:, 68:]
    loop.frame(surface, 0.4)
    assert (pygame.surfarray.array3d(surface)[:, 68:] != before).any()
    assert all(pixels_of(surface, color) > 10 for color in colors.split())


def test_the_avalanche_is_seen_to_fall(surface):
    loop, tops = view.Loop(Avalanche(grains=3000)), []
    for _ in range(2):
        loop.frame(surface, 0.1)
        grains = pygame.surfarray.array3d(surface)[:, 68:-40].max(axis=2) == 255
        tops.append(grains.any(axis=0).argmax())
    assert 0 < tops[0] < tops[1]


def test_dragging_an_end_changes_the_crossing_and_can_be_undone(surface):
    loop = view.Loop(Crossing())
    loop.frame(surface, 0)
    camera = loop.view.camera
    center, start = camera.center, loop.game.status(loop.world)
    (x0, y0), (x1, y1) = camera.to_screen((5, 1.5)), camera.to_screen((12, 8))
    post(pygame.MOUSEBUTTONDOWN, pos=(x0, y0 + 68), button=1)
    post(pygame.MOUSEMOTION, pos=(x1, y1 + 68), rel=(x1 - x0, y1 - y0), buttons=(1, 0, 0))
    post(pygame.MOUSEBUTTONUP, pos=(x1, y1 + 68), button=1)
    loop.frame(surface, 0)
    assert (loop.game.status(loop.world), camera.center) == ("segments: none", center)
    post(pygame.KEYDOWN, key=pygame.K_z)
    loop.frame(surface, 0)
    assert loop.game.status(loop.world) == start


def test_run_writes_a_picture(jostle):
    ran = jostle(
        "run", LEVELS / "sokoban-1-loading-bay.toml", "--solution", "--png", "end.png", "--json"
    )
    picture = pygame.image.load("end.png")
    assert json.loads(ran.out)["solved"]
    assert pixels_of(picture, "green") > 2000 > pixels_of(picture, "orange")


def test_with_no_display_the_demo_solves_itself_and_writes_a_picture(jostle):
    ran = jostle("demo")
    assert ran.status == 0 and "no display" in ran.err and "wrote jostle-lasers.png" in ran.out
    assert pixels_of(pygame.image.load("jostle-lasers.png"), "red") > 500


def test_with_no_display_play_says_so(jostle):
    ran = jostle("play", LEVELS / "sokoban-1-loading-bay.toml")
    assert ran.status == 2 and "sokoban-1-loading-bay.toml: there is no display" in ran.err


def test_run_and_demo_write_gifs(jostle):
    image = pytest.importorskip("PIL.Image")
    assert (
        jostle(
            "run", LEVELS / "sokoban-1-loading-bay.toml", "--moves", "RU", "--gif", "a.gif"
        ).status
        == 0
    )
    assert "wrote b.gif" in jostle("demo", "sokoban", "--level", 1, "--gif", "b.gif").out
    with image.open("a.gif") as short, image.open("b.gif") as long:
        assert 1 < short.n_frames < long.n_frames


def test_run_shows_a_maps_art_and_says_what_it_took_as_solid(jostle, tmp_path):
    text = (LEVELS / "garden-1-the-pond.tmx").read_text().replace("jostle_demo", "other")
    (tmp_path / "town.tmx").write_text(text.replace("art-tiles", str(LEVELS / "art-tiles")))
    ran = jostle("run", "town.tmx", "--png", "town.png")
    assert "taking as solid the layers that leave room: 'Hedges'" in ran.err
    assert pixels_of(pygame.image.load("town.png"), (74, 128, 78)) > 50_000
