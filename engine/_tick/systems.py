"""The ordered list of systems that a world runs."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import esper

from .._errors import InvalidType, InvalidValue, NotFound

SystemKey = str | type[esper.Processor] | esper.Processor
_Class = TypeVar("_Class", bound=type)

WITHOUT_ESPER: set[type] = set()
INDIVISIBLE: set[type] = set()
"""The built-in systems that run in esper's context, as a game's own do."""


class WorldProcessor(esper.Processor):
    """This is all that a tick knows of `System`, which lies higher up since it names `World`."""

    name: str

    def update(self, world: Any) -> None:
        """Do the system's work for one tick."""
        raise NotImplementedError


def without_esper(kind: _Class) -> _Class:
    """Declare that a system, but not its subclasses, makes no plain esper calls.

    A tick then runs it without switching esper's context or waiting for the lock on that.
    """
    WITHOUT_ESPER.add(kind)
    return kind


def name_of(system: esper.Processor) -> str:
    """Return the name by which a world finds a system or a plain processor."""
    return system.name if isinstance(system, WorldProcessor) else type(system).__name__


class Systems:
    """`Systems` holds a world's systems in the order that they run.

    Find one by name, by class or by itself.
    """

    def __init__(self, systems: Iterable[esper.Processor] = ()) -> None:
        if not isinstance(systems, Iterable) or isinstance(systems, str):
            raise InvalidType(f"systems must be a list, such as physics(), not {systems!r}")
        self._order: tuple[esper.Processor, ...] = ()  # replaced whole, so a tick may edit it
        for system in systems:
            self.add(system)

    def add(
        self,
        system: esper.Processor,
        *,
        before: SystemKey | None = None,
        after: SystemKey | None = None,
    ) -> None:
        """Insert a system just before or just after another, or else at the end."""
        at = len(self._order) if before is None else self._index(before)
        if after is not None:
            latest = at
            at = self._index(after) + 1
            if at > latest:
                raise InvalidValue(f"no place is both after {after!r} and before {before!r}")
        self._splice(at, at, system)

    def remove(self, key: SystemKey) -> None:
        """Take a system out of the tick."""
        at = self._index(key)
        self._order = self._order[:at] + self._order[at + 1 :]

    def replace(self, key: SystemKey, system: esper.Processor) -> None:
        """Run `system` in another's place."""
        at = self._index(key)
        self._splice(at, at + 1, system)

    @property
    def names(self) -> list[str]:
        """The systems' names, in order."""
        return [name_of(system) for system in self._order]

    def __getitem__(self, key: SystemKey) -> esper.Processor:
        return self._order[self._index(key)]

    def __contains__(self, key: SystemKey) -> bool:
        return bool(self._matches(key))

    def __iter__(self) -> Iterator[esper.Processor]:
        return iter(self._order)

    def __len__(self) -> int:
        return len(self._order)

    def __repr__(self) -> str:
        return f"Systems({self.names})"

    def _splice(self, start: int, stop: int, system: esper.Processor) -> None:
        if isinstance(system, list):
            raise InvalidType(f"{system} is a list of systems: unpack it, as in [*physics(), ...]")
        if not isinstance(system, esper.Processor):
            raise InvalidType(
                f"a system is an instance of System or esper.Processor, not {system!r}"
            )
        self._order = (*self._order[:start], system, *self._order[stop:])

    def _matches(self, key: SystemKey) -> list[int]:
        return [
            at
            for at, system in enumerate(self._order)
            if key is system
            or key == name_of(system)
            or (isinstance(key, type) and isinstance(system, key))
        ]

    def _index(self, key: SystemKey) -> int:
        matches = self._matches(key)
        if not matches:
            raise NotFound(f"no system is {key!r}; the world has {self.names}")
        if len(matches) > 1:
            raise InvalidValue(f"{len(matches)} systems are {key!r}: pass the one that you mean")
        return matches[0]
