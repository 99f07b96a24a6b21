"""A world's state as JSON values: the body of a save, and the start of a replay."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...components import Direction, Position
from ...components import _checks as check
from .._entities.entities import by_type
from .._errors import InvalidValue, JostleError
from .._space.contacts import contact_set
from .._state.pages import is_skipped
from .._state.snapshots import kept_resources
from .._storage.store import BUILT_IN_TYPES, Parts
from .._tick import tick as _tick
from .._world import World
from .save_codec import Decoder, Encoder

Pushes = list[tuple[int, Direction, int]]


def encode_state(world: World, encoder: Encoder) -> dict[str, Any]:
    world._entities.sync()
    return {
        "tick": world.tick,
        "next_id": world._entities.context.next_id,
        "pushes": encode_pushes(world._pushes),
        "contacts": sorted(map(list, contact_set(world._contacts))),
        "resources": [
            _encoded(encoder, [key, value], f"resources[{key!r}]")
            for key, value in kept_resources(world).items()
        ],
        "entities": [
            {"id": entity, "components": _encode_parts(encoder, entity, parts)}
            for entity, parts in sorted(world._entities.parts.items())
        ],
    }


def encode_pushes(pushes: Iterable[tuple[int, Direction, int]]) -> list[list[Any]]:
    return [[entity, direction.name, strength] for entity, direction, strength in pushes]


def _encode_parts(encoder: Encoder, entity: int, parts: Parts) -> list[Any]:
    made = []
    for kind, value in sorted(parts.items(), key=lambda part: part[0].__name__):
        if not is_skipped(value):
            data = _encoded(encoder, value, f"the {kind.__name__} of entity {entity}")
            aliased = type(value) is not kind and kind is not Position  # by esper's type_alias
            made.append({"$as": encoder.name_of(kind), "value": data} if aliased else data)
    return made


def _encoded(encoder: Encoder, value: object, what: str) -> Any:
    try:
        return encoder.encode(value)
    except (JostleError, RecursionError, AttributeError) as error:
        raise InvalidValue(f"cannot save {what}: {error}") from error


def decode_state(body: dict[str, Any], world: World, decoder: Decoder) -> None:
    """Fill an empty world."""
    context = world._entities.context
    decoder.check_types(body)
    world.resources.update(decoder.decode(body["resources"]))
    for saved in body["entities"]:
        context.next_id = check.whole("an id", saved["id"], context.next_id, check.MAX_ID - 1)
        try:
            _decode_entity(world, decoder, saved["components"])
        except (JostleError, TypeError) as error:
            raise InvalidValue(f"entity {saved['id']}: {error}") from error
    context.next_id = check.whole("next_id", body["next_id"], context.next_id, check.MAX_ID)
    world._tick = check.whole("tick", body["tick"], 0, 1 << 62)
    world._pushes = decode_pushes(body["pushes"])
    contacts = [
        (check.entity_id("sensor", a), check.entity_id("body", b)) for a, b in body["contacts"]
    ]
    world._contacts = np.array(contacts, np.int64).reshape(-1, 2)
    world._report = _tick.blank_report(world)


def _decode_entity(world: World, decoder: Decoder, components: list[Any]) -> None:
    parts: Parts = {}
    for data in components:
        if isinstance(data, dict) and "$as" in data:
            kind, value = decoder.type_named(data["$as"]), decoder.decode(data["value"])
            if kind in BUILT_IN_TYPES and not isinstance(value, kind):
                raise InvalidValue(f"{value!r} cannot stand in for a {kind.__name__}")
            parts[kind] = value
        else:
            parts |= by_type([decoder.decode(data)])
    world._entities.create(parts)


def decode_pushes(saved: list[Any]) -> Pushes:
    return [
        (check.entity_id("entity", entity), Direction[name], check.amount("strength", strength))
        for entity, name, strength in saved
    ]
