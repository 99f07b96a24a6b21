"""Find the boards in a text file, among its notes, titles and moves."""

import re
from dataclasses import dataclass
from itertools import groupby

from ..._errors import FileError
from .. import _limits as limits
from .board import FOREIGN, board_rows, board_text, is_enclosed

_QUOTE = re.compile(r"^(?: ?>)++")
_RULE = re.compile(r"[-=_*;~#\s]*")
_IDLE_COUNT = re.compile(r"[0-9](?:$|[)|])")  # as in the titles "#1" and "(2)"
_WALLED = re.compile(r"[-_\s0-9(]*+(?:\*|[WB](?=..))")
_EDGES = ("#", "W", "*", "B")
_LETTER_OR_DIGIT, _DIGIT = re.compile(r"[^\W_]"), re.compile(r"[0-9]")
_NOT_PLAIN = re.compile(r"[^#@+$*.\-_ \t\n]")
_WORD = re.compile(r"[^\W\d_]{3}")
_COMMENT_START = re.compile(r"\s*comments?\s*:", re.IGNORECASE)
_COMMENT_END = re.compile(r"\s*comments?[-_ ]?end\s*:?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Span:
    """`Span` holds neighbouring lines of the file, and the number of the first."""

    line: int
    lines: list[str]


def split_boards(path: str, text: str) -> tuple[list[Span], list[Span]]:
    """Return the boards, and the text before, between and after them: one span more than boards."""
    lines = _clean_lines(path, text)
    boards: list[Span] = []
    gaps: list[Span] = []
    count = limits.Budget(path, limits.LEVELS, "levels")
    gap_start = end = 0
    for could_be_rows, run in groupby(lines, _could_be_row):
        start, end = end, end + sum(1 for _ in run)
        if could_be_rows and (rows := _board_within(lines, start, end)):
            count.spend(1, rows.start + 1)
            gaps.append(_gap(lines, gap_start, rows.start))
            boards.append(Span(rows.start + 1, [_squares(lines[row]) for row in rows]))
            gap_start = rows.stop
    gaps.append(_gap(lines, gap_start, len(lines)))
    return boards, gaps


def _clean_lines(path: str, text: str) -> list[str]:
    if text.count("\n") > limits.LINES:
        raise FileError(path, f"the file is over the limit of {limits.LINES:,} lines")
    # Boards copied from web pages have no-break spaces for floor.
    lines = [_QUOTE.sub("", line).rstrip() for line in text.replace("\xa0", " ").split("\n")]
    opened = None
    for index, line in enumerate(lines):
        if line.lstrip().startswith("::"):
            lines[index] = ""
        elif _COMMENT_START.fullmatch(line):
            opened = index
        elif opened is not None and _COMMENT_END.fullmatch(line):
            # A comment may quote boards, moves and keys, none of which count.
            lines[opened : index + 1] = ["Comment:"] * (index + 1 - opened)
            opened = None
    return lines


def _gap(lines: list[str], start: int, end: int) -> Span:
    """Lines drawn as ornament count as blank."""
    return Span(start + 1, ["" if _RULE.fullmatch(s) else s.strip() for s in lines[start:end]])


def _squares(line: str) -> str:
    return line.partition(";")[0].rstrip()


def _could_be_row(line: str) -> bool:
    row = _squares(line)
    if not FOREIGN.search(row):
        return bool(row) and not _IDLE_COUNT.search(row)
    # A row with a typing error must stay in its board, to be reported and not to split it.
    return row.lstrip(" \t-_").startswith("#") and row.endswith("#") and not _WORD.search(row)


def _board_within(lines: list[str], start: int, end: int) -> range | None:
    """Rows of bare floor belong to a board only between rows with walls."""
    walled = [i for i in range(start, end) if "#" in lines[i] or _WALLED.match(lines[i])]
    if not walled:
        return None
    if len(walled) > 1 and _is_title(lines[walled[0]], lines[walled[1] : walled[-1] + 1]):
        del walled[0]
    rows = range(walled[0], walled[-1] + 1)
    squares = set("".join(_squares(lines[row]) for row in rows))
    has_pieces = not squares.isdisjoint("@+$*.pPbB")
    has_walls = not squares.isdisjoint("#W")
    has_player = not squares.isdisjoint("@+pP")
    if len(rows) == 1 and "|" not in squares:  # it is a broken board or else a title, such as "#2p"
        return rows if has_player and not _LETTER_OR_DIGIT.search(lines[rows[0]]) else None
    return rows if has_player or (has_walls and has_pieces) else None


def _is_title(line: str, below: list[str]) -> bool:
    """Tell whether the first line of a board is its title, though made of squares, as "#3b" is."""
    row = _squares(line).strip(" \t-_")
    if "|" in row or not _LETTER_OR_DIGIT.search(row):
        return False
    if not row.rstrip(")").endswith(_EDGES):  # as the specification asks of every row
        return True
    text = "\n".join(map(_squares, below))
    if not (_DIGIT.search(row) or FOREIGN.search(row)) or _NOT_PLAIN.search(text):
        return False
    try:  # the rest is spelt another way, and may be whole without it
        return "@" in text.replace("+", "@") and is_enclosed(board_rows(board_text([text]), 8))
    except ValueError:
        return False
