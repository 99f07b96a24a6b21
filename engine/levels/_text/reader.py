"""The level file that a designer edits by hand."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ....components import Direction, LineCollider
from ....components._checks import set_fields
from ..._errors import FileError, InvalidType, InvalidValue
from .. import _limits as limits
from .._legend import Piece, character_legend, check_character
from .._level_file import LevelFile
from .._moves import expanded_moves
from .._named_components import (
    BUILT_IN,
    RESERVED,
    UserComponent,
    build,
    check_argument,
    converted,
    refuse_entity_ids,
    unknown,
)
from .._source import FilePath, path_name, printable, quoted, read_text, stem
from .key_lines import KeyPath, key_lines
from .level import TextLevel, checked_rule, checked_text, find_stray, level_of_rows, map_rows

_KEYS = ("title", "game", "hint", "rule", "gravity", "solution", "map", "legend", "lines")
_LINE_KEYS = ("points", "closed", "solid", "layer")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")

Legend = Mapping[str, object]


def read_toml(
    path: FilePath, *, encoding: str | None = None, legend: Legend | None = None
) -> TextLevel:
    """Read a TOML file of one level, whose keys are the arguments of `TextLevel`.

    Components that are not built in come back as `UserComponent`, so a level can be read without
    its game. It raises `FileError`, with the line, for a wrong value or an unknown key.
    `encoding` and `legend` are as for `read_levels`.
    """
    file = toml_levels(path_name(path), encoding, legend)
    if len(file.levels) > 1:
        raise FileError(file.path, f"the file has {len(file.levels)} levels: use read_levels")
    return file.levels[0]


def toml_levels(path: str, encoding: str | None, legend: Legend | None) -> LevelFile[TextLevel]:
    """Read a TOML file of one level, or of several under `[[levels]]`."""
    text = read_text(path, encoding, limits.TOML_BYTES).replace("\xa0", " ")  # as from a web page
    return _Reader(path, text, {} if legend is None else character_legend(legend)).file()


class _Reader:
    """The reader turns one TOML text into levels, and knows the line of each key."""

    def __init__(self, path: str, text: str, games_legend: dict[str, Piece | str]) -> None:
        self.path = path
        self.text = text
        self.games_legend = games_legend
        self.key_lines = key_lines(path, text)
        self.cells = limits.Budget(path, limits.FILE_CELLS, "cells")
        self.moves = limits.Budget(path, limits.FILE_MOVES, "moves")
        self.details = limits.Budget(path, limits.DETAILS, "entries of legends, lines and letters")

    def file(self) -> LevelFile[TextLevel]:
        document = self.document()
        with self.at("levels"):
            tables = _tables_of_levels(document.pop("levels")) if "levels" in document else []
        base = {"title": stem(self.path), "legend": self.games_legend, "lines": []}
        shared = self.options((), document, base)
        if tables and "map" in shared:
            cause = "a file with [[levels]] has each map under one of those, and none above"
            raise FileError(self.path, cause, self.line_of(("map",)))
        self.refuse_shared_lines_among_levels()
        levels = [
            self.level(("levels", index), self.options(("levels", index), table, shared))
            for index, table in enumerate(tables)
        ]
        title = printable(shared["title"])
        return LevelFile(self.path, title, tuple(levels or [self.level((), shared)]))

    def refuse_shared_lines_among_levels(self) -> None:
        """Under a level, `[[lines]]` looks like that level's, but TOML gives it to the file."""
        first_level = self.key_lines.get(("levels",), math.inf)
        for keys, line in self.key_lines.items():
            if keys[0] == "lines" and line > first_level:
                advice = "write [[levels.lines]], or move lines for all levels above the first"
                raise FileError(self.path, f"[[lines]] stands under a level: {advice}", line)

    def options(
        self, keys: KeyPath, table: dict[str, Any], shared: dict[str, Any]
    ) -> dict[str, Any]:
        """Return the shared options, with those of a table in their place or added to them."""
        options = dict(shared)
        for key, value in table.items():
            with self.at(*keys, key):
                options[key] = self.option((*keys, key), value, shared)
        return options

    def level(self, keys: KeyPath, options: dict[str, Any]) -> TextLevel:
        line = self.line_of(keys)
        if "map" not in options:
            lacks = "this level has no map" if keys else "the file has no level: map is missing"
            raise FileError(self.path, lacks, line)
        with self.at(*keys, "map"):
            rows = map_rows(options.pop("map"))
        legend = options.pop("legend")
        self.cells.spend(len(rows) * max(map(len, rows)), line)
        self.moves.spend(len(options.get("solution", "")), line)
        repeated = legend, options["lines"], options["title"], options.get("hint", "")
        self.details.spend(sum(map(len, repeated)) if keys else 0, line)
        # With no legend at all, the characters are left for the game to explain.
        if stray := find_stray(rows, legend or set("".join(rows)) - {"\t"}):
            raise FileError(self.path, stray[1], self.row_line(keys, rows[stray[0]]))
        level = level_of_rows(rows, legend, **options)
        set_fields(level, path=self.path)
        return level

    def document(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except ValueError as error:
            place = _PLACE.search(str(error))
            cause = _PLACE.sub("", str(error))[:200]
            if "'\\'" in cause:
                cause += ": put a map with backslashes between ''' and '''"
            line = int(place[1]) if place and place[1] else None
            raise FileError(self.path, f"invalid TOML: {cause}", line) from None

    def option(self, keys: KeyPath, value: Any, shared: dict[str, Any]) -> object:
        match key := str(keys[-1]):
            case "title" | "game" | "hint" | "map":
                return checked_text(key, value)
            case "rule":
                return checked_rule(value)
            case "gravity":
                return converted(key, value, Direction)
            case "solution":
                return expanded_moves(value)
            case "legend":
                return self.legend(keys, _table("legend", value), shared["legend"])
            case "lines":
                if not isinstance(value, list):
                    raise InvalidType("lines must be a list: write [[lines]] above each line")
                own = [self.line((*keys, index), each) for index, each in enumerate(value)]
                return [*shared["lines"], *own]
        raise InvalidValue(unknown("key", key, _KEYS if len(keys) > 1 else [*_KEYS, "levels"]))

    def legend(
        self, keys: KeyPath, table: dict[str, Any], shared: dict[str, Piece | str]
    ) -> dict[str, Piece | str]:
        entries = dict(shared)
        for character, entry in table.items():
            with self.at(*keys, character):
                _refuse_top_key(character)
                entries[character] = self.entry((*keys, character), entry)
        for character in entries:
            with self.at(*keys, character):
                check_character(character, entries)
        return entries

    def entry(self, keys: KeyPath, entry: object) -> Piece | str:
        if isinstance(entry, str):
            return entry
        table = _table("an entry of the legend", entry)
        return Piece(*self.components(keys, table, ("join",)), join=table.get("join", "none"))

    def line(self, keys: KeyPath, entry: object) -> list[object]:
        with self.at(*keys):
            table = _table("a line", entry)
            others = self.components(keys, table, _LINE_KEYS)
            if "LineCollider" in table:
                raise InvalidValue("a line takes its points directly, not in a LineCollider")
            arguments = {key: table[key] for key in _LINE_KEYS if key in table}
            return [self.built_in(keys, LineCollider, arguments), *others]

    def components(
        self, keys: KeyPath, table: dict[str, Any], options: tuple[str, ...]
    ) -> list[object]:
        found = []
        for name, value in table.items():
            if name not in options:
                with self.at(*keys, name):
                    _refuse_top_key(name)
                    if not name.lstrip("_")[:1].isupper():
                        raise InvalidValue(unknown("key", name, [*options, *BUILT_IN]))
                    found.append(self.component((*keys, name), name, value))
        return found

    def component(self, keys: KeyPath, name: str, arguments: object) -> object:
        if not isinstance(arguments, dict):
            raise InvalidType(f"{name} takes a table of its fields, such as {name} = {{}}")
        if name not in RESERVED:
            return UserComponent(name, arguments, self.line_of(keys))
        refuse_entity_ids(RESERVED[name], arguments)
        return self.built_in(keys, RESERVED[name], arguments)

    def built_in(self, keys: KeyPath, cls: type, arguments: dict[str, Any]) -> object:
        for name in arguments:
            with self.at(*keys, name):
                check_argument(cls, name)
        return build(cls, arguments)

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Blame a wrong value on the line of this key."""
        try:
            yield
        except FileError:
            raise
        except (TypeError, ValueError) as error:
            raise FileError(self.path, str(error)[:300], self.line_of(keys)) from None

    def line_of(self, keys: KeyPath) -> int | None:
        while keys and keys not in self.key_lines:
            keys = keys[:-1]
        return self.key_lines.get(keys)

    def row_line(self, keys: KeyPath, row: str) -> int:
        first = self.line_of((*keys, "map")) or 1
        lines = enumerate(self.text.split("\n")[first - 1 :], first)
        drawn = row.strip()
        return next((number for number, line in lines if line.strip() == drawn), first)


def _tables_of_levels(value: object) -> list[dict[str, Any]]:
    if not (isinstance(value, list) and value and all(isinstance(x, dict) for x in value)):
        raise InvalidType("levels must be a list of tables: write [[levels]] above each level")
    if len(value) > limits.LEVELS:
        raise InvalidValue(f"the file is over the limit of {limits.LEVELS:,} levels")
    return value


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InvalidType(f"{name} must be a table, not {quoted(value)}")
    return value


def _refuse_top_key(name: str) -> None:
    if name in _KEYS:
        advice = "move it above the first [heading], or just under its [[levels]]"
        raise InvalidValue(f"{name} is inside a table: {advice}")
