"""Rebuild components and resources from JSON values, with no code run from the file."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any

from ...components import Link, Position
from ...components import _checks as check
from ...components._packed import check_numbers, layout_of
from .._entities.live import Adrift, LivePosition
from .._entities.values import (
    GENERIC_NOTE,
    PYGAME_VALUES,
    run_of_values,
    set_attributes,
    value_base,
    value_type_named,
)
from .._errors import InvalidType, InvalidValue
from .._storage.built_ins import BUILT_IN_TYPES
from .save_names import LIVE_POSITION, OURS, PYGAME_PREFIX, saved_name
from .save_values import FORMS

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]

_NOTE_KEYS = {"__origin__", "$first", "$again"}
_ALWAYS_KNOWN = {*FORMS, LIVE_POSITION, *(PYGAME_PREFIX + name for name in PYGAME_VALUES)}


class Decoder:
    """A decoder rebuilds values, of the built-in types and of those that it is given alone."""

    def __init__(
        self, types: Iterable[type], renamed: Mapping[str, type], upgrades: Mapping[type, Upgrade]
    ) -> None:
        self._types = dict(OURS)
        for kind in [*types, *renamed.values()]:
            if not isinstance(kind, type):
                raise InvalidType(f"components must list classes, not {kind!r}")
            if self._types.setdefault(saved_name(kind), kind) is not kind:
                raise InvalidValue(f"two of the listed types are named {kind.__name__}")
        self._types |= renamed
        self._upgrades = upgrades
        self._firsts: dict[int, Any] = {}
        self.views: dict[int, LivePosition] = {}
        """The live positions that it has made, for `Entities.attach`."""

    def check_types(self, body: Any) -> None:
        """Raise if the body names types that were not given, and name them all at once."""
        named, pending = set[str](), [body]
        while pending:
            data = pending.pop()
            if type(data) is dict:
                named.update(data[key] for key in ("$", "$type", "$as") if key in data)
                data = [item for key, item in data.items() if not _is_generic_note(key, item)]
            pending += [item for item in data if type(item) in (dict, list)]
        if unknown := sorted(map(repr, named - self._types.keys() - _ALWAYS_KNOWN)):
            kinds = f"unknown type{'s' * (len(unknown) > 1)} {', '.join(unknown)}"
            raise InvalidValue(f"it names the {kinds}, which components= must list")

    def type_named(self, name: str) -> type:
        """Return the type that a name in the file stands for."""
        if name.startswith(PYGAME_PREFIX) and name not in self._types:
            if not (kind := value_type_named(name.removeprefix(PYGAME_PREFIX))):
                raise InvalidValue(
                    f"it holds a {name}, which needs a pygame with that type, imported beforehand"
                )
            return kind
        return self._types[name]

    def decode(self, data: Any) -> Any:
        """Return the value that JSON values stand for."""
        if type(data) is list:
            return [self.decode(item) for item in data]
        if type(data) is not dict:
            return data
        if "$first" in data:
            return self._firsts.setdefault(data["$first"], self.decode(data["value"]))
        if "$again" in data:
            return self._firsts[data["$again"]]
        if "$type" in data:
            return self.type_named(data["$type"])
        fields = {
            key: self.decode(item)
            for key, item in data.items()
            if key != "$" and not _is_generic_note(key, item)
        }
        if "$" not in data:
            return fields
        if data["$"] in FORMS:
            return FORMS[data["$"]].whole(fields["of"])
        if data["$"] == LIVE_POSITION:
            entity, x, y = fields["of"]
            view = LivePosition(Adrift(Position(x, y)), check.entity_id("entity", entity))
            return self.views.setdefault(entity, view)
        kind, extra = self.type_named(data["$"]), fields.pop("$extra", {})
        return self.built(kind, fields, extra)

    def upgrades(self, kind: type) -> bool:
        """Tell whether the game has a function that upgrades this type's fields."""
        return kind in self._upgrades

    def built(self, kind: type, fields: dict[str, Any], extra: dict[str, Any] | None = None) -> Any:
        """Return the object that has these saved fields, and perhaps other attributes."""
        return _built(kind, self._upgrades.get(kind, dict)(fields), extra or {})


def _is_generic_note(key: str, item: Any) -> bool:
    """The first release wrote such notes, and could not read them."""
    return key == GENERIC_NOTE and type(item) is dict and bool(item.keys() & _NOTE_KEYS)


def _built(kind: Any, fields: dict[str, Any], extra: dict[str, Any]) -> Any:
    """A user's object gets its attributes back as they were: `__init__` does not run again."""
    if issubclass(kind, Enum):
        if "name" in fields and fields["name"] not in kind.__members__:
            raise InvalidValue(f"{kind.__name__} has no member {fields['name']!r}")
        return kind[fields["name"]] if "name" in fields else kind(fields["value"])
    if kind in BUILT_IN_TYPES:
        return kind(**fields)
    if issubclass(kind, tuple):
        made = _named_tuple(kind, fields)
    elif value_base(kind):
        made = run_of_values(kind, tuple(fields["$of"]))
    else:
        made = object.__new__(kind)
        extra = extra | (with_defaults(kind, fields) if dataclasses.is_dataclass(kind) else fields)
    for name in extra:
        if name.startswith("__") and name.endswith("__"):
            raise InvalidValue(f"{kind.__name__} cannot have a field named {name}")
    set_attributes(made, extra)
    if layout_of(kind) is not None:
        check_numbers(made, kind)
    elif isinstance(made, Link):
        check.entity_id(f"{kind.__name__}.target", made.target)
    return made


def _named_tuple(kind: Any, fields: dict[str, Any]) -> Any:
    """Only if its fields have changed is the class called, for its defaults or its error."""
    if fields.keys() != set(getattr(kind, "_fields", ())) or not fields:
        return kind(**fields)
    return run_of_values(kind, tuple(fields[name] for name in kind._fields))


def with_defaults(kind: Any, saved: dict[str, Any]) -> dict[str, Any]:
    """Return a dataclass's saved fields with the defaults of any new ones, or raise."""
    fields = {field.name: field for field in dataclasses.fields(kind)}
    unknown = sorted(saved.keys() - fields.keys())
    if issubclass(kind, Link) and "target" not in saved and len(unknown) == 1:
        saved["target"] = saved.pop(unknown.pop())  # it held an id before it became a link
    if unknown:
        raise InvalidValue(f"{kind.__name__} no longer has the field {unknown[0]!r}: see upgrades=")
    for name, field in fields.items():
        if name in saved:
            continue
        if field.default_factory is not dataclasses.MISSING:
            saved[name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            saved[name] = field.default
        else:
            raise InvalidValue(f"{kind.__name__} has a new field {name!r}: give it a default")
    return saved
