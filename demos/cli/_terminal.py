"""All that the command writes. Text from files passes through here, and loses its controls."""

import contextlib
import errno
import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Self, TextIO, TypeVar

T = TypeVar("T")

_QUIET_SECONDS, _REDRAW_SECONDS = 0.5, 0.1

_passing = ""  # the message that the terminal's last line shows for now


def printable(text: str, stream: TextIO) -> str:
    """Return text without the characters that a terminal would obey."""
    shown = text if text.isprintable() else "".join(map(_escaped, text))
    encoding = stream.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def _escaped(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def counted(count: int, one: str, many: str = "", *, form: str = "") -> str:
    """Return "1 move" or "2 moves". `many` is needed only if it is not `one` with an s."""
    return f"{count:{form}} {one if count == 1 else many or one + 's'}"


def say(*lines: str) -> None:
    """Print lines of output."""
    with _closed_pipe_named():
        for line in lines:
            print(printable(line, sys.stdout))


def say_json(result: object) -> None:
    """Print a value as JSON."""
    say(json.dumps(result))


def flush() -> None:
    """Write out what has been said."""
    with _closed_pipe_named():
        sys.stdout.flush()


@contextlib.contextmanager
def _closed_pipe_named() -> Iterator[None]:
    """Raise `BrokenPipeError` for a closed pipe on Windows too, where it is an invalid argument."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        raise


def warn(message: object, *more: object) -> None:
    """Print a message on standard error, with any more lines under it."""
    announce("")
    for line in f"jostle: {message}", *more:
        print(printable(str(line), sys.stderr), file=sys.stderr)


def announce(message: str) -> None:
    """Show a passing message on a terminal. An empty one wipes it."""
    global _passing
    if (message or _passing) and sys.stderr.isatty():
        # Spaces do the wiping, since not every console knows escape codes.
        wipe, _passing = " " * len(_passing), printable(message, sys.stderr)
        sys.stderr.write(f"\r{wipe}\r{_passing}")
        sys.stderr.flush()


class Progress:
    """This passing message appears once the work has proved long, and goes when that ends."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS

    @property
    def is_due(self) -> bool:
        """Whether `show` would draw now."""
        return time.monotonic() >= self._due

    def show(self, message: str) -> None:
        """Put this on a terminal, unless it is too soon."""
        if self.is_due:
            announce(message)
            self._due = time.monotonic() + _REDRAW_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        announce("")


def progress(items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Yield the items, and count them on a terminal once the work has proved long."""
    with Progress() as line:
        for done, item in enumerate(items):
            if line.is_due:
                line.show(f"{done:,} of {total:,} {unit}")
            yield item
