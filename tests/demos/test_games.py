import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from jostle.components import Body, Direction, LineCollider, Look, Position, Vision, Weld
from jostle.demos.avalanche import Avalanche
from jostle.demos.base import Player
from jostle.demos.catalog import demo_levels, game_for
from jostle.demos.cellars import Cellars, Monster
from jostle.demos.colony import Ant, Colony
from jostle.demos.crossing import Crossing, meetings
from jostle.demos.factory import Part
from jostle.demos.lasers import Door
from jostle.demos.snake import Segment, Snake, segments_of
from jostle.demos.solver import solve
from jostle.demos.stealth import Chasing, Patrol, Stealth, sees
from jostle.engine import StateError, saves
from jostle.engine.levels import TextLevel, read_levels
from jostle.systems.game import actions_in, each_turn

GAMES = "sokoban", "lasers", "stealth", "snake", "machine", "cellars", "garden", "dungeon"
PUZZLES = [game for name in GAMES for game in demo_levels(name)]


def after(game, moves):
    world = game.start()
    game.play_moves(world, moves)
    return world


def sokoban(tmp_path, board):
    (tmp_path / "level.sok").write_text(board.replace("/", "\n"))
    return game_for(read_levels(tmp_path / "level.sok").levels[0])


@pytest.mark.parametrize("game", PUZZLES, ids=lambda game: game.title)
def test_each_solution_wins_on_its_last_move(game):
    world = game.start()
    outcomes = [game.outcome(world) for _ in each_turn(game, world, game.solution)]
    assert outcomes == [None] * (len([*actions_in(game.solution)]) - 1) + ["won"]


@pytest.mark.parametrize("name", ["sokoban", "lasers"])
def test_there_are_five_levels_or_more(name):
    assert len({game.title for game in demo_levels(name)}) >= 5


@pytest.mark.parametrize("name", [*GAMES, "tug", "factory", "crossing"])
def test_a_saved_demo_goes_on_like_the_original(name, tmp_path):
    game = demo_levels(name)[-1]
    moves = re.findall(r"\d*\[.+?\]|\d*\S", game.solution)
    world = after(game, "".join(moves[:20]))
    saves.save(world, tmp_path / "save.json")
    loaded = saves.load(tmp_path / "save.json", world.systems, game.components)
    for each in (world, loaded):
        game.play_moves(each, "".join(moves[20:]))
    assert loaded.state_hash() == world.state_hash()


def test_a_sokoban_player_cannot_push_two_boxes(tmp_path):
    world = after(sokoban(tmp_path, "#######/#@$$..#/#######"), "R")
    assert world.resources["moves"] == 0


def closed_doors(world):
    return [door.channel for _, (door, _) in world.query(Door, Body)]


def test_a_door_is_open_only_while_its_receiver_is_lit():
    game = demo_levels("lasers")[0]
    lit, shadowed = "RRRDRUU", "RRRDRUULU"
    assert [closed_doors(after(game, moves)) for moves in ("", lit, shadowed)] == [["a"], [], ["a"]]


def test_a_door_needs_all_of_its_receivers():
    assert closed_doors(after(demo_levels("lasers")[4], "DRRRRRRRULLLDLU")) == ["a"]


def test_a_fence_stops_the_mirror():
    world = after(demo_levels("lasers")[2], "RRRRRRRR")
    assert world.body_at((6, 6)) and not world.body_at((7, 6))


def test_tug_shows_the_rules_apart():
    (game,) = demo_levels("tug")

    def lanes(moves):
        world = after(game, moves)
        bodies = [p for _, (p, body) in world.query(Position, Body) if not body.static]
        return {
            (y, right): min(p.x - 14 * right for p in bodies if p.y == y and (p.x > 13) == right)
            for y in (1, 3, 7)
            for right in (False, True)
        }

    start, one, two = lanes(""), lanes("."), lanes("..")
    gone = {lane: (one[lane] - start[lane], two[lane] - start[lane]) for lane in start}
    assert {gone[y, False] for y in (1, 3, 7)} == {(-1, 0)}
    assert [gone[y, True] for y in (1, 3, 7)] == [(0, 0), (1, 2), (-1, -2)]


