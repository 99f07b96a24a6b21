"""One Sokoban board: its usual spelling, and whether it can be played."""

import re
from collections.abc import Sequence

from .. import _limits as limits
from .._run_length import expand, expanded_length

FOREIGN = re.compile(r"[^#@+$*.\-_ \tpPbBW0-9()|]")
_USUAL = str.maketrans("WpPbB-_", "#@+$*  ")
# The specification lets a box on a goal stand in for a wall at the edge of a board.
_BLOCKS = bytes.maketrans(b"*@+$.", b"#    ")
_FLOOR = re.compile(rb" +")


def board_length(lines: Sequence[str]) -> int:
    """Return the number of squares that the lines stand for. It raises ValueError."""
    length = 0
    for line in lines:
        length += expanded_length(line, limits.LEVEL_CELLS, "cells")
        if length > limits.LEVEL_CELLS:
            raise ValueError(f"this is over the limit of {limits.LEVEL_CELLS:,} cells")
    return length


def board_text(lines: Sequence[str]) -> str:
    """Return the board with its runs expanded, in the characters `#@+$*.`, spaces and tabs."""
    if any("|" in line for line in lines):
        lines = _unindented(lines)
    text = "\n".join(expand(line).removesuffix("|") for line in lines)
    return text.replace("|", "\n").translate(_USUAL)


def _unindented(lines: Sequence[str]) -> list[str]:
    """Indentation would shift only the first row of a line. Spaces may be its floor, though."""
    margin = "\t" if any(" " in line.strip() for line in lines) else "\t "
    indent = min(len(line) - len(line.lstrip(margin)) for line in lines)
    return [line[indent:] for line in lines]


def board_rows(text: str, tab: int) -> tuple[str, ...]:
    """Return the rows without the floor that lies around all of them. It raises ValueError."""
    limits.check_size(1, text.count("\n") + 1)
    rows = [row.expandtabs(tab).rstrip() for row in text.split("\n")]
    filled = [y for y, row in enumerate(rows) if row]
    if not filled:
        raise ValueError("the board is empty")
    indent = min(len(rows[y]) - len(rows[y].lstrip()) for y in filled)
    limits.check_size(max(map(len, rows)) - indent, filled[-1] - filled[0] + 1)
    return tuple(row[indent:] for row in rows[filled[0] : filled[-1] + 1])


def check_pieces(text: str) -> None:
    """Raise ValueError unless there is one player, and a goal for each of at least one box."""
    players = text.count("@") + text.count("+")
    boxes = text.count("$") + text.count("*")
    goals = text.count(".") + text.count("*") + text.count("+")
    if players != 1:
        raise ValueError(f"the board needs one player, but has {players}")
    if boxes != goals:
        raise ValueError(f"the board needs as many goals as boxes, but has {goals} for {boxes}")
    if not boxes:
        raise ValueError("the board has no boxes")


def is_enclosed(rows: Sequence[str]) -> bool:
    """Tell whether walls keep the player in. Fills whole runs of floor at a time."""
    stride = max(map(len, rows)) + 1
    text = "".join(row.ljust(stride - 1) + "#" for row in rows)
    grid = bytearray(text.encode().translate(_BLOCKS))
    waiting = [max(text.find("@"), text.find("+"))]
    while waiting:
        square = waiting.pop()
        if grid[square] != ord(" "):
            continue
        start, end = grid.rfind(b"#", 0, square) + 1, grid.find(b"#", square)
        at_side = start % stride == 0 or end % stride == stride - 1
        if at_side or start < stride or end > len(grid) - stride:
            return False
        grid[start:end] = b"#" * (end - start)
        for shift in (-stride, stride):
            waiting += [run.start() for run in _FLOOR.finditer(grid, start + shift, end + shift)]
    return True


def solves(rows: Sequence[str], moves: str) -> bool:
    """Tell whether these moves leave every box on a goal. One that is blocked does nothing."""
    stride = max(map(len, rows)) + 1
    border = "#" * stride
    squares = border + "".join(row.ljust(stride - 1) + "#" for row in rows) + border
    steps = {"l": -1, "r": 1, "u": -stride, "d": stride}
    boxes = {at.start() for at in re.finditer(r"[$*]", squares)}
    player = max(squares.find("@"), squares.find("+"))
    for move in moves.lower():
        ahead = player + steps[move]
        if ahead in boxes:
            beyond = ahead + steps[move]
            if squares[beyond] == "#" or beyond in boxes:
                continue
            boxes.remove(ahead)
            boxes.add(beyond)
        if squares[ahead] != "#":
            player = ahead
    return all(squares[box] in ".*+" for box in boxes)
