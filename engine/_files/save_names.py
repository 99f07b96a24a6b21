"""The names under which a save knows types."""

from ...components import Direction
from .._entities.values import value_type_named
from .._storage.built_ins import BUILT_IN_TYPES

OURS: dict[str, type] = {f"jostle.{kind.__name__}": kind for kind in (*BUILT_IN_TYPES, Direction)}
PYGAME_PREFIX = "pygame."
LIVE_POSITION = "live position"

_NAME_OF = {kind: name for name, kind in OURS.items()}


def saved_name(kind: type) -> str:
    """Return a type's name in a save. Only a game's own types have no prefix."""
    if kind is value_type_named(kind.__name__):
        return PYGAME_PREFIX + kind.__name__
    return _NAME_OF.get(kind, kind.__name__)