def test_the_factory_merges_turns_welds_and_ships():
    (game,) = demo_levels("factory")
    world = game.start()
    loop, merged = {entity for entity, _ in world.query(Part)}, set()
    for _ in each_turn(game, world, game.solution):
        assert loop <= set(world.report.moved)
        if part := world.body_at((10, 4)):
            merged.add(world.get(part, Look).color)
    assert merged == {Look(name).color for name in ("red", "yellow", "green")}
    assert world.resources["parts"] > 2 * world.resources["pairs"] > 0
    welds = world.query(Weld)
    assert welds and all(weld.a in world and weld.b in world for _, (weld,) in welds)


def test_guards_walk_their_rounds_and_catch_a_careless_player():
    (game,) = demo_levels("stealth")
    places = [after(game, "." * ticks).query(Position, Patrol) for ticks in (0, 5, 24)]
    assert places[0] == places[2] and places[0][0][1][0] != places[1][0][1][0]
    assert game.outcome(world := after(game, "R" * 8)) is None and world.query(Chasing)
    assert game.outcome(after(game, "R" * 8 + "." * 12)) == "lost"


def test_guards_chase_round_a_fence_and_each_other():
    legend = {"@": [Body(), Player()], "G": [Body(), Patrol("r"), Vision(9)]}
    legend["S"] = Body(resistance=9)
    fence = LineCollider([(4, -1), (4, 2)], layer=0)  # it is glass
    game = Stealth(TextLevel("G....@\nG.....\n..S...", legend, lines=[fence]))
    world = game.start()
    while not game.outcome(world):
        assert not game.turn(world).blocked and world.tick < 12
    assert len(world.query(Chasing)) == 2 and world.get(game.player(world), Position) == (5, 0)


def test_the_cellars_remember_and_their_doors_let_only_some_pass():
    (game,) = demo_levels("cellars")
    first, world = game.start(), after(game, game.solution[:20])
    assert first.resources["explored"] < world.resources["explored"]
    assert (2, 2) in game.fog_cells_remembered(world)
    assert (2, 2) not in game.fog_cells_in_sight(world)
    game = Cellars(TextLevel("#########\n#kL@d..m#\n#########", game.level.legend))
    world = after(game, "LL....")
    assert (game.outcome(world), world.get(game.player(world), Position)) == (None, (3, 1))
    assert world.query(Monster)[0][1][0].awake and game.outcome(after(game, "RR...")) == "lost"


def test_the_cellars_name_the_next_goal_until_they_are_won():
    (game,) = demo_levels("cellars")
    said = [game.status(after(game, moves)) for moves in ("", game.solution[:-1], game.solution)]
    assert said == ["find the key", "find the stairs", ""]


def test_a_guard_sees_only_ahead_and_not_through_a_slanted_wall():
    (game,) = demo_levels("stealth")
    world = game.start()
    guard, player = world.body_at((6, 2)), game.player(world)
    world.add(guard, Position(8, 3))
    seen = []
    for cell in [(13, 3), (6, 2), (16, 3), (13, 6)]:
        world.add(player, Position(*cell))
        seen.append(sees(world, guard, player))
    assert seen == [True, False, False, False]


@pytest.mark.parametrize(
    ("start", "end", "kinds"),
    [
        ((3, 2), (14, 8), ("point", "point")),
        ((3, 2), (4, 3), ("none", "point")),
        ((3, 9), (14, 3), ("none", "none")),
        ((8.5, 5), (19.5, -1), ("overlap", "overlap")),
    ],
)
def test_crossing_tells_each_kind(start, end, kinds):
    game = Crossing()
    world = game.start()
    assert game.grab(world, (9, 9)) is None
    game.drag(world, game.grab(world, (5.1, 1.4)), start)
    game.drag(world, game.grab(world, (13, 7.6)), end)
    assert tuple(meeting.kind for meeting in meetings(world)) == kinds
    assert ("t = 0.500    u = 0.500" in game.status(world)) == (kinds[0] == "point")


