"""What a level file may hold. Each is checked before the memory is spent; see docs/levels.md."""

from .._errors import FileError, InvalidValue

FILE_BYTES = 64 << 20
TOML_BYTES = 8 << 20
LINES = 2_000_000
LEVELS = 100_000
SIDE = 10_000
LEVEL_CELLS = 4096 * 1024
FILE_CELLS = 32_000_000
MOVES = 10_000_000
FILE_MOVES = 50_000_000
ELEMENTS = 1_000_000
DETAILS = 2_000_000
NESTING = 64
LABEL = 1000  # characters in a title or a name
COORDINATE = 1 << 29  # half of the world's range, so that a cell plus an offset stays within it


class Budget:
    """`Budget` is a limit on the total of something in one file, whose parts may each be small."""

    def __init__(self, path: str, limit: int, unit: str) -> None:
        self.path = path
        self.limit = limit
        self.unit = unit
        self.left = limit

    def spend(self, amount: int, line: int | None = None) -> None:
        """Count an amount, and raise `FileError` once the total is over the limit."""
        self.left -= amount
        if self.left < 0:
            cause = f"the file is over the limit of {self.limit:,} {self.unit}"
            raise FileError(self.path, cause, line)


def check_size(width: int, height: int) -> None:
    """Refuse a drawn map that is too large."""
    if max(width, height) > SIDE or width * height > LEVEL_CELLS:
        raise InvalidValue(
            f"a level of {width:,} x {height:,} cells is over the limit of "
            f"{LEVEL_CELLS:,} cells and {SIDE:,} a side"
        )
