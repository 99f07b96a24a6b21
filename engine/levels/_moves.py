"""Moves as text: `L U R D`, a dot to wait, a string in brackets, and counts, as in `2R[x]U`."""

import re
from collections.abc import Iterable, Iterator

from ...components import Direction
from .._errors import InvalidType, InvalidValue
from . import _limits as limits
from ._run_length import expand, expanded_length
from ._source import quoted

Action = Direction | str | None

_LETTERS: dict[str, Action] = {way.name[0]: way for way in Direction} | {".": None}
_LETTER_OF = {action: letter for letter, action in _LETTERS.items()}
# pygame's names for keys include "[", "]" and, for the keypad, "[1]".
_NAME = r"\[(\[[^\[\]\n]++\]|[^\[\]\n]++|[\[\]])\]"
_PIECE = re.compile(rf"{_NAME}|[^\[]++|\[")
_MOVE = re.compile(rf"{_NAME}|(.)")
# A name's signs are hidden from the run-length code as halves of characters, which no text has.
_SIGNS, _HIDDEN = "0123456789()", "".join(chr(0xD800 + k) for k in range(12))


def expanded_moves(moves: object, what: str = "solution") -> str:
    """Return moves with no counts, and no white space between them, or raise."""
    if not isinstance(moves, str):
        raise InvalidType(f"{what} must be a string, not {quoted(moves)}")
    code = "".join(_as_run_length_code(piece, what) for piece in _PIECE.finditer(moves))
    try:
        expanded_length(code, limits.MOVES, "moves")
    except ValueError as error:
        raise InvalidValue(f"invalid {what}: {error}") from None
    return expand(code).translate(str.maketrans(_HIDDEN, _SIGNS))


def _as_run_length_code(piece: re.Match[str], what: str) -> str:
    if piece[1]:
        return f"({piece[0].translate(str.maketrans(_SIGNS, _HIDDEN))})"
    if piece[0] == "[":
        raise InvalidValue(f"the {what} has a '[' with no key and ']' after it")
    code = re.sub(r"\s+", "", piece[0])
    if foreign := re.search(r"[^lurdLURD.0-9()]", code):
        advice = "use L, U, R, D, . to wait, or a key in brackets"
        raise InvalidValue(f"the {what} has {foreign[0]!r}: {advice}")
    return code


def actions_in(moves: object) -> Iterator[Action]:
    """Check moves such as `2R[x].U` at once, and give their actions as they are asked for."""
    found = _MOVE.finditer(expanded_moves(moves, "list of moves"))
    return (move[1] or _LETTERS[move[2].upper()] for move in found)


def written(actions: Iterable[object]) -> str:
    """Return the text of some actions, or raise if one is of a kind that has none."""
    return "".join(map(_text_of, actions))


def _text_of(action: object) -> str:
    if isinstance(action, Direction) or action is None:
        return _LETTER_OF[action]
    if not (isinstance(action, str) and re.fullmatch(_NAME, f"[{action}]")):
        kinds = "a Direction, None or a string without brackets"
        raise InvalidValue(f"the action {quoted(action)} cannot be written: it must be {kinds}")
    return f"[{action}]"
