"""Components and resources to JSON values, and back with no code run from the file."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np

from ...components import Direction, Position
from .._entities.treatment import is_plain_class, is_skipped, needs_copy, refuse_world
from .._errors import InvalidType, InvalidValue
from .._storage.built_ins import BUILT_IN_TYPES, BUILT_INS
from .save_values import FORMS, TAG_OF

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]

_OURS: dict[str, type] = {f"jostle.{kind.__name__}": kind for kind in (*BUILT_IN_TYPES, Direction)}
_NAME_OF = {kind: name for name, kind in _OURS.items()}
UNMET, BEGUN, WRITTEN = range(3)


class Encoder:
    """An encoder turns values into JSON values.

    A mutable object that it meets twice is written once, as `first`, and then as `again`.
    """

    def __init__(self) -> None:
        self._types: dict[str, type] = {}
        self._written: dict[int, tuple[object, int]] = {}  # holding each keeps its id its own
        self._repeats: dict[int, int] = {}

    def twice(self, encode_all: Callable[[], Any]) -> Any:
        """Run `encode_all`, and again if it met an object twice: only a first run can tell."""
        result = encode_all()
        if not self._repeats:
            return result
        self._written = {key: (value, UNMET) for key, (value, _) in self._written.items()}
        return encode_all()

    def name_of(self, kind: type) -> str:
        """Return the name under which a type is saved, or raise if another type has it."""
        name = _NAME_OF.get(kind, kind.__name__)
        if self._types.setdefault(name, kind) is not kind or name in FORMS:
            raise InvalidValue(f"two different types are named {name}: rename one")
        return name

    def encode(self, value: Any) -> Any:
        """Return any value as JSON values, or raise if it cannot be saved."""
        kind: type = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if is_skipped(value):
            return None
        if isinstance(value, Position) or not needs_copy(value):
            return self._fresh(value)
        _, progress = self._written.get(id(value), (value, UNMET))
        if progress == BEGUN:
            raise InvalidValue(f"a {kind.__name__} contains itself: refer to entities by id")
        if progress == WRITTEN:
            return {"$again": self._repeats.setdefault(id(value), len(self._repeats))}
        self._written[id(value)] = value, BEGUN
        made = self._fresh(value)
        self._written[id(value)] = value, WRITTEN
        return (
            {"$first": self._repeats[id(value)], "value": made}
            if id(value) in self._repeats
            else made
        )

    def _fresh(self, value: Any) -> Any:
        kind: type = Position if isinstance(value, Position) else type(value)
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is dict and all(type(key) is str and key[:1] != "$" for key in value):
            return {key: self.encode(item) for key, item in value.items()}
        if tag := TAG_OF.get(np.generic if isinstance(value, np.generic) else kind):
            return {"$": tag, "of": [self.encode(part) for part in FORMS[tag].parts(value)]}
        if isinstance(value, type):
            return {"$type": self.name_of(value)}
        if isinstance(value, Enum):
            named = value.name in type(value).__members__
            member = {"name": value.name} if named else {"value": self.encode(value.value)}
            return {"$": self.name_of(kind), **member}
        if kind in BUILT_INS:  # their constructors take lists, which read better
            fields = BUILT_INS[kind].stated_fields(value)
            return {"$": _NAME_OF[kind]} | {k: self._listed(v) for k, v in fields.items()}
        fields, extra = _attributes(value)
        made = {"$": self.name_of(kind)} | {k: self.encode(v) for k, v in fields.items()}
        return made | {"$extra": self._fresh(extra)} if extra else made

    def _listed(self, value: Any) -> Any:
        return list(map(self._listed, value)) if type(value) is tuple else self.encode(value)


def _attributes(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """An object's fields, and any other attributes that a dataclass has been given."""
    kind: Any = type(value)
    refuse_world(kind)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return dict(zip(kind._fields, value, strict=True)), {}
    if kind.__new__ is object.__new__ and dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        extra = {k: v for k, v in getattr(value, "__dict__", {}).items() if k not in names}
        return {name: getattr(value, name) for name in names}, extra
    if not is_plain_class(kind):
        raise InvalidType(
            f"a {kind.__name__} cannot be saved: keep plain data, or declare its type skipped"
        )
    state = object.__getstate__(value)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    return (attributes or {}) | (slots or {}), {}


class Decoder:
    """A decoder rebuilds values, of the built-in types and of those that it is given alone."""

    def __init__(
        self, types: Iterable[type], renamed: Mapping[str, type], upgrades: Mapping[type, Upgrade]
    ) -> None:
        self._types = dict(_OURS)
        for kind in [*types, *renamed.values()]:
            if not isinstance(kind, type):
                raise InvalidType(f"components must list classes, not {kind!r}")
            if self._types.setdefault(_NAME_OF.get(kind, kind.__name__), kind) is not kind:
                raise InvalidValue(f"two of the listed types are named {kind.__name__}")
        self._types |= renamed
        self._upgrades = upgrades
        self._firsts: dict[int, Any] = {}

    def check_types(self, body: Any) -> None:
        """Raise if the body names types that were not given, and name them all at once."""
        named, pending = set[str](), [body]
        while pending:
            data = pending.pop()
            if type(data) is dict:
                named.update(data[key] for key in ("$", "$type", "$as") if key in data)
                data = data.values()
            pending += [item for item in data if type(item) in (dict, list)]
        if unknown := sorted(map(repr, named - self._types.keys() - FORMS.keys())):
            kinds = f"unknown type{'s' * (len(unknown) > 1)} {', '.join(unknown)}"
            raise InvalidValue(f"it names the {kinds}, which components= must list")

    def type_named(self, name: str) -> type:
        """Return the type that a name in the file stands for."""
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
        fields = {key: self.decode(item) for key, item in data.items() if key != "$"}
        if "$" not in data:
            return fields
        if data["$"] in FORMS:
            return FORMS[data["$"]].whole(fields["of"])
        kind, extra = self.type_named(data["$"]), fields.pop("$extra", {})
        return _built(kind, self._upgrades.get(kind, dict)(fields), extra)


def _built(kind: Any, fields: dict[str, Any], extra: dict[str, Any]) -> Any:
    """A user's object gets its attributes back as they were: `__init__` does not run again."""
    if issubclass(kind, Enum):
        if "name" in fields and fields["name"] not in kind.__members__:
            raise InvalidValue(f"{kind.__name__} has no member {fields['name']!r}")
        return kind[fields["name"]] if "name" in fields else kind(fields["value"])
    if kind in BUILT_IN_TYPES or issubclass(kind, tuple):
        return kind(**fields)
    made = object.__new__(kind)
    attributes = _with_defaults(kind, fields) if dataclasses.is_dataclass(kind) else fields
    for name, value in (extra | attributes).items():
        if name.startswith("__") and name.endswith("__"):
            raise InvalidValue(f"{kind.__name__} cannot have a field named {name}")
        if hasattr(made, "__dict__") and not hasattr(getattr(kind, name, None), "__objclass__"):
            vars(made)[name] = value  # not through a property, which would be the user's code
        else:
            object.__setattr__(made, name, value)
    return made


def _with_defaults(kind: Any, saved: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name: field for field in dataclasses.fields(kind)}
    if unknown := sorted(saved.keys() - fields.keys()):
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
