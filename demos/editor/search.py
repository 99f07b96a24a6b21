"""The solver, in a process of its own, so that painting never waits for it."""

import multiprocessing
import os
import signal
import threading
import time
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from ...systems.game import Game, actions_in, each_turn, outcome_of
from ...systems.solving import GaveUp, solve
from .. import user_code
from ..catalog import has_goal
from .drafts import Draft
from .project import Project, loaded

_PATIENCE = 1.5  # seconds in which a busy process must take up a new level, or be replaced
_BETWEEN_REPORTS = 0.1  # seconds


class Verdict(NamedTuple):
    """A verdict is what the search has found so far."""

    words: str = "searching"
    color: str = "gray"
    solution: str | None = None
    stored_solution_fails: bool = False


class Search:
    """`Search` keeps one process at work on the latest draft."""

    def __init__(self) -> None:
        self.verdict = Verdict()
        self._process: Any = None
        self._pipe: Any = None
        self._wanted: Draft | None = None
        self._sent: Draft | None = None
        self._sent_at: float | None = None  # while the process has not taken that up
        self._is_ready = False

    def ask(self, draft: Draft) -> None:
        """Start again, unless the verdict holds for this draft too."""
        before, self._wanted = self._wanted, draft
        if draft is before:
            return
        is_alike = before and (before.source, before.map_rows) == (draft.source, draft.map_rows)
        if before and is_alike and draft.solution in (before.solution, self.verdict.solution):
            self._sent = draft if self._sent == before else None
            if draft.solution != before.solution:
                self.verdict = self.verdict._replace(stored_solution_fails=False)
        else:
            self.verdict, self._sent = Verdict(), None

    def start_afresh(self) -> None:
        """Forget the game's code and its levels, which have changed."""
        self.close()
        self.verdict, self._wanted, self._sent = Verdict(), None, None

    def update(self, project: Project) -> None:
        """Hand over the latest draft, and read what has been found. It never waits."""
        if self._sent_at and time.monotonic() > self._sent_at + _PATIENCE:
            self.close()  # it is stuck in the game's own code
        if self._process is None and self._wanted != self._sent:
            self._start(project)
        try:
            self._exchange()
        except (EOFError, OSError):
            self.close()
            self.verdict, self._sent = Verdict("the search has stopped", "red"), self._wanted

    def close(self) -> None:
        """End the process."""
        if self._process:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        if self._sent_at or self.verdict.color == Verdict().color:  # the search has not ended
            self._sent = None
        self._process, self._sent_at, self._is_ready = None, None, False

    def _start(self, project: Project) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = theirs, project.path, project.encoding, project.version.file
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()

    def _exchange(self) -> None:
        while self._process and self._pipe.poll():
            message = self._pipe.recv()
            if message is None:  # it is ready, or has taken up what was sent
                self._is_ready, self._sent_at = True, None
            elif not self._sent_at and self._sent == self._wanted:
                self.verdict = message
        if self._is_ready and not self._sent_at and self._wanted != self._sent:
            self._pipe.send(self._wanted)
            self._sent, self._sent_at = self._wanted, time.monotonic()


class _Overtaken(BaseException):
    """A newer draft has come. No `except Exception` in a game may stop that."""


def _serve(pipe: Any, path: str, encoding: str | None, file: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window ends this process
    if hasattr(os, "nice"):
        os.nice(10)
    drafts: SimpleQueue[Draft] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, drafts), daemon=True).start()
    version = None
    pipe.send(None)
    while True:
        draft = drafts.get()
        pipe.send(None)
        try:
            version = version or loaded(path, encoding, file)[0]
            pipe.send(_searched(version.game_of(draft), draft.solution, pipe, drafts))
        except _Overtaken:
            continue
        except Exception as error:
            pipe.send(Verdict(user_code.described(error, path)[0], "red"))


def _listen(pipe: Any, drafts: SimpleQueue[Draft]) -> None:
    """The pipe closes when the window's process ends, however that happens."""
    try:
        while True:
            drafts.put(pipe.recv())
    finally:
        os._exit(0)


def _searched(game: Game, stored: str, pipe: Any, drafts: SimpleQueue[Draft]) -> Verdict:
    if not has_goal(game):
        return Verdict("no goal to reach")
    fails, due = bool(stored) and not _wins(game, stored), 0.0

    def progress(states: int, depth: int) -> None:
        nonlocal due
        if not drafts.empty():
            raise _Overtaken
        if time.monotonic() > due:
            pipe.send(
                Verdict(f"searching: {states:,} states, {depth} moves deep", "gray", None, fails)
            )
            due = time.monotonic() + _BETWEEN_REPORTS

    try:
        solution = solve(game, progress=progress)
    except GaveUp:
        return Verdict("too many states to search", "orange", None, fails)
    if solution is None:
        return Verdict("no solution", "red", None, fails)
    length = len(list(actions_in(solution)))
    return Verdict(f"solvable in {length} move{'s' * (length != 1)}", "green", solution, fails)


def _wins(game: Game, moves: str) -> bool:
    world = game.start()
    try:
        outcomes = [outcome_of(game, world) for _ in each_turn(game, world, moves)]
    except ValueError:  # as for a key that the game no longer has
        return False
    return outcomes[-1] == "won" and "lost" not in outcomes