@pytest.mark.compiled
def test_the_avalanche_has_50_000_falling_bodies():
    game = Avalanche()
    world = game.start()
    assert len(world.step().moved) == 50_000
    assert game.status(world).startswith("50,000 bodies    tick ")


def test_ants_are_born_and_die_and_the_colony_survives_a_save(tmp_path):
    game = Colony(ants=200)
    first = set(game.start().ids(Ant))
    world = after(game, "." * 130)
    assert 100 < len(ants := world.ids(Ant)) <= 202 and first.isdisjoint(ants)
    saves.save(world, tmp_path / "colony.json", components=game.components)
    loaded = saves.load(tmp_path / "colony.json", world.systems, game.components)
    assert loaded.step().moves == world.step().moves and loaded.state_hash() == world.state_hash()


def test_a_chase_that_was_saved_before_links_goes_on():
    (game,) = demo_levels("stealth")
    path = Path(__file__).parents[1] / "engine" / "stored" / "save_v1_stealth.json"
    world = saves.load(path, game.systems(), game.components)
    assert world.linked(Chasing, game.player(world)) == world.ids(Chasing).tolist() != []
    assert world.state_hash() == after(game, "R" * 8).state_hash()


def test_grains_slide_off_the_rocks_and_reach_the_bottom():
    game = Avalanche(grains=900)
    world = after(game, "." * 300)
    depths = [cell.y for _, (cell, body) in world.query(Position, Body) if not body.static]
    assert len(depths) == 900 and sum(y > game.size[1] * 0.7 for y in depths) > 850


@pytest.mark.parametrize("game", [PUZZLES[0], PUZZLES[4]], ids=lambda game: game.title)
def test_the_solver_matches_the_shortest_known_solution(game):
    moves = solve(game)
    assert len(moves) == len(game.solution) and game.outcome(after(game, moves)) == "won"


def test_the_solver_proves_the_first_laser_level():
    game = demo_levels("lasers")[0]
    assert game.outcome(after(game, solve(game))) == "won"


def test_the_solver_gives_the_same_answer_from_other_processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert solve(PUZZLES[0], pool=pool) == solve(PUZZLES[0])


def test_the_solver_knows_when_there_is_no_way_and_when_to_stop(tmp_path):
    assert solve(sokoban(tmp_path, "######/#$@ .#/######")) is None
    assert solve(sokoban(tmp_path, "####/#@*#/####")) == ""
    with pytest.raises(StateError, match="max_states"):
        solve(PUZZLES[1], max_states=10)


@pytest.mark.compiled
@pytest.mark.parametrize(
    "game", demo_levels("snake") + demo_levels("machine"), ids=lambda game: game.title
)
def test_the_solver_proves_each_snake_and_machine(game):
    assert len(solve(game)) == len(game.solution)


def snake(drawing):
    legend = demo_levels("snake")[1].level.legend | {str(n): [Body(), Segment(n)] for n in (3, 4)}
    return Snake(TextLevel(drawing.replace("/", "\n"), legend, gravity=Direction.DOWN))


def snake_cells(world):
    return world.positions(segments_of(world)).tolist()


def test_a_bent_snake_that_pushes_a_crate_stays_whole():
    world = after(snake("32..../#1@$.#/######"), "RR")  # the second push meets the wall
    assert snake_cells(world) == [[3, 1], [2, 1], [1, 1], [1, 0]]
    assert world.body_at((4, 1)) not in (None, *segments_of(world))


def test_a_snake_grows_falls_as_one_and_cannot_push_a_crate_into_itself():
    world = after(snake("1@f./#.../#.../####"), "RR")
    assert snake_cells(world) == [[3, 2], [2, 2], [1, 2]]
    game = snake("1@/2$/34/##")
    assert snake_cells(after(game, "D")) == snake_cells(game.start())


def test_a_snake_that_falls_out_of_the_level_loses():
    game = snake("1@..*/##...")
    assert [game.outcome(after(game, moves)) for moves in ("R", "RR")] == [None, "lost"]
