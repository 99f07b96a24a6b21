"""Put drafts into the text of a level file, and leave its comments and its layout as they are."""

from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError
from tomlkit.items import InlineTable, String

from .drafts import Draft

_MARK = "\ufeff"


def with_drafts(text: str, saved: Sequence[Draft], drafts: Sequence[Draft]) -> str:
    """Return a file's text with these drafts, where it now has the `saved` ones."""
    has_returns = "\r\n" in text and text.count("\r\n") == text.count("\n")
    body = text.removeprefix(_MARK)
    document = _parsed(body.replace("\r\n", "\n") if has_returns else body)
    if len(drafts) > len(saved) and "levels" not in document:
        document = _as_a_list_of_levels(document)
    tables: Any = document.get("levels", [document])
    for draft in drafts[len(saved) :]:
        tables.append(_new_level(tables[draft.source], draft, "solution" in document))
    for table, old, draft in zip(tables, saved, drafts, strict=False):
        if draft.map_rows != old.map_rows:
            table["map"] = _map_like(table["map"], draft.map_rows)
        if draft.solution != old.solution:
            _set_solution(table, draft.solution)
    written = tomlkit.dumps(document)
    mark = _MARK if text.startswith(_MARK) else ""
    return mark + (written.replace("\n", "\r\n") if has_returns else written)


def _parsed(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except ParseError:  # the level reader takes no-break spaces for spaces, where TOML does not
        return tomlkit.parse(text.replace("\xa0", " "))


def _set_solution(table: Any, solution: str) -> None:
    """A new one goes just after the map. tomlkit would put it below the next table's comment."""
    if "solution" in table or isinstance(table, InlineTable):
        table["solution"] = solution
    else:
        after_map = table["map"].trivia
        line = f"{after_map.indent}solution = {tomlkit.string(solution).as_string()}"
        after_map.trail = f"\n{line}{after_map.trail}"


def _as_a_list_of_levels(document: tomlkit.TOMLDocument) -> tomlkit.TOMLDocument:
    """Move a file's only map under `[[levels]]`. All else is then shared."""
    level = tomlkit.table()
    for key in "solution", "map":
        if key in document:
            level[key] = document.item(key)
            del document[key]
    return tomlkit.parse(
        f"{tomlkit.dumps(document).rstrip()}\n\n[[levels]]\n{tomlkit.dumps(level)}"
    )


def _new_level(source: Any, draft: Draft, is_solution_shared: bool) -> dict[str, Any]:
    level = {"title": draft.new_title}
    if draft.solution or is_solution_shared:
        level["solution"] = draft.solution
    others = {k: v for k, v in source.unwrap().items() if k not in ("title", "solution", "map")}
    return level | {"map": _map_like(source["map"], draft.map_rows)} | others


def _map_like(old: String, rows: list[str]) -> String:
    """Return a map with the indent and the quotes of the one that it replaces."""
    lines = old.split("\n")
    drawn = [number for number, line in enumerate(lines) if line.strip()]
    indent = min((lines[n][: len(lines[n]) - len(lines[n].lstrip())] for n in drawn), key=len)
    unchanged = {line.rstrip(): line for line in lines[drawn[0] : drawn[-1] + 1]}
    rows = [unchanged.get(indented, indented) for indented in ((indent + x).rstrip() for x in rows)]
    text = "\n".join([*lines[: drawn[0]], *rows, *lines[drawn[-1] + 1 :]])
    written = old.as_string()
    if not old.type.is_multiline() and len(drawn) > 1:
        return tomlkit.string(text)
    # A line break just after the opening quotes is no part of the string.
    opening = "\n" if written[3:4] in "\r\n" or not old.type.is_multiline() else ""
    is_literal = "'''" not in text and not text.endswith("'") and not written.startswith('"""')
    quotes = "'''" if is_literal else '"""'
    escaped = text if is_literal else text.replace("\\", "\\\\").replace('"', '\\"')
    return tomlkit.value(quotes + opening + escaped + quotes)  # type: ignore[return-value]
