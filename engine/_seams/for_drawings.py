"""The parts of the level readers with which `jostle.systems.testing` spawns a drawn scene."""

from ..levels._legend import as_piece, character_legend
from ..levels._named_components import classes_by_name, resolved
from ..levels._plan import plan_piece

__all__ = ["as_piece", "character_legend", "classes_by_name", "plan_piece", "resolved"]
