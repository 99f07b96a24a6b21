"""Write down a game as it is played, and play it again to find the first turn that differs.

A recording has a JSON object on each line, so that it is whole however the game ends:

| Line | Says |
|---|---|
| `{"format", "version"}` | what the file is |
| `{"level", "title", "hash", "state"}` | that a level was opened, in this state |
| `{"action", "before", "hash"}` | that a turn was played. `hash` is null if the turn raised |
| `{"hash"}` | that the game went back to an earlier state, as by undo |
| `{"hash", "state"}` | that it went to a new one, as by a load |
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ...engine import FileError, InvalidValue, Snapshot, World
from ...engine._seams import for_games as engine
from ._any_game import checked_games, play_turn, start_of
from ._game import Game, answer, ticks_of_turn
from ._grid_game import GridGame

_FORMAT, _VERSION = "jostle recording", 1
_Line = dict[str, Any]


class Recorder:
    """A recorder adds each turn of a loop to a file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(path)
        self._known: set[str] = set()
        self._latest = ""
        self._write({"format": _FORMAT, "version": _VERSION}, "w")

    def open_level(self, index: int, game: Game, world: World) -> None:
        """Note that a level begins."""
        self._known, self._latest = set(), ""
        self.follow(world, level=index, title=str(game.title))

    def follow(self, world: World, **facts: object) -> None:
        """Note the state, if anything but a turn has changed it."""
        if (digest := world.state_hash()) == self._latest:
            return
        if digest not in self._known:
            with suppress(InvalidValue):  # a replay may still come by a state that no save can hold
                facts["state"] = engine.saved_state(world)
        self._note({"hash": digest, **facts})

    @contextmanager
    def turn(self, world: World, action: object, before: Sequence[object] = ()) -> Iterator[None]:
        """Note the turn that is played within. `before` was answered in the same tick."""
        self.follow(world)
        line = {"action": engine.saved_value(world, action, "in the action")}
        if before:
            line["before"] = engine.saved_value(world, list(before), "in the action")
        try:
            yield
        except Exception:
            self._write(line | {"hash": None})
            raise
        self._note(line | {"hash": world.state_hash()})

    def _note(self, line: _Line) -> None:
        self._write(line)
        self._latest = line["hash"]
        self._known.add(line["hash"])

    def _write(self, line: _Line, mode: str = "a") -> None:
        try:
            with open(self._path, mode, encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")
        except OSError as error:
            raise FileError(self._path, f"cannot write the recording: {error.strerror}") from error


@dataclass(frozen=True)
class Replayed:
    """`Replayed` says how a recording went. It is true if every turn came out as recorded."""

    world: World
    """The world at the end, or else just after the turn that differed."""
    turns: int
    """How many turns were played."""
    diverged_at: int | None
    """The number of the first turn that differed, from 1. A start that differs counts as 0."""
    action: Any
    """The action of the last turn that was played."""
    level: int
    """The index of the level that was being played."""

    def __bool__(self) -> bool:
        return self.diverged_at is None


def replay_recording(games: Game | Sequence[Game], path: str | os.PathLike[str]) -> Replayed:
    """Play the turns that `play(games, record=path)` wrote, up to the first that differs.

    A turn that raised when it was recorded is played too. A bad file raises `FileError`.
    """
    lines = _read(os.fspath(path))
    replay = _Replay(checked_games(games), os.fspath(path), lines)
    for number, line in lines.items():
        if not replay.agrees_with(line, number):
            return replay.result(diverged_at=replay.turns)
    return replay.result(diverged_at=None)


class _Replay:
    """This follows the lines of one recording."""

    def __init__(self, games: list[Game], path: str, lines: dict[int, _Line]) -> None:
        self._games, self._path = games, path
        self._wanted = {line["hash"] for line in lines.values() if line.keys() == {"hash"}}
        self._kept: dict[str, Snapshot] = {}
        self._level, self._action = 0, None
        self._world = World()
        self.turns = 0

    def result(self, diverged_at: int | None) -> Replayed:
        return Replayed(self._world, self.turns, diverged_at, self._action, self._level)

    def agrees_with(self, line: _Line, number: int) -> bool:
        if "level" in line:
            self._open(line, number)
        if "action" in line:
            self._play(line, number)
        elif line["hash"] != self._world.state_hash():
            self._go_to(line, number)
        digest = self._world.state_hash()
        if digest in self._wanted:
            self._kept[digest] = self._world.snapshot()
        return line["hash"] in (digest, None)

    def _open(self, line: _Line, number: int) -> None:
        if type(index := line["level"]) is not int or not 0 <= index < len(self._games):
            cause = f"it is of the level {line.get('title')!r:.80}, which this game does not have"
            raise FileError(self._path, cause, number)
        self._level, self._world = index, start_of(self._games[index])

    def _play(self, line: _Line, number: int) -> None:
        game, world = self._games[self._level], self._world
        with self._blaming(number):
            before = list(engine.loaded_value(line.get("before", []), game.components))
            self._action = engine.loaded_value(line["action"], game.components)
        self.turns += 1
        for action in before:
            answer(game, world, action)
        if ticks_one_by_one(game):
            for _ in ticks_of_turn(game, world, self._action):
                pass
        else:
            play_turn(game, world, self._action)

    def _go_to(self, line: _Line, number: int) -> None:
        if "state" in line:
            with self._blaming(number):
                state = engine.loaded_state(line["state"], self._games[self._level].components)
            self._world.restore(state)
        elif line["hash"] in self._kept:
            self._world.restore(self._kept[line["hash"]])

    @contextmanager
    def _blaming(self, number: int) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise FileError(self._path, f"cannot use this line: {error!s:.300}", number) from error


def ticks_one_by_one(game: Game) -> bool:
    """Tell whether the loop runs the ticks of a game's turn itself, and does not call `turn`."""
    return game.settles and not game.rate and not isinstance(game, GridGame)


def _read(path: str) -> dict[int, _Line]:
    """Return the lines after the heading, by their numbers."""
    texts = enumerate(engine.read_text(path, None, engine.MAX_BYTES).split("\n"), 1)
    lines = {number: _parsed(text) for number, text in texts if text.strip()}
    heading = lines.pop(min(lines)) if lines else {}
    if heading.get("format") != _FORMAT:
        raise FileError(path, "it is not a recording, as play(record=...) writes them")
    if heading.get("version") != _VERSION:
        cause = f"its version is {heading.get('version')!r:.20}, which needs a newer Jostle"
        raise FileError(path, cause)
    for number, line in lines.items():
        if not isinstance(line.get("hash", 0), str | None):
            raise FileError(path, "this line is damaged or cut short", number)
    if not lines or "level" not in lines[min(lines)]:
        raise FileError(path, "the recording does not begin with a level")
    return lines


def _parsed(text: str) -> _Line:
    """Return a line's object, or an empty one if it has none."""
    try:
        line = engine.parsed_json(text.encode())
    except ValueError:
        return {}
    return line if isinstance(line, dict) else {}
