"""Turn components and resources into JSON values."""

import dataclasses
import math
import re
from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import Any

import numpy as np

from ...components import Position
from .._entities.entities import Entities
from .._entities.live import LivePosition
from .._entities.treatment import is_plain_class, is_skipped, needs_copy, refuse_world
from .._entities.values import GENERIC_NOTE, attributes_of, cache_names, value_base
from .._errors import InvalidType, InvalidValue, JostleError
from .._storage.built_ins import BUILT_INS
from .save_names import LIVE_POSITION, saved_name
from .save_values import ARRAY_BYTES, FORMS, TAG_OF, is_bulky

UNMET, BEGUN, WRITTEN = range(3)
_TOO_LONG = 10**4300  # Python refuses to read a number with more digits
_SPLIT_CHARACTER = re.compile("[\ud800-\udbff][\udc00-\udfff]")  # JSON would join the halves


class Encoder:
    """An encoder turns values into JSON values.

    A mutable object that it meets twice is written once, as `first`, and then as `again`.
    """

    def __init__(self, entities: Entities) -> None:
        self.types: dict[str, type] = {}
        """Each type that it has named, by that name."""
        self._entities = entities
        self._written: dict[int, tuple[object, int]] = {}  # holding each keeps its id its own
        self._repeats: dict[int, int] = {}

    @cached_property
    def is_compact(self) -> bool:
        """Whether it is for a world with packed components, whose save holds numbers as bytes."""
        tables = self._entities.tables
        return any(map(tables.count_of, tables.packed))

    def twice(self, encode_all: Callable[[], Any]) -> Any:
        """Run `encode_all`, and again if it met an object twice: only a first run can tell."""
        result = encode_all()
        if not self._repeats:
            return result
        self._written = {key: (value, UNMET) for key, (value, _) in self._written.items()}
        return encode_all()

    def name_of(self, kind: type) -> str:
        """Return the name under which a type is saved, or raise if another type has it."""
        name = saved_name(kind)
        if self.types.setdefault(name, kind) is not kind or name in FORMS:
            raise InvalidValue(f"two different types are named {name}: rename one")
        return name

    def encode(self, value: Any) -> Any:
        """Return any value as JSON values, or raise if it cannot be saved."""
        kind: type = type(value)
        if value is None or kind is bool or (kind is float and math.isfinite(value)):
            return value
        if kind is int or kind is str:
            return _unchanged_by_json(value)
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
        kind: type = type(value)
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is dict and all(
            type(key) is str and key[:1] != "$" and key != GENERIC_NOTE for key in value
        ):
            return {_unchanged_by_json(key): self.encode(item) for key, item in value.items()}
        if tag := TAG_OF.get(np.generic if isinstance(value, np.generic) else kind):
            if is_bulky(value) and self.is_compact:
                tag = ARRAY_BYTES
            return {"$": tag, "of": [self.encode(part) for part in FORMS[tag].parts(value)]}
        if kind is LivePosition:
            return self._view(value)
        if isinstance(value, type):
            return {"$type": self.name_of(value)}
        made: dict[str, Any] = {"$": self.name_of(kind)}
        if isinstance(value, Enum):
            named = value.name in type(value).__members__
            return made | ({"name": value.name} if named else {"value": self.encode(value.value)})
        if kind in BUILT_INS:  # their constructors take lists, which read better
            fields = BUILT_INS[kind].stated_fields(value)
            return made | {name: self._listed(field) for name, field in fields.items()}
        fields, extra = self._fields_and_extra(value)
        made |= {name: self.encode(field) for name, field in fields.items()}
        return made | {"$extra": self._fresh(extra)} if extra else made

    def _listed(self, value: Any) -> Any:
        return list(map(self._listed, value)) if type(value) is tuple else self.encode(value)

    def _view(self, view: LivePosition) -> Any:
        source, entity = view.shows()
        if source is self._entities:
            return {"$": LIVE_POSITION, "of": [entity, *view]}
        if isinstance(source, Entities):
            raise InvalidValue("it holds a live position of another world: keep Position(*view)")
        return self._fresh(view.now())

    def _fields_and_extra(self, value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return what an object's class says that it has, and any other attributes."""
        kind: Any = type(value)
        refuse_world(kind)
        base = value_base(kind)
        is_dataclass = kind.__new__ is object.__new__ and dataclasses.is_dataclass(kind)
        if not (base or is_dataclass or is_plain_class(kind)):
            raise InvalidType(
                f"a {kind.__name__} cannot be saved: keep plain data, or declare its type skipped"
            )
        attributes = self._saved_attributes(value)
        if base is tuple:
            return dict(zip(kind._fields, value, strict=True)), attributes
        if base:
            return {"$of": list(value)}, attributes
        if is_dataclass:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
            return fields, {k: v for k, v in attributes.items() if k not in fields}
        if all(type(name) is str and name[:1] != "$" for name in attributes):
            return attributes, {}
        return {}, attributes

    def _saved_attributes(self, value: Any) -> dict[str, Any]:
        """What is cached and cannot be saved is left out, since it can be worked out again."""
        attributes = attributes_of(value)
        attributes.pop(GENERIC_NOTE, None)
        kind: type = type(value)
        for name in cache_names(kind).intersection(attributes):
            if not self._can_save_cached(attributes[name], value):
                del attributes[name]
        return attributes

    def _can_save_cached(self, cached: object, owner: object) -> bool:
        def is_around(value: object) -> bool:
            return value is owner or self._written.get(id(value), (None, UNMET))[1] == BEGUN

        try:
            _Trial(self._entities, is_around).encode(cached)
        except (JostleError, RecursionError, AttributeError):
            return False
        return not is_skipped(cached)


class _Trial(Encoder):
    """This encoder only finds out whether a cached value can be saved where it is."""

    def __init__(self, entities: Entities, is_around: Callable[[object], bool]) -> None:
        super().__init__(entities)
        self._is_around = is_around

    def encode(self, value: Any) -> Any:
        if self._is_around(value):
            raise InvalidValue("it leads back to what holds it")
        return super().encode(value)

    def _can_save_cached(self, cached: object, owner: object) -> bool:
        return False  # each gets a trial of its own later


def _unchanged_by_json(value: Any) -> Any:
    if type(value) is int and abs(value) >= _TOO_LONG:
        raise InvalidValue("a whole number of over 4,300 digits cannot be saved")
    if type(value) is str and not value.isascii() and _SPLIT_CHARACTER.search(value):
        raise InvalidValue("a string with both halves of a UTF-16 character cannot be saved")
    return value


def encoded(encoder: Encoder, value: object, what: str) -> Any:
    """Return a value as JSON values, or raise an error that says `what` cannot be saved."""
    try:
        return encoder.encode(value)
    except (JostleError, RecursionError, AttributeError) as error:
        raise InvalidValue(f"cannot save {what}: {error}") from error
