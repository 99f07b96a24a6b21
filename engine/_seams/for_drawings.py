"""The parts of the level readers with which drawn scenes and games are spawned."""

from ..levels._legend import as_piece, character_legend
from ..levels._named_components import BUILT_IN, RESERVED, classes_by_name, resolved
from ..levels._plan import plan_piece
from ..levels._text.level import level_of_rows

__all__ = [
    "BUILT_IN",
    "RESERVED",
    "as_piece",
    "character_legend",
    "classes_by_name",
    "level_of_rows",
    "plan_piece",
    "resolved",
]
