"""Systems, and the ordered list of them that a world runs."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import esper

from .._errors import InvalidType, InvalidValue, NotFound, StateError

if TYPE_CHECKING:
    from .._world import World

SystemKey = str | type[esper.Processor] | esper.Processor


class System(esper.Processor):
    """A named step of the tick. Derive from it and write `update`.

    Keep game state in components and `world.resources`, so that undo and forks cover it.
    """

    name: str = "System"
    """How `world.systems` finds it: the class's name unless you set another."""

    _uses_esper = True  # the built-in systems do not, and so need not wait for esper's one context

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)
        cls._uses_esper = vars(cls).get("_uses_esper", True)

    def update(self, world: "World") -> None:
        """Do this system's work for one tick."""
        raise NotImplementedError(f"{type(self).__name__} needs an update(self, world) method")

    def process(self, *args: Any, **kwargs: Any) -> None:
        """Systems run in a world's tick, not in esper's frame: see `FixedStep`."""
        raise StateError(
            f"{self.name} belongs in world.systems; to tick from esper.process(), add a FixedStep"
        )

    def __repr__(self) -> str:
        return f"<system {self.name}>"


def name_of(system: esper.Processor) -> str:
    return system.name if isinstance(system, System) else type(system).__name__


class Systems:
    """A world's systems in the order that they run. Find one by name, by class or by itself."""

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
            latest, at = at, self._index(after) + 1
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
