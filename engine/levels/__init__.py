"""Level readers, which return plain data, and the step from that data to entities."""

from ._level_file import LevelFile
from ._sokoban import SokobanLevel, read_sokoban

__all__ = ["LevelFile", "SokobanLevel", "read_sokoban"]
