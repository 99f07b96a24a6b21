"""The run-length code of SOK boards and moves: `3r` is `rrr`, and `2(dr)` is `drdr`."""

import re
from collections.abc import Iterator

from . import _limits as limits

_TOKEN = re.compile(r"([0-9]+)([^0-9]?)|([()]|[^0-9()]+)")


def expanded_length(code: str, limit: int, unit: str) -> int:
    """Return the length of `expand(code)`, found without building it. It raises ValueError."""
    outer: list[tuple[int, int]] = []
    length = 0
    for count, text in _runs(code):
        if text == "(":
            outer.append((length, count))
            length = 0
        elif text != ")":
            length += count * len(text)
        elif outer:
            before, count = outer.pop()
            length = before + count * length
        else:
            raise ValueError("a ')' closes no group")
        if len(outer) > limits.NESTING:
            raise ValueError(f"nesting is over the limit of {limits.NESTING}")
        if length > limit:
            raise ValueError(f"this is over the limit of {limit:,} {unit}")
    if outer:
        raise ValueError("a '(' is never closed")
    return length


def expand(code: str) -> str:
    """Return the text that the code stands for. It must have passed `expanded_length`."""
    outer: list[tuple[list[str], int]] = []
    parts: list[str] = []
    for count, text in _runs(code):
        if text == "(":
            outer.append((parts, count))
            parts = []
        elif text == ")":
            group = "".join(parts)
            parts, count = outer.pop()
            parts.append(group * count)
        else:
            parts.append(text * count)
    return "".join(parts)


def _runs(code: str) -> Iterator[tuple[int, str]]:
    for token in _TOKEN.finditer(code):
        digits, repeated, plain = token.groups()
        if plain:
            yield 1, plain
        elif repeated in ("", ")"):
            raise ValueError("a count has nothing after it to repeat")
        elif not (digits := digits.lstrip("0")):
            # Besides meaning nothing, it would hide the size of a group from the length.
            raise ValueError("a count is 0")
        else:
            yield int(digits[:12]), repeated  # 12 digits are past every limit already
