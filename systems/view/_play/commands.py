"""Which of the loop's commands a game offers, and the help that lists them."""

from collections.abc import Collection, Iterator

from ....engine import InvalidType, InvalidValue
from ....engine._seams.for_tiles import unknown
from ...game._game import Game
from ...game._grid_game import COMMANDS, GridGame

_PART_OF = {
    "next level": "levels", "last level": "levels", "one tick": "inspect", "one pass": "inspect",
    "zoom in": "zoom", "zoom out": "zoom", "fit": "zoom",
}  # fmt: skip


def offered_by(game: Game) -> Collection[str]:
    """Return the names of the commands and bars that a game offers now, or raise."""
    if not isinstance(game, GridGame):
        return COMMANDS
    commands = game.commands
    if isinstance(commands, str) or not isinstance(commands, Collection):
        raise InvalidType(f'commands must be a set of names, such as {{"quit"}}, not {commands!r}')
    for name in commands:
        if name not in COMMANDS:
            raise InvalidValue(unknown("command", str(name), sorted(COMMANDS)))
    return commands


def offers(game: Game, command: str) -> bool:
    """Tell whether a game offers a command or a bar. What it has no say in, it always does."""
    name = _PART_OF.get(command, command)
    return name not in COMMANDS or name in offered_by(game)


def commands_to_list(
    game: Game, *, has_levels: bool, is_stepping: bool
) -> Iterator[tuple[str, str]]:
    """Yield the key and the name of each command that belongs in the help."""
    if is_stepping:
        listed = {"P": "pause", ".": "one tick", ",": "one pass", "I": "inspect", "Z": "undo"}
        listed |= {"+ -": "zoom", "0": "fit"}
    else:
        listed = {"Z": "undo", "Y": "redo", "R": "restart"}
        listed |= {"M": "levels", "N": "next level", "B": "last level"} if has_levels else {}
        listed |= {"P": "pause"} if game.rate else {}
        listed |= {"F5": "save", "F9": "load", "I": "inspect"}
    listed["Esc"] = "quit"
    return ((key, command) for key, command in listed.items() if offers(game, command))
