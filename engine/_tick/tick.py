"""Run a world's systems once, in order."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any

import esper

from .._entities.state import State
from .._errors import StateError
from .ledger import Ledger, serials
from .report import Report
from .systems import INDIVISIBLE, WITHOUT_ESPER, WorldProcessor
from .watcher import Watcher


class Ticker:
    """`Ticker` runs the ticks of one state, and keeps the report and the ledger of the latest."""

    __slots__ = (
        "_in_users_code", "_journal", "_rows", "_state", "ledger", "report", "running", "watchers",
    )  # fmt: skip

    def __init__(self, state: State) -> None:
        self._state = state
        self._journal = state.entities.journal
        self._in_users_code = False
        self.running = False
        self.watchers: tuple[Watcher, ...] = ()
        self.ledger = Ledger(None, 0)
        self.forget()

    def forget(self) -> None:
        """Leave an empty report, after the state has been replaced."""
        self._rows = self._state.entities.arrays.rows
        self._close()
        self.ledger = Ledger(None, 0)
        self.report = Report(self._state.tick - 1, self.ledger)

    @property
    def is_just_restored(self) -> bool:
        """Whether no tick has begun since the state was replaced."""
        return not self.ledger.serial

    def continue_between_ticks(self, anew: bool, with_claims: bool) -> None:
        """Have a report for a system that is called outside any step, as a test may do."""
        if anew or not self.ledger.is_between_ticks:
            self._open()
            self._close()
            self.ledger.is_between_ticks = True
        if with_claims and self.ledger.entities is None:
            self.ledger.entities = self._state.entities
            self._rows.lost_claims = {}

    def run(self, systems: Iterable[Any], world: object, args: tuple[Any, ...]) -> Report:
        """Run one tick. `world` is only handed to the systems, and `args` to plain processors."""
        if self.running:
            raise StateError("a system cannot step the world whose tick it is running in")
        state, journal = self._state, self._journal
        if journal.before:
            state.entities.sync()
        for watcher in self.watchers:
            watcher.before_tick()
        self._in_users_code = False
        try:
            spared = self._spared_deletions() if journal.buried else ()
            report, pushes = self._open(), state.pushes
            due, seconds = len(pushes), report.seconds
            self.running = True
            then = perf_counter()
            for system in systems:
                if type(system) in WITHOUT_ESPER:
                    system.update(world)
                else:
                    self._run_with_esper(system, world, args)
                now = perf_counter()
                seconds.append(now - then)
                then = now
            if journal.buried:
                journal.complete_deletions(spared)
            if state.pushes is pushes:  # no scheduler took them, but they were for this tick
                del pushes[:due]
            state.tick += 1
            self._close()
        except BaseException as error:
            self._close()
            # A system's error leaves the world whole. Ctrl-C does only if the game's code got it.
            if not (self._in_users_code or isinstance(error, Exception)):
                state.entities.tear()
            raise
        for watcher in self.watchers:
            watcher.after_tick()
        return self.report

    def emit(self, event: object) -> None:
        """Enter an event in the report of a tick that is open, and tell the watchers."""
        if (ledger := self.ledger).entities is not None:
            ledger.events = ledger.events or []
            ledger.events.append(event)
        for watcher in self.watchers:
            watcher.hear(event)

    def _open(self) -> Report:
        self.ledger.entities = None
        self._rows.lost_claims = {}
        self.ledger = ledger = Ledger(self._state.entities, next(serials))
        self.report = Report(self._state.tick, ledger)
        return self.report

    def _close(self) -> None:
        self.running = False
        self.ledger.entities = self._rows.lost_claims = None

    def _spared_deletions(self) -> set[int]:
        """Return the deferred deletions that are left to the game's next `esper.process`.

        If the game has no such frames, the tick is its frame, and begins by completing them.
        """
        entities = self._state.entities
        if not entities.context.has_frames:
            entities.journal.complete_deletions()
        return set(entities.journal.buried)

    def _run_with_esper(
        self, system: esper.Processor, world: object, args: tuple[Any, ...]
    ) -> None:
        entities = self._state.entities
        context = entities.context
        depth = len(context.entered)
        self._in_users_code = type(system) not in INDIVISIBLE
        try:
            context.enter()
            if isinstance(system, WorldProcessor):
                system.update(world)
            else:
                system.process(*args)
            context.leave()
        except BaseException:
            context.unwind(depth)
            raise
        self._in_users_code = False
        if self._journal.before:
            entities.sync()
