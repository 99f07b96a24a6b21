"""All that the command writes. Text from files passes through here, and loses its controls."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

T = TypeVar("T")

_QUIET_SECONDS, _REDRAW_SECONDS = 0.5, 0.1
_CLEAR_LINE = "\r\x1b[K"


def printable(text: str, stream: TextIO) -> str:
    """Return text without the characters that a terminal would obey."""
    shown = text if text.isprintable() else "".join(map(_escaped, text))
    encoding = stream.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def _escaped(character: str) -> str:
    return character if character.isprintable() else repr(character)[1:-1]


def say(*lines: str) -> None:
    """Print lines of output."""
    for line in lines:
        print(printable(line, sys.stdout))


def say_json(result: object) -> None:
    """Print a value as JSON."""
    print(json.dumps(result))


def warn(message: object) -> None:
    """Print a message on standard error."""
    start = _CLEAR_LINE if sys.stderr.isatty() else ""
    print(start + printable(f"jostle: {message}", sys.stderr), file=sys.stderr)


def announce(message: str) -> None:
    """Show a passing message on a terminal. An empty one wipes it."""
    if sys.stderr.isatty():
        sys.stderr.write(_CLEAR_LINE + printable(message, sys.stderr))
        sys.stderr.flush()


def progress(items: Iterable[T], total: int, unit: str) -> Iterator[T]:
    """Yield the items, and count them on a terminal once the work has proved long."""
    due, shown = time.monotonic() + _QUIET_SECONDS, False
    try:
        for done, item in enumerate(items):
            if (now := time.monotonic()) >= due:
                announce(f"{done:,} of {total:,} {unit}")
                due, shown = now + _REDRAW_SECONDS, True
            yield item
    finally:
        if shown:
            announce("")
