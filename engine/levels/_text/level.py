"""A level drawn in characters, whether in code or in a TOML file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast, get_args

from ....components import Direction, LineCollider
from ....components._checks import set_fields
from ....components._grid import checked_direction
from ....components._movement import Rule
from ..._errors import InvalidType, InvalidValue
from .. import _limits as limits
from .._legend import Piece, as_components, character_legend, check_components
from .._moves import expanded_moves
from .._source import printable, quoted


@dataclass(frozen=True, slots=True, init=False)
class TextLevel:
    """`TextLevel` is a drawn map and its legend.

    Blank lines around `map` and its common indentation are dropped, which leaves `rows`. Spaces are
    empty, and so are dots unless the legend has ".". The legend gives each other character a
    component, a list of them, a `Piece`, or a string of other characters that share the cell: `"*":
    "$."` is a box with a goal under it.

    Each of `lines` is a `LineCollider` in the map's coordinates, or a list of components with one.
    `rule` and `gravity` are for the caller to pass to `physics()`. `solution` is expanded to one of
    `lurdLURD` a turn, "." to wait, or a key in brackets. `game` and `hint` are for the game to use.
    """

    title: str
    rows: tuple[str, ...]
    width: int
    height: int
    legend: Mapping[str, Piece | str]
    lines: tuple[tuple[object, ...], ...]
    rule: Rule
    gravity: Direction | None
    solution: str
    game: str
    hint: str
    path: str | None = field(compare=False)

    def __init__(
        self,
        map: str,
        legend: Mapping[str, object],
        *,
        title: str = "",
        lines: Iterable[object] = (),
        rule: Rule = "alternate",
        gravity: Direction | None = None,
        solution: str = "",
        game: str = "",
        hint: str = "",
    ) -> None:
        rows, entries = map_rows(map), character_legend(legend)
        if stray := find_stray(rows, entries):
            raise InvalidValue(stray[1])
        if not isinstance(lines, Iterable):
            raise InvalidType(f"lines must be a list of line colliders, not {quoted(lines)}")
        set_fields(
            self,
            title=printable(checked_text("title", title)),
            rows=rows,
            width=max(len(row) for row in rows),
            height=len(rows),
            legend=entries,
            lines=tuple(_line(entry) for entry in lines),
            rule=checked_rule(rule),
            gravity=None if gravity is None else checked_direction("gravity", gravity),
            solution=expanded_moves(solution),
            game=printable(checked_text("game", game)),
            hint="\n".join(printable(s) for s in checked_text("hint", hint).strip().split("\n")),
            path=None,
        )


def level_of_rows(rows: Sequence[str], legend: Mapping[str, object], **options: Any) -> TextLevel:
    """Return a level with just these rows. Only `spawn_level` checks them against a legend."""
    level = TextLevel(".", legend, **options)
    set_fields(level, rows=tuple(rows), width=max(map(len, rows), default=0), height=len(rows))
    return level


def checked_text(name: str, value: object) -> str:
    """Return the value if it is a string, or else raise."""
    if not isinstance(value, str):
        raise InvalidType(f"{name} must be a string, not {quoted(value)}")
    return value


def checked_rule(rule: object) -> Rule:
    """Return the value if it names a rule of movement, or else raise."""
    if rule not in get_args(Rule):
        raise InvalidValue(f'rule must be "alternate", "sum" or "flow", not {quoted(rule)}')
    return cast(Rule, rule)


def map_rows(drawing: object) -> tuple[str, ...]:
    """Return a drawn map's rows, without the blank lines around them or their shared indent."""
    text = checked_text("map", drawing).replace("\xa0", " ")
    if not text.strip():
        raise InvalidValue("the map is empty")
    first = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    text = text[first:].rstrip()
    limits.check_size(1, text.count("\n") + 1)
    rows = [row.rstrip() for row in text.split("\n")]
    indents = {row[: len(row) - len(row.lstrip())] for row in rows if row}
    indent = min(indents, key=len)
    if not all(each.startswith(indent) for each in indents):
        indent = ""  # tabs and spaces are mixed, which `find_stray` reports
    limits.check_size(max(len(row) for row in rows) - len(indent), len(rows))
    return tuple(row[len(indent) :] for row in rows)


def find_stray(rows: Sequence[str], legend: Iterable[str]) -> tuple[int, str] | None:
    """Return the first row with a character that means nothing, and a message about it."""
    known = {" ", ".", *legend}
    for y, row in enumerate(rows):
        if not known.issuperset(row):
            x = next(x for x, character in enumerate(row) if character not in known)
            if row[x] == "\t":
                return y, f"the map has a tab at {x, y}, whose width is unknown: use spaces"
            return y, f"the map has {row[x]!r} at {x, y}, which is not in the legend"
    return None


def _line(entry: object) -> tuple[object, ...]:
    components = as_components(entry)
    if not any(isinstance(component, LineCollider) for component in components):
        raise InvalidType(f"each of lines needs a LineCollider, but one is {quoted(entry)}")
    check_components(components)
    return components
