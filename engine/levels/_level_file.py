"""What a file with any number of levels gives."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from .._errors import FileError

L_co = TypeVar("L_co", covariant=True)


@dataclass(frozen=True, slots=True)
class LevelFile(Generic[L_co]):
    """`LevelFile` holds the levels of one file, in file order. There is at least one.

    `errors` has an entry, with its line, for each board or solution that was left out as invalid.
    """

    path: str
    title: str
    levels: tuple[L_co, ...]
    errors: tuple[FileError, ...] = ()
