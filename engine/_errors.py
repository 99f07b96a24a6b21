"""The errors that the engine raises."""

import os

from ..components._errors import InvalidType, InvalidValue, JostleError

__all__ = ["InvalidType", "InvalidValue", "JostleError"]


class CellTaken(InvalidValue):
    """A body was placed on `cell`, which the body `by` fills."""

    def __init__(self, cell: tuple[int, int], by: int, *, preface: str = "") -> None:
        super().__init__(cell, by)
        self.cell: tuple[int, int] = cell
        self.by: int = by
        self._preface = preface

    def __str__(self) -> str:
        return f"{self._preface}cell {self.cell} is taken by entity {self.by}"


class NotFound(JostleError, KeyError):
    """There is no such entity, component or system."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it


class StateError(JostleError, RuntimeError):
    """The world's state cannot be copied, hashed or changed as asked."""


class FileError(InvalidValue):
    """A level, save or replay cannot be read or written. It prints as `path:line: cause`."""

    def __init__(self, path: str | os.PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path: str = os.fspath(path)
        self.cause: str = cause
        self.line: int | None = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        # Causes quote the file, whose control characters must not reach a terminal.
        return "".join(c if c.isprintable() else repr(c)[1:-1] for c in f"{place}: {self.cause}")
