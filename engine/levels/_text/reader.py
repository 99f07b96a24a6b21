"""The level file that a designer edits by hand."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ....components import Direction, LineCollider
from ....components._checks import set_fields
from ..._errors import FileError, InvalidType, InvalidValue
from .. import _limits as limits
from .._legend import Piece, check_character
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
from .._source import FilePath, path_name, quoted, read_text, stem
from .key_lines import KeyPath, key_lines
from .level import TextLevel, checked_rule, checked_text, expanded_solution, find_stray, map_rows

_KEYS = ("title", "game", "hint", "rule", "gravity", "solution", "map", "legend", "lines")
_LINE_KEYS = ("points", "closed", "solid", "layer")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")


def read_toml(path: FilePath, *, encoding: str | None = None) -> TextLevel:
    """Read a TOML level, whose keys are the arguments of `TextLevel`.

    Components that are not built in come back as `UserComponent`, so a level can be read without
    its game. It raises `FileError`, with the line, for a wrong value or an unknown key.
    `encoding` is as for `read_levels`.
    """
    name = path_name(path)
    text = read_text(name, encoding, limits.TOML_BYTES)
    return _Reader(name, text.replace("\xa0", " ")).level()  # as pasted from a web page


class _Reader:
    """The reader turns one TOML text into a level, and knows the line of each key."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.key_lines = key_lines(path, text)

    def level(self) -> TextLevel:
        document = self.document()
        options: dict[str, Any] = {"title": stem(self.path)}
        for key, value in document.items():
            with self.at(key):
                options[key] = self.option(key, value)
        if "map" not in options:
            raise FileError(self.path, "the file has no level: map is missing")
        legend = options.pop("legend", {})
        with self.at("map"):
            rows = map_rows(options["map"])
        if stray := find_stray(rows, legend):
            raise FileError(self.path, stray[1], self.row_line(rows[stray[0]]))
        level = TextLevel(options.pop("map"), legend, **options)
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

    def option(self, key: str, value: Any) -> object:
        match key:
            case "title" | "game" | "hint" | "map":
                return checked_text(key, value)
            case "rule":
                return checked_rule(value)
            case "gravity":
                return converted(key, value, Direction)
            case "solution":
                return expanded_solution(value)
            case "legend":
                return self.legend(_table("legend", value))
            case "lines":
                if not isinstance(value, list):
                    raise InvalidType("lines must be a list: write [[lines]] above each line")
                return [self.line(("lines", index), each) for index, each in enumerate(value)]
        raise InvalidValue(unknown("key", key, _KEYS))

    def legend(self, table: dict[str, Any]) -> dict[str, Piece | str]:
        entries: dict[str, Piece | str] = {}
        for character, entry in table.items():
            with self.at("legend", character):
                _refuse_top_key(character)
                entries[character] = self.entry(("legend", character), entry)
        for character in entries:
            with self.at("legend", character):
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

    def row_line(self, row: str) -> int:
        first = self.line_of(("map",)) or 1
        lines = enumerate(self.text.split("\n")[first - 1 :], first)
        drawn = row.strip()
        return next((number for number, line in lines if line.strip() == drawn), first)


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InvalidType(f"{name} must be a table, not {quoted(value)}")
    return value


def _refuse_top_key(name: str) -> None:
    if name in _KEYS:
        raise InvalidValue(f"{name} is inside a table: move it above the first [heading]")
