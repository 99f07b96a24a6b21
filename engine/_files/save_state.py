"""A world's state as JSON values: the body of a save, and the start of a replay."""

from typing import Any

from ...components import _checks as check
from .._entities.entities import Entities
from .._entities.parts import by_type
from .._entities.state import FACTS, State
from .._entities.treatment import is_skipped
from .._entities.vetting import misfiled
from .._errors import InvalidValue, JostleError
from .._storage.built_ins import Parts, name_order
from .._storage.store import Store
from .decoder import Decoder
from .encoder import Encoder, encoded
from .save_columns import decode_columns, encode_columns

NEWEST = 3
"""The latest version of saves and replays, which brought columns."""


def encode_state(state: State, encoder: Encoder) -> dict[str, Any]:
    """Return the state as JSON values, or raise an error that names what cannot be saved."""
    facts = [(fact, fact.saved(getattr(state, fact.name))) for fact in FACTS]
    return {
        **{fact.name: saved for fact, saved in facts if saved or fact.since == 1},
        "resources": [
            encoded(encoder, [key, value], f"resources[{key!r}]")
            for key, value in state.kept_resources().items()
        ],
        **(encode_columns if encoder.is_compact else _encode_entities)(state.store, encoder),
    }


def version_of(body: dict[str, Any]) -> int:
    """Return the lowest version of the formats that can hold this encoded state."""
    return NEWEST if "columns" in body else max(fact.since for fact in FACTS if fact.name in body)


def _encode_entities(store: Store, encoder: Encoder) -> dict[str, Any]:
    return {
        "entities": [
            {"id": entity, "components": _encode_parts(encoder, entity, store.tables.parts(entity))}
            for entity in store.tables.ids(()).tolist()
        ]
    }


def _encode_parts(encoder: Encoder, entity: int, parts: Parts) -> list[Any]:
    made = []
    for kind, value in sorted(parts.items(), key=lambda part: name_order(part[0])):
        if not is_skipped(value):
            data = encoded(encoder, value, f"the {kind.__name__} of entity {entity}")
            aliased = type(value) is not kind  # by esper's type_alias
            made.append({"$as": encoder.name_of(kind), "value": data} if aliased else data)
    return made


def decode_state(body: dict[str, Any], state: State, decoder: Decoder) -> None:
    """Fill an empty state from JSON values, checking them as it goes."""
    decoder.check_types(body)
    for saved in body["resources"]:
        try:
            state.resources.update([decoder.decode(saved)])
        except (JostleError, TypeError, AttributeError) as error:
            raise InvalidValue(f"resources[{saved[0]!r:.100}]: {error}") from error
    (decode_columns if "columns" in body else _decode_entities)(body, state.entities, decoder)
    state.entities.check_all_links()
    for entity, view in decoder.views.items():
        state.entities.attach(entity, view)
    check.whole("next_id", body["next_id"], state.next_id, check.MAX_ID)
    for fact in FACTS:
        if fact.name in body or fact.since == 1:
            setattr(state, fact.name, fact.loaded(body[fact.name]))


def _decode_entities(body: dict[str, Any], entities: Entities, decoder: Decoder) -> None:
    for saved in body["entities"]:
        entity = check.whole("an id", saved["id"], entities.context.next_id, check.MAX_ID - 1)
        try:
            entities.write(entity, _decode_parts(decoder, saved["components"]))
        except (JostleError, TypeError, AttributeError) as error:
            raise InvalidValue(f"entity {entity}: {error}") from error


def _decode_parts(decoder: Decoder, components: list[Any]) -> Parts:
    parts: Parts = {}
    for data in components:
        if isinstance(data, dict) and "$as" in data:
            kind, value = decoder.type_named(data["$as"]), decoder.decode(data["value"])
            if error := misfiled(kind, value):
                raise error
            parts[kind] = value
        else:
            parts |= by_type([decoder.decode(data)])
    return parts
