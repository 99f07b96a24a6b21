"""Find the types that a game's levels and saves may name."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from types import FunctionType
from typing import Any

import esper

from ...engine import World
from ...engine._seams.for_drawings import BUILT_IN, RESERVED
from ...engine.levels import Piece, TextLevel, UserComponent
from ._game import Game

_NO_DATA = Game, World, esper.Processor


class OwnTypes:
    """This is the default of `GridGame.components`. It can be read from a game or its class."""

    def __get__(self, game: Any, owner: type) -> tuple[type, ...]:
        holder: Any = owner if game is None else game
        entries = [*holder.legend.values()]
        if isinstance(holder.level, TextLevel):
            entries += [*holder.level.legend.values(), *holder.level.lines]
        by_name: dict[str, type] = {}
        for kind in [*_types_in(entries), *_defined_beside(owner)]:
            if kind.__name__ not in RESERVED and BUILT_IN.get(kind.__name__) is not kind:
                by_name.setdefault(kind.__name__, kind)
        return tuple(by_name.values())


def _types_in(entries: Iterable[object]) -> Iterator[type]:
    for entry in entries:
        if isinstance(entry, Piece):
            yield from _types_in(entry.components)
        elif type(entry) in (list, tuple):
            yield from _types_in(entry)  # type: ignore[arg-type]
        elif not isinstance(entry, str | UserComponent | FunctionType):
            yield type(entry)


def _defined_beside(game_class: type) -> Iterator[type]:
    """Imported classes are left out, since a save could then make an instance of any of them."""
    for base in game_class.__mro__:
        if base is object or base.__module__.startswith(__name__.rpartition(".")[0]):
            continue
        for names in _namespaces_of(base):
            for value in list(names.values()):
                is_own = isinstance(value, type) and value.__module__ == base.__module__
                if is_own and not issubclass(value, _NO_DATA):
                    yield value


def _namespaces_of(kind: type) -> list[Mapping[str, Any]]:
    """Code that was run by `exec` or `runpy` has no module, but its functions know their names."""
    methods = [each for each in vars(kind).values() if isinstance(each, FunctionType)]
    found = [method.__globals__ for method in methods]
    found.append(getattr(sys.modules.get(kind.__module__), "__dict__", {}))
    return list({id(names): names for names in found}.values())
