"""A world's esper context. This is the only module that touches esper's private state.

The context has containers of its own, so the world's calls need not switch esper's globals.
tests/engine/test_context.py holds each assumption that is made here.
"""

import itertools
import os
import threading
from typing import Any, NamedTuple

import esper

from .._storage.built_ins import Parts
from .._storage.store import Store
from .handlers import Handlers, Registry
from .journal import Journal
from .live import Views

_private: Any = esper
_names = itertools.count(1)
_lock = threading.RLock()  # esper's active context is global, so threads take turns
_holders: set["Context"] = set()  # those that the thread with the lock has entered


def _renew_lock() -> None:
    global _lock
    if not _lock.acquire(blocking=False):  # its holder did not come along through the fork
        _lock = threading.RLock()
        _holders.clear()
    else:
        _lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class _EsperState(NamedTuple):
    """This is the tuple in which esper keeps a context."""

    ids: Any
    members: dict[type, set[int]]
    entities: dict[int, Parts]
    dead: set[int]
    single_queries: dict[Any, Any]
    joint_queries: dict[Any, Any]
    processors: list[esper.Processor]
    processors_by_type: dict[type, esper.Processor]
    queries_are_stale: bool
    times: dict[str, int]
    handlers: Registry


class Context:
    """A context lends a world's journal to esper, and hands out its ids."""

    def __init__(self, store: Store, views: Views) -> None:
        self.name = f"jostle-{next(_names)}"
        self.next_id = 1
        self.journal = journal = Journal(store, views, self._start_ids_again)
        self.lost = ""
        """Why the world no longer has the context that it adopted, if that is so."""
        containers = journal.members, journal.entities, journal.dead, *journal.caches
        self._state = _EsperState(self, *containers, [], {}, True, {}, Handlers(_all_handlers, {}))
        self._adopted = False
        self.entered: list[str] = []
        """For each `enter` that has yet to be left, the context that was active before it."""

    def __next__(self) -> int:
        """esper takes its ids from here."""
        entity = self.next_id
        self.next_id += 1
        self.journal.begin(entity)
        return entity

    def _start_ids_again(self) -> None:
        self.next_id = 1
        _private._entity_count = self

    @property
    def has_frames(self) -> bool:
        """Whether it has processors, and so a game that calls `esper.process`."""
        return bool(self._state.processors)

    def enter(self) -> None:
        """Make this esper's active context, until `leave`. If that is cut short, call `unwind`."""
        _lock.acquire()
        _holders.add(self)
        self.entered.append(esper.current_world)
        # A world's own context is listed only while entered, or esper would keep it for good.
        _contexts().setdefault(self.name, self._state)
        esper.switch_world(self.name)

    def leave(self) -> None:
        """Return to the context that was active before. If that is cut short, call `unwind`."""
        self.unwind(len(self.entered) - 1)

    def unwind(self, depth: int) -> None:
        """Go back to when `entered` was this long, wherever `enter` or `leave` was interrupted."""
        if len(self.entered) > depth:
            esper.switch_world(self.entered[depth])
            if not (depth or self._adopted or esper.current_world == self.name):
                _contexts().pop(self.name, None)
            del self.entered[depth:]
        if not depth:
            _holders.discard(self)
        # The lock is let go altogether: an interrupt can lose count of how often it was taken.
        while not _holders and _lock._is_owned():  # type: ignore[attr-defined]
            _lock.release()

    @staticmethod
    def read(name: str) -> tuple[dict[int, Parts], set[int], int]:
        """Return a context's living entities, those that await deletion, and its next id."""
        with _lock:
            active = esper.current_world
            esper.switch_world(name)
            try:
                esper.switch_world(name)  # which writes the active context into the map
                state = _EsperState(*_contexts()[name])
                living = {e: dict(state.entities[e]) for e in state.entities if e not in state.dead}
                if isinstance(state.ids, Context):
                    return living, set(state.dead), state.ids.next_id
                next_id = next(state.ids)
                _private._entity_count = itertools.count(next_id)
                return living, set(state.dead), next_id
            finally:
                esper.switch_world(active)

    def adopt(self, name: str) -> None:
        """Stand in for one of esper's contexts, keeping its processors and event handlers."""
        with _lock:
            if not isinstance(_contexts(), _WatchedContexts):
                _private._context_map = _WatchedContexts(_contexts())
            active = esper.current_world
            esper.switch_world(self.name)  # esper writes the active context back as it leaves
            former = _EsperState(*_contexts()[name])
            if isinstance(former.ids, Context):
                former.ids.lose(f"a newer world has adopted the esper context {name!r}")
            _contexts()[name] = self._state = self._state._replace(
                processors=former.processors,
                processors_by_type=former.processors_by_type,
                times=former.times,
                handlers=Handlers(_all_handlers, former.handlers),
            )
            esper.switch_world(active)
            esper.delete_world(self.name)
            self.name = name
            self._adopted = True

    def lose(self, why: str) -> None:
        """Have every later call of the world raise, since esper no longer shows its entities."""
        if self._adopted:
            self.lost = why
            self.name = f"jostle-{next(_names)}"  # the old name may be another's by now
            self._adopted = False
            self.journal.demand_sync()


class _WatchedContexts(dict[str, Any]):
    """This map of esper's contexts tells a world when the one that it adopted is deleted."""

    def __delitem__(self, name: str) -> None:
        ids = _EsperState(*self.pop(name)).ids
        if isinstance(ids, Context):
            ids.lose(
                f"the esper context {name!r} has been deleted: adopt the new one in a new World"
            )


def _contexts() -> dict[str, Any]:
    contexts: dict[str, Any] = _private._context_map
    return contexts


def _all_handlers() -> list[Registry]:
    return [_EsperState(*state).handlers for state in list(_contexts().values())]
