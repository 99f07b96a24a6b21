"""The text between boards: solutions, and the three places where a title can stand."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from .. import _limits as limits
from .._source import printable
from .layout import Span

_MOVES = re.compile(r"[lurdLURD0-9()\[\]{}*\s]+")
_STEP = re.compile(r"[lurdLURD]")
_HEADING = re.compile(r"(?:best |own )?solution\b[^:]*+:?\s*", re.IGNORECASE)
_UNFINISHED = re.compile(r"attempt|partial|progress|unfinished|incomplete|so far", re.IGNORECASE)
_BARE_HEADING = re.compile(
    r"(?:(?:best|own|solution|saved? ?game|snapshot|moves|pushes)\b[\W\d]*+)++", re.IGNORECASE
)
_SAVED = re.compile(r"saved? ?game|snapshot", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:level|puzzle|maze|no\.?|#)?\s*[0-9]+\b", re.IGNORECASE)
# Only well-known keys, since a title may have a colon too.
_KEY = re.compile(
    r"(title|collection|set|authors?|copyright|e-?mail|web ?site|homepage|url|id|date[\w ]{0,20}"
    r"|comments?|notes?|description|difficulty|solution|solver|optimizer)\s*:(.*)",
    re.IGNORECASE,
)
_KEYS_THAT_COUNT = ("title", "author", "authors", "collection")
_MOVES_WERE_HERE = "Solution:"  # a key, and so never a title
_LONGEST_TITLE_OF_MOVES = 24


@dataclass(frozen=True, slots=True)
class Moves:
    """`Moves` is a solution as written, and the line of text above it."""

    heading: str
    span: Span

    @property
    def is_called_solution(self) -> bool:
        """Whether its heading says so. Other moves may be a saved game, which is unfinished."""
        return bool(_HEADING.match(self.heading) and not _UNFINISHED.search(self.heading))


@dataclass(slots=True)
class Notes:
    """`Notes` says what one stretch of text says about the board above it and the board below."""

    keys: dict[str, str] = field(default_factory=dict)
    solutions: list[Moves] = field(default_factory=list)
    caption: str = ""  # directly under the board above
    title_line: str = ""  # last before the board below
    title_is_apart: bool = False  # a blank line parts it from whatever is above
    ends_blank: bool = False
    keyed_line: str = ""  # where a title line would be, but it reads like "Key: value"


def read_notes(gaps: Sequence[Span], solves: Callable[[int, Moves], bool]) -> list[Notes]:
    """Return the notes of each gap. The first gap is the file's header, and holds no moves.

    `solves` tells whether some moves solve the board with a given index.
    """
    notes = [_notes(["", *gaps[0].lines], [])]
    if not notes[0].title_is_apart:
        notes[0].title_line = ""
    for index, gap in enumerate(gaps[1:], 2):
        moves = list(find_moves(gap))
        expects_title = index < len(gaps) and bool(notes[-1].title_line)
        if (
            expects_title
            and moves
            and _could_be_a_title(moves[-1], gap)
            and not solves(index - 2, moves[-1])
        ):
            moves.pop()
        lines = list(gap.lines)
        for found in moves:
            start = found.span.line - gap.line
            lines[start : start + len(found.span.lines)] = [_MOVES_WERE_HERE] * len(
                found.span.lines
            )
            above = next((k for k in range(start - 1, -1, -1) if lines[k]), None)
            if above is not None and _is_heading(lines[above]):
                lines[above] = _MOVES_WERE_HERE
        notes.append(_notes(lines, [found for found in moves if may_be_solution(found)]))
    return notes


def find_moves(gap: Span) -> Iterator[Moves]:
    """Yield each run of lines that holds moves."""
    heading = ""
    index = 0
    while index < len(gap.lines):
        line, start = gap.lines[index], index
        index += 1
        if (inline := _HEADING.match(line)) and _is_moves(line[inline.end() :]):
            heading, line = inline[0], line[inline.end() :]
        if not (_is_moves(line) or (_HEADING.match(heading) and _is_mistyped(line))):
            heading = _text(line) or heading
            continue
        while index < len(gap.lines) and _continues(gap.lines[index]):
            index += 1
        lines = [line, *gap.lines[start + 1 : index]]
        if _HEADING.match(heading) or not lines[-1][-1].isdigit():  # "L2" is a name
            yield Moves(heading, Span(gap.line + start, lines))
        heading = ""


def may_be_solution(moves: Moves) -> bool:
    """Tell whether moves can be meant as a solution.

    Saved games are unfinished, and games in reverse mode start with a jump.
    """
    return not (_SAVED.search(moves.heading) or moves.span.lines[0].startswith("["))


def titles(notes: Sequence[Notes]) -> list[str]:
    """Return the title of each board.

    The specification gives a lone line between two boards to the second. Many files mean the first,
    and some put `Title:` above the board, so the habit of the whole file decides.
    """
    keys_lead, captions = _keys_lead(notes), _uses_captions(notes)
    titled = sum(bool(each.title_line) for each in notes[:-1])
    mostly_lines = not captions and 2 * titled >= len(notes) - 1
    found = []
    for before, after in pairwise(notes):
        own_line = before.title_line if before.title_is_apart or not captions else ""
        line = (after.caption or own_line) if captions else own_line
        line = line or (before.keyed_line if mostly_lines else "")
        found.append((before if keys_lead else after).keys.get("title") or line)
    if len(found) == 1 and not found[0]:
        return [notes[0].keys.get("title", "")]
    return found


def collection_title(notes: Sequence[Notes]) -> str:
    """Return the title of the whole file, or an empty string."""
    keys = notes[0].keys
    own = "" if _keys_lead(notes) else keys.get("title", "")
    return keys.get("collection") or keys.get("set") or own


def _keys_lead(notes: Sequence[Notes]) -> bool:
    keyed = ["title" in each.keys for each in notes]
    return len(keyed) > 2 and keyed[0] and keyed[-2] and not keyed[-1]


def _uses_captions(notes: Sequence[Notes]) -> bool:
    inner = notes[1:-1]
    above = sum(each.title_is_apart for each in inner)
    below = sum(bool(n.caption) and n.ends_blank and not n.title_is_apart for n in inner)
    if not notes[-1].caption:
        return below > above and not notes[0].title_line
    return below > above or (below == above and not notes[0].title_line)


def _notes(lines: list[str], solutions: list[Moves]) -> Notes:
    texts = [_text(line) for line in lines]
    notes = Notes(solutions=solutions, ends_blank=not any(texts[-1:]))
    for text in texts:
        if key := _KEY.match(text):
            notes.keys.setdefault(key[1].lower(), key[2].strip())
    if texts and _could_be_title(texts[0]) and not _BARE_HEADING.fullmatch(texts[0]):
        notes.caption = texts[0]
    while texts and not texts[-1]:
        texts.pop()
    start = len(texts)
    while start and texts[start - 1]:
        start -= 1
    if _opens_with_title(texts[start:]):
        notes.title_line = texts[start]
        notes.title_is_apart = start > 0
    elif start == len(texts) - 1 > 0 and (key := _KEY.match(texts[start])):
        is_special = key[1].lower() in _KEYS_THAT_COUNT or not key[2]
        notes.keyed_line = "" if is_special else texts[start]
    return notes


def _opens_with_title(paragraph: list[str]) -> bool:
    """The specification wants a line on its own. Files also put a name or an author under it."""
    if not paragraph or not _could_be_title(paragraph[0]):
        return False
    numbered = len(paragraph) <= 3 and _NUMBERED.fullmatch(paragraph[0])
    return bool(numbered) or all(_KEY.match(s) and s != _MOVES_WERE_HERE for s in paragraph[1:])


def _could_be_title(text: str) -> bool:
    return bool(text) and not _KEY.match(text)


def _is_heading(text: str) -> bool:
    return bool(_HEADING.fullmatch(text) or _SAVED.match(text))


def _could_be_a_title(moves: Moves, gap: Span) -> bool:
    """A level may be called "Dull" or "3D"."""
    start = moves.span.line - gap.line
    alone = not (start and gap.lines[start - 1]) and not any(gap.lines[start + 1 :])
    return (
        alone
        and len(gap.lines[start]) <= _LONGEST_TITLE_OF_MOVES
        and not _is_heading(moves.heading)
    )


def _text(line: str) -> str:
    return printable(line.lstrip(";")[: limits.LABEL])


def _is_moves(line: str) -> bool:
    return bool(_MOVES.fullmatch(line) and _STEP.search(line))


def _is_mistyped(line: str) -> bool:
    """Nearly all moves: better reported than dropped as a note."""
    return " " not in line and len(_MOVES.sub("", line)) * 4 <= len(line) > 0


def _continues(line: str) -> bool:
    return not line.isdigit() and bool(_MOVES.fullmatch(line) or _is_mistyped(line))
