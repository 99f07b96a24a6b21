"""`jostle verify`: replay the solutions that a file gives."""

from argparse import Namespace
from typing import Any

from ...engine.levels import Level, MalformedSolution
from ..base import Player
from ..catalog import game_for
from ._files import read
from ._terminal import counted, progress, say, say_json, warn


def verify(options: Namespace) -> int:
    """Replay a file's solutions, and return the exit status."""
    file = read(options)
    results = [_replayed(level) for level in progress(file.levels, len(file.levels), "levels")]
    if options.json:
        say_json({"levels": results})
    else:
        say(*(_line(number, result) for number, result in enumerate(results, 1)), _sum(results))
    malformed = any(isinstance(error, MalformedSolution) for error in file.errors)
    return int(malformed or any(result["solved"] is False for result in results))


def _replayed(level: Level) -> dict[str, Any]:
    game = game_for(level, warn=warn)
    if not (moves := game.solution):
        return {"title": level.title, "solved": None, "moves": 0, "pushes": 0}
    world, pushes, lost = game.start(), 0, False
    players = {entity for entity, _ in world.query(Player)}
    for report in progress(game.replay(world, moves), len(moves), "moves"):
        pushes += len(set(report.moved) - players)
        lost = lost or game.outcome(world) == "lost"
    solved = not lost and game.outcome(world) == "won"
    return {"title": level.title, "solved": solved, "moves": len(moves), "pushes": pushes}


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
