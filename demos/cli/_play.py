"""`jostle play` and `jostle demo`: open a window, or do the next best thing."""

from argparse import Namespace
from collections.abc import Sequence

from ...engine import FileError
from ...systems import view
from ...systems.game import Game
from ..catalog import DEMOS, demo_levels
from ._files import level_index, read, solution_of
from ._run import length_of, played, result, show, write_gif
from ._terminal import say, say_json, warn


def play(options: Namespace) -> int:
    """Play a file's levels in a window, and return the exit status."""
    file = read(options)
    first, games = file.index_of(options.level), file.games()
    try:
        view.play(games, first=first, record=options.record)
    except view.NoDisplay as error:
        raise FileError(options.file, f"{error}; jostle run --png needs none") from error
    return 0


def demo(options: Namespace) -> int:
    """Play or list the bundled demos, and return the exit status."""
    if options.list:
        if options.json:
            say_json({"demos": [{"name": name, "shows": DEMOS[name]} for name in DEMOS]})
        else:
            say(*(f"{name:10} {summary}" for name, summary in DEMOS.items()))
        return 0
    games = demo_levels(options.name)
    first = level_index(options.name, 1 if options.level is None else options.level, len(games))
    chosen = games if options.level is None else [games[first]]
    if options.gif:
        write_gif(chosen[-1], options.gif, chosen[-1].solution)
    if options.png or options.gif or options.json:
        _show_solutions(chosen, options, options.png)
        return 0
    try:
        _play_or_draw(games, first, chosen, options)
    except view.PygameMissing as error:
        _show_solutions(chosen, options, None)
        warn(error)
    return 0


def _play_or_draw(
    games: Sequence[Game], first: int, chosen: Sequence[Game], options: Namespace
) -> None:
    try:
        view.play(games, first=first, record=options.record)
    except view.NoDisplay as error:
        warn(f"{error}: running the demo's own solution")
        _show_solutions(chosen, options, f"jostle-{options.name}.png")


def _show_solutions(games: Sequence[Game], options: Namespace, png: str | None) -> None:
    """Print each level's last board, and draw the last level's."""
    screenshot = view.screenshot if png else None
    ends = [(game, played(game, solution_of(game))) for game in games]
    if screenshot and png:
        screenshot(ends[-1][0], png, world=ends[-1][1])
    if options.json:
        say_json({"levels": [{"title": g.title, **result(g, world)} for g, world in ends]})
        return
    for game, world in ends:
        say(game.title)
        show(game, world, turns=length_of(solution_of(game)))
        say("")
    for written in filter(None, (png, options.gif)):
        say(f"wrote {written}")
