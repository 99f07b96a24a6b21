"""An esper context's event handlers, which must be dropped from the right context when they die.

esper drops a dead handler from whichever context is active at that moment, and a world switches
contexts all the time. The dead handler would stay behind, and break its event.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from weakref import WeakMethod, ref

Registry = dict[str, Any]


class Handlers(dict[str, Any]):
    """This stands in for esper's `event_registry`. `others` gives those of all contexts."""

    def __init__(self, others: Callable[[], Iterable[Registry]], former: Registry) -> None:
        self._others = others
        for name, handlers in former.items():
            self[name] = handlers

    def __setitem__(self, name: str, handlers: Iterable[Any]) -> None:
        super().__setitem__(name, _Event(name, self._others))
        for handler in handlers:
            self[name].add(handler)

    def __missing__(self, name: str) -> "_Event":
        """Only the death of another context's handler asks for an event that is not here."""
        return _Event(name, self._others)

    def __delitem__(self, name: str) -> None:
        self.pop(name, None)


class _Event(set[Any]):
    """This is the set of weak references to one event's handlers."""

    def __init__(self, name: str, others: Callable[[], Iterable[Registry]]) -> None:
        self._name = name
        self._others = others

    def add(self, weak: Any) -> None:
        """Refer to the handler anew, so that this set hears of its death and esper does not."""
        if (handler := weak()) is not None:
            super().add(
                (WeakMethod if isinstance(weak, WeakMethod) else ref)(handler, self.discard)
            )

    def remove(self, weak: Any) -> None:
        """A dead one comes from another context, and is dropped there."""
        self.discard(weak)
        for registry in self._others() if weak() is None else ():
            if weak in registry.get(self._name, ()):
                registry[self._name].discard(weak)

    def __iter__(self) -> Iterator[Any]:
        """A handler may end the life of another, as by despawning its entity."""
        return (weak for weak in list(super().__iter__()) if weak() is not None)
