"""Save a world as JSON, and load it again."""

from collections.abc import Iterable, Mapping
from typing import Any

import esper

from ._entities.state import State
from ._errors import FileError, InvalidType, InvalidValue
from ._files.decoder import Decoder, Upgrade
from ._files.documents import MAX_BYTES, FilePath, read_document, write_document
from ._files.encoder import Encoder
from ._files.save_state import NEWEST, decode_state, encode_state, version_of
from ._world import World, internals_of

__all__ = ["load", "save"]


def save(world: World, path: FilePath, *, components: Iterable[type] | None = None) -> None:
    """Write the world's state. Whatever happens, `path` holds the old save or the new, whole.

    The new one is loaded in memory before it replaces anything. Given `components`, it must load
    with just those types and within the default `max_bytes`. A refusal raises `FileError`.
    """
    if not isinstance(world, World):
        raise InvalidType(f"save takes the world and then the path, but got {world!r} first")
    state = internals_of(world).state
    state.entities.sync()  # an error of esper's changes is no fault of the file
    encoder = Encoder(state.entities)
    try:
        body = encoder.twice(lambda: encode_state(state, encoder))
    except InvalidValue as error:
        raise FileError(path, str(error)) from error
    decoder = Decoder(encoder.types.values() if components is None else components, {}, {})

    def rehearse(written: dict[str, Any], size: int) -> None:
        if components is not None and size > MAX_BYTES:
            raise InvalidValue(f"it is too large: {size:,} bytes, over max_bytes={MAX_BYTES}")
        decode_state(written, State(), decoder)

    write_document(path, "save", version_of(body), body, rehearse)


def load(
    path: FilePath,
    systems: Iterable[esper.Processor],
    components: Iterable[type] = (),
    *,
    renamed: Mapping[str, type] | None = None,
    upgrades: Mapping[type, Upgrade] | None = None,
    max_bytes: int = MAX_BYTES,
    verify: bool = True,
) -> World:
    """Return a new world with the saved state and these systems. A bad file raises `FileError`.

    `components` lists every type of your own in the save; no other is ever made. `renamed` maps a
    type's old name to the type. A field that was added takes its default, and for any other change
    `upgrades` maps a type to a function from the saved fields to today's. `verify=False` opens a
    save that was edited by hand.
    """
    world, decoder = World(systems), Decoder(components, renamed or {}, upgrades or {})
    with read_document(path, "save", NEWEST, max_bytes, verify) as body:
        decode_state(body, internals_of(world).state, decoder)
    internals_of(world).ticker.forget()
    return world
