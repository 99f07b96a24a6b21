"""Sokoban collections: SOK text in its many dialects, SLC, and solutions in a file beside them."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ....components._errors import counted
from ..._errors import FileError, InvalidType
from .. import _limits as limits
from .._level_file import LevelFile
from .._run_length import expand, expanded_length
from .._source import FilePath, checked_text, path_name, printable, quoted, read_text, stem
from .._xml import parse_xml
from . import board
from .layout import Span, split_boards
from .notes import Moves, collection_title, find_moves, may_be_solution, read_notes, titles

_XML = re.compile(r"\s*<(?:\?xml|!|SokobanLevels)")
_NOT_A_MOVE = re.compile(r"[^lurdLURD0-9()]")


class MalformedSolution(FileError):
    """A solution in a Sokoban file cannot be read as moves. It is listed in the file's `errors`."""


@dataclass(frozen=True, slots=True)
class SokobanLevel:
    """`SokobanLevel` is a board with one player, as many goals as boxes, and walls around them.

    `rows` use `#` wall, `@` player, `$` box, `.` goal, `+` player on a goal, `*` box on a goal and
    spaces, with none at the end. `line` is where the board starts in its file. `solutions` are
    expanded to one letter of `lurdLURD` a move, in the case written. Those that the file calls a
    solution have not been replayed, and other moves count only if they solve the board.
    `title` is empty if the file gives none.
    """

    title: str
    rows: tuple[str, ...]
    width: int
    height: int
    line: int
    solutions: tuple[str, ...] = ()


def read_sokoban(path: FilePath, *, encoding: str | None = None) -> LevelFile[SokobanLevel]:
    """Read a `.sok`, `.xsb`, `.txt` or `.slc` collection, and a `.sol` file of the same name.

    Invalid boards and solutions are left out and listed in `errors`. It raises `FileError` if the
    file cannot be read or has no valid board. `encoding` is as for `read_levels`.

    - Titles. A title comes from a `Title:` key, the line above the board or the line under it,
      whichever the file as a whole uses. It may be any text, and is empty if there is none. But a
      line that is also a row of walls is read as part of the board, and a line of moves that solve
      the board above is read as its solution.
    - Solutions. Moves that are titled as a solution are expanded to one letter a move, but are not
      replayed. A malformed solution is listed in `errors` as a `MalformedSolution`. A `.sol` file
      of the same name adds solutions, which are matched by board, by title or in order.
    - Other moves. The reader leaves out moves that are titled as a saved game or a snapshot, and
      reverse-mode games. Moves with any other title, or none, count only if they solve the board.
    """
    name = path_name(path)
    return sokoban_in_file(name, read_text(name, encoding), encoding)


def parse_sokoban(text: str, *, name: str = "<string>") -> LevelFile[SokobanLevel]:
    """Read a collection from a string, with the checks and limits of `read_sokoban`.

    It opens no file. `name` stands for the path in errors.
    """
    if not isinstance(text, str):
        raise InvalidType(f"text must be a string, not a {type(text).__name__}: see read_sokoban")
    return _collection(path_name(name), checked_text(path_name(name), text), lambda drafts: None)


class _Written(NamedTuple):
    """These are moves as written, with their file, and whether that says they are a solution."""

    path: str
    span: Span
    claimed: bool


@dataclass(slots=True)
class _Draft:
    """`_Draft` is a level as written. Its solutions may yet prove to be saved games."""

    title: str
    board: Span
    solutions: list[_Written] = field(default_factory=list)


def sokoban_in_file(path: str, text: str, encoding: str | None) -> LevelFile[SokobanLevel]:
    """Do as `read_sokoban`, given the file's text."""
    return _collection(path, text, lambda drafts: _add_solution_file(path, drafts, encoding))


def _collection(
    path: str, text: str, add_solutions: Callable[[list[_Draft]], None]
) -> LevelFile[SokobanLevel]:
    checker = _Checker(path)
    title, drafts = _slc(path, text) if _XML.match(text) else _sok(path, text, checker)
    if not drafts:
        raise FileError(path, "the file has no levels: no Sokoban board was found")
    try:
        add_solutions(drafts)
    except FileError as error:
        checker.errors.append(error)
    levels = tuple(level for draft in drafts if (level := checker.level(draft)))
    if not levels:
        raise next(error for error in checker.errors if error.path == path)
    return LevelFile(path, title or stem(path), levels, tuple(checker.errors))


def _sok(path: str, text: str, checker: "_Checker") -> tuple[str, list[_Draft]]:
    boards, gaps = split_boards(path, text)
    notes = read_notes(gaps, lambda index, moves: checker.is_solved_by(boards[index], moves.span))
    return collection_title(notes), [
        _Draft(title, span, [_Written(path, m.span, m.is_called_solution) for m in after.solutions])
        for title, span, after in zip(titles(notes), boards, notes[1:], strict=True)
    ]


def _slc(path: str, text: str) -> tuple[str, list[_Draft]]:
    root = parse_xml(path, text)
    count = limits.Budget(path, limits.LEVELS, "levels")
    drafts = []
    for collection in (root, *root.all("LevelCollection")):
        for level in collection.all("Level"):
            count.spend(1, level.line)
            rows = level.all("L")
            lines = [row.text.replace("\xa0", " ").strip("\n").rstrip() for row in rows]
            span = Span(rows[0].line if rows else level.line, lines)
            drafts.append(_Draft(printable(level.attributes.get("Id", "")), span))
    title = root.first("Title")
    return printable(title.text) if title else "", drafts


