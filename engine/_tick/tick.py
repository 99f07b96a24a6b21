"""Run a world's systems once, in order."""

import itertools
from time import perf_counter
from typing import TYPE_CHECKING, Any

import esper

from .._errors import StateError
from .claims import Claims
from .report import Report
from .systems import System

if TYPE_CHECKING:
    from .._world import World

serials = itertools.count(1)
"""Numbers for ticks and passes that never repeat, not even after an undo."""


def blank_report(world: "World") -> Report:
    report = Report(world._tick - 1, Claims(world._entities, 0))
    report.claims._entities = None
    return report


def open_report(world: "World") -> Report:
    world._report.claims._entities = None
    report = world._report = Report(world._tick, Claims(world._entities, next(serials)))
    return report


def run_tick(world: "World", args: tuple[Any, ...]) -> Report:
    if world._stepping:
        raise StateError("a system cannot step the world whose tick it is running in")
    world._entities.sync()
    world._store.tidy()
    report = open_report(world)
    pushes, due = world._pushes, len(world._pushes)
    world._stepping = True
    try:
        then = perf_counter()
        for system in world.systems._order:
            if getattr(system, "_uses_esper", True):
                _run_with_esper(world, system, args)
            else:
                system.update(world)  # type: ignore[attr-defined]
            now = perf_counter()
            report.seconds.append(now - then)
            then = now
    finally:
        world._stepping = False
        report.claims._entities = None
    del pushes[:due]  # they were for this tick, even if no scheduler took them
    world._tick += 1
    return report


def _run_with_esper(world: "World", system: esper.Processor, args: tuple[Any, ...]) -> None:
    with world:
        if isinstance(system, System):
            system.update(world)
        else:
            system.process(*args)
    world._entities.sync()
