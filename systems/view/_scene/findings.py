"""Keep what has been worked out about a world, for as long as the world stays as it is."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ....engine import World
from ....engine._seams import for_view as probe

_Finding = TypeVar("_Finding")


class Findings:
    """`Findings` keeps only what the last frame asked for, so a camera cannot fill memory."""

    def __init__(self) -> None:
        self._about: tuple[World, int] | None = None
        self._earlier: dict[Hashable, Any] = {}
        self._current: dict[Hashable, Any] = {}

    def begin_frame(self, world: World) -> None:
        """Forget everything if the world has changed since the last frame."""
        about = world, probe.revision(world)
        self._earlier = self._current if about == self._about else {}
        self._about, self._current = about, {}

    def of(self, find: Callable[..., _Finding], *args: Hashable) -> _Finding:
        """Return `find(world, *args)`, which must depend on nothing but the engine's arrays."""
        assert self._about is not None
        key = find, args
        found: _Finding = (
            self._earlier[key] if key in self._earlier else find(self._about[0], *args)
        )
        self._current[key] = found
        return found
