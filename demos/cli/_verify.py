"""`jostle verify`: replay the solutions that a file gives, or a recording."""

from argparse import Namespace
from typing import Any

from ...components import Body, Position
from ...engine import World
from ...engine.levels import MalformedSolution
from ...systems.game import Game, each_turn, outcome_of, replay_recording, start_of
from ..common import Player, PushingGame
from ._files import Opened, read, solution_of
from ._run import length_of
from ._terminal import counted, progress, say, say_json


def verify(options: Namespace) -> int:
    """Replay a file's solutions, and return the exit status."""
    file = read(options)
    if options.recording:
        return _verify_recording(file, options)
    indexes = progress(range(len(file.levels)), len(file.levels), "levels")
    for level in file.levels:
        if isinstance(level, Game) and not solution_of(level):
            start_of(level)  # a misspelt component shows only then
    results = [_replayed(file.game(index)) for index in indexes]
    if options.json:
        say_json({"levels": results})
    else:
        say(*(_line(number, result) for number, result in enumerate(results, 1)), _sum(results))
    malformed = any(isinstance(error, MalformedSolution) for error in file.errors)
    return int(malformed or any(result["solved"] is False for result in results))


def _verify_recording(file: Opened, options: Namespace) -> int:
    replayed = replay_recording(games := file.games(), options.recording)
    level = f"level {replayed.level + 1}, {games[replayed.level].title!r}"
    if options.json:
        facts = {"turns": replayed.turns, "diverged_at": replayed.diverged_at}
        say_json({**facts, "level": replayed.level + 1, "hash": replayed.world.state_hash()})
    elif replayed:
        say(f"{counted(replayed.turns, 'turn')} came out as recorded")
    elif replayed.diverged_at:
        say(f"turn {replayed.diverged_at} differs: {replayed.action!r} in {level}")
    else:
        say(f"the start of {level} differs")
    return int(not replayed)


def _replayed(game: Game) -> dict[str, Any]:
    if not (moves := solution_of(game)):
        return {"title": game.title, "solved": None, "moves": 0, "pushes": 0}
    world, length, pushes, lost = start_of(game), length_of(moves), 0, False
    players = {*world.ids(Player).tolist(), game.player(world)}
    before = _cells_of_bodies(world)
    for _ in progress(each_turn(game, world, moves), length, "moves"):
        if isinstance(game, PushingGame):  # its turn is a tick, and what it places is not pushed
            moved = world.report.moved
        else:
            after = _cells_of_bodies(world)
            moved, before = [e for e, _ in after.items() - before.items() if e in before], after
        pushes += len(set(moved) - players)
        lost = lost or outcome_of(game, world) == "lost"
    solved = not lost and outcome_of(game, world) == "won"
    return {"title": game.title, "solved": solved, "moves": length, "pushes": pushes}


def _cells_of_bodies(world: World) -> dict[int, int]:
    """Return each body's cell as one number."""
    bodies = world.ids(Body, Position)
    return dict(
        zip(bodies.tolist(), (world.positions(bodies) @ (1 << 32, 1)).tolist(), strict=True)
    )


def _line(number: int, result: dict[str, Any]) -> str:
    verdict = {True: "solved", False: "NOT SOLVED", None: "no solution"}[result["solved"]]
    moves, pushes = counted(result["moves"], "move"), counted(result["pushes"], "push", "pushes")
    counts = "" if result["solved"] is None else f"{moves}, {pushes}"
    return f"{number:4}  {verdict:11}  {result['title']:24}  {counts}".rstrip()


def _sum(results: list[dict[str, Any]]) -> str:
    verdicts = [result["solved"] for result in results]
    return (
        f"{verdicts.count(True)} solved, {verdicts.count(False)} not solved, "
        f"{verdicts.count(None)} without a solution"
    )
