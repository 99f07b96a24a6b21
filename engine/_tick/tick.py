"""Run a world's systems once, in order."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any

import esper

from .._entities.state import State
from .._errors import StateError
from .._storage.sorting import ROWS_THAT_FIT_IN_CACHE, sort_rows_if_due
from .ledger import Ledger, serials
from .report import Report
from .systems import WITHOUT_ESPER, WorldProcessor


class Ticker:
    """`Ticker` runs the ticks of one state, and keeps the report and the ledger of the latest."""

    __slots__ = ("_state", "ledger", "report", "running")

    def __init__(self, state: State) -> None:
        self._state = state
        self.running = False
        self.ledger = Ledger(None, 0)
        self.report = Report(state.tick - 1, self.ledger)

    def forget(self) -> None:
        """Leave an empty report, after the state has been replaced."""
        self.ledger.entities = None
        self.ledger = Ledger(None, 0)
        self.report = Report(self._state.tick - 1, self.ledger)

    def open(self) -> Report:
        """Close the last report, and begin a new one."""
        self.ledger.entities = None
        self.ledger = ledger = Ledger(self._state.entities, next(serials))
        self.report = Report(self._state.tick, ledger)
        return self.report

    def run(self, systems: Iterable[Any], world: object, args: tuple[Any, ...]) -> Report:
        """Run one tick. `world` is only handed to the systems, and `args` to plain processors."""
        if self.running:
            raise StateError("a system cannot step the world whose tick it is running in")
        state = self._state
        store = state.entities.store
        if store.rows.disorder > ROWS_THAT_FIT_IN_CACHE:
            sort_rows_if_due(store)
        report = self.open()
        pushes = state.pushes
        due = len(pushes)
        self.running = True
        try:
            then = perf_counter()
            for system in systems:
                if type(system) in WITHOUT_ESPER:
                    system.update(world)
                else:
                    self._run_with_esper(system, world, args)
                now = perf_counter()
                report.seconds.append(now - then)
                then = now
        finally:
            self.running = False
            self.ledger.entities = None
        del pushes[:due]  # they were for this tick, even if no scheduler took them
        state.tick += 1
        return report

    def _run_with_esper(
        self, system: esper.Processor, world: object, args: tuple[Any, ...]
    ) -> None:
        entities = self._state.entities
        entities.context.enter()
        try:
            if isinstance(system, WorldProcessor):
                system.update(world)
            else:
                system.process(*args)
        finally:
            entities.context.leave()
        entities.sync()