def _add_solution_file(collection: str, drafts: list[_Draft], encoding: str | None) -> None:
    base, suffix = os.path.splitext(collection)
    path = next(filter(os.path.exists, (base + end for end in (".sol", ".SOL", ".Sol"))), None)
    if path is None or suffix.lower() == ".sol":
        return
    boards, gaps = split_boards(path, read_text(path, encoding))
    if boards:
        by_board = {_outline(draft.board): draft for draft in drafts}
        for span, notes in zip(
            boards, read_notes(gaps, lambda index, moves: True)[1:], strict=True
        ):
            if draft := by_board.get(_outline(span)):
                draft.solutions += [_Written(path, moves.span, True) for moves in notes.solutions]
        return
    found = list(filter(may_be_solution, find_moves(gaps[0])))
    for draft, moves in zip(_owners(path, found, drafts), found, strict=True):
        draft.solutions.append(_Written(path, moves.span, True))


def _outline(span: Span) -> tuple[str, ...]:
    return tuple(line.replace("-", " ").replace("_", " ").strip() for line in span.lines)


def _owners(path: str, found: list[Moves], drafts: list[_Draft]) -> list[_Draft]:
    """The level of each solution in a file that has moves alone."""
    if not found:
        raise FileError(path, "the file has no moves")
    if len(drafts) == 1:
        return drafts * len(found)
    by_title = {draft.title: draft for draft in drafts if draft.title}
    if len(by_title) == len(drafts) and all(moves.heading in by_title for moves in found):
        return [by_title[moves.heading] for moves in found]
    if len(found) == len(drafts):
        return drafts
    raise FileError(
        path,
        f"cannot match {counted(len(found), 'solution')} to {len(drafts)} levels: "
        "put a blank line and its level's title above each",
    )


class _Checker:
    """`_Checker` turns drafts into levels.

    A bad part is noted; only the file's own limits raise.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.errors: list[FileError] = []
        self.cells = limits.Budget(path, limits.FILE_CELLS, "cells")
        self.replayed = limits.Budget(path, 10 * limits.FILE_CELLS, "cells in saved games")
        self.moves = limits.Budget(path, limits.FILE_MOVES, "moves")

    def level(self, draft: _Draft) -> SokobanLevel | None:
        line = draft.board.line
        for offset, row in enumerate(draft.board.lines):
            if foreign := board.FOREIGN.search(row):
                self.note(
                    FileError, self.path, draft, f"{foreign[0]!r} is not a square", line + offset
                )
                return None
        try:
            rows = self.rows(draft.board, self.cells)
        except FileError:
            raise
        except ValueError as error:
            self.note(FileError, self.path, draft, str(error), line)
            return None
        solutions = tuple(
            filter(None, (self.solution(draft, rows, each) for each in draft.solutions))
        )
        return SokobanLevel(draft.title, rows, max(map(len, rows)), len(rows), line, solutions)

    def rows(self, span: Span, cells: limits.Budget) -> tuple[str, ...]:
        length = board.board_length(span.lines)
        cells.spend(length, span.line)
        text = board.board_text(span.lines)
        # A file does not say how wide its tabs are, but at a wrong width the walls do not meet.
        for tab in (8, 4, 2) if "\t" in text else (8,):
            rows = board.board_rows(text, tab)
            board.check_pieces(text)
            cells.spend(max(0, len(rows) * max(map(len, rows)) - length), span.line)
            if board.is_enclosed(rows):
                return rows
        raise ValueError("the walls do not enclose the player")

    def solution(self, draft: _Draft, rows: tuple[str, ...], written: _Written) -> str | None:
        path, span, claimed = written
        try:
            moves = self.expanded(span, span.line if path == self.path else None)
        except FileError:
            raise
        except ValueError as error:
            if claimed:
                self.note(MalformedSolution, path, draft, f"invalid solution: {error}", span.line)
            return None
        if claimed:
            return moves
        self.replayed.spend(len(rows) * max(map(len, rows)), span.line)
        return moves if board.solves(rows, moves) else None

    def is_solved_by(self, drawn: Span, moves: Span) -> bool:
        try:
            return board.solves(self.rows(drawn, self.replayed), self.expanded(moves, moves.line))
        except FileError:
            raise
        except ValueError:
            return False

    def expanded(self, span: Span, line: int | None) -> str:
        # Lines are joined first, since programs wrap them even in the middle of a count.
        code = re.sub(r"[\s*]|\{\}", "", "".join(span.lines))
        if foreign := _NOT_A_MOVE.search(code):
            raise ValueError(f"{foreign[0]!r} is not a move")
        self.moves.spend(expanded_length(code, limits.MOVES, "moves"), line)
        return expand(code)

    def note(self, kind: type[FileError], path: str, draft: _Draft, cause: str, line: int) -> None:
        prefix = f"level {quoted(draft.title)}: " if draft.title else ""
        self.errors.append(kind(path, prefix + cause, line))
