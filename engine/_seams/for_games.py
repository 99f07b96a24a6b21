"""What the loop and the tools need of a world to watch a turn, show it again and record it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from .._entities.treatment import Treatment, declared, is_skipped, treatment
from .._files.decoder import Decoder
from .._files.documents import MAX_BYTES, parsed_json
from .._files.encoder import Encoder, encoded
from .._files.save_state import decode_state, encode_state
from .._state.attributes import share_attributes
from .._state.hashing import hash_state
from .._state.snapshots import Snapshot
from .._tick.ledger import Ledger
from .._tick.report import Report
from .._tick.watcher import Watcher
from .._world import World, internals_of
from ..levels._moves import Action, actions_in, written
from ..levels._source import read_text

__all__ = [
    "MAX_BYTES",
    "Action",
    "Watcher",
    "actions_in",
    "parsed_json",
    "read_text",
    "written",
]


@contextmanager
def watching(world: World, watcher: Watcher) -> Iterator[None]:
    """Have a watcher hear of all that happens in a world, for a while."""
    ticker = internals_of(world).ticker
    before = ticker.watchers
    try:
        ticker.watchers = (*before, watcher)
        yield
    finally:
        ticker.watchers = before


def waiting_pushes(world: World) -> int:
    """Return how many calls of `push` and `push_many` await a tick."""
    return len(internals_of(world).state.pushes)


def digest_without(world: World, *facts: str) -> str:
    """Return a hash of the state without some of its `FACTS`."""
    internals = internals_of(world)
    return hash_state(internals.state, internals.pages, **dict.fromkeys(facts))


class Still(NamedTuple):
    """A still is a world at one moment, with what a snapshot leaves out."""

    snapshot: Snapshot
    report: Report
    ledger: Ledger
    skipped: dict[type, list[tuple[int, Any]]]
    skipped_resources: dict[Any, Any]


def still_of(world: World) -> Still:
    """Return the world as it is now."""
    ticker = internals_of(world).ticker
    parts: dict[type, Any] = {kind: World.query(world, kind) for kind in _skipped_types(world)}
    resources = {key: value for key, value in world.resources.items() if is_skipped(value)}
    return Still(World.snapshot(world), ticker.report, ticker.ledger, parts, resources)


def _skipped_types(world: World) -> list[type]:
    if Treatment.SKIPPED not in declared.values():
        return []
    pages = internals_of(world).state.store.tables.pages.values()
    kinds = dict.fromkeys(kind for page in pages for kind in page.masks)
    return [kind for kind in kinds if treatment(kind) is Treatment.SKIPPED]


def stand_in_for(world: World) -> World:
    """Return an empty world of the same class, in which stills of this one can be shown."""
    display = object.__new__(type(world))
    World.__init__(display, world.systems)
    return display


def show_still(display: World, still: Still, world: World) -> None:
    """Make a stand-in look as its world did."""
    for kind in _skipped_types(display):
        World.remove_many(display, World.ids(display, kind), kind)
    display.resources.clear()
    World.restore(display, still.snapshot)
    for entity, parts in (pair for pairs in still.skipped.values() for pair in pairs):
        World.add(display, entity, *parts)
    display.resources.update(still.skipped_resources)
    share_attributes(world, display)
    ticker = internals_of(display).ticker
    ticker.report, ticker.ledger = still.report, still.ledger


def saved_state(world: World) -> dict[str, Any]:
    """Return the state as the JSON values of a save."""
    state = internals_of(world).state
    state.entities.sync()
    encoder = Encoder(state.entities)
    return encoder.twice(lambda: encode_state(state, encoder))  # type: ignore[no-any-return]


def loaded_state(saved: dict[str, Any], components: Iterable[type]) -> Snapshot:
    """Return the state that `saved_state` gave these values for."""
    world = World()
    decode_state(saved, internals_of(world).state, Decoder(components, {}, {}))
    return world.snapshot()


def saved_value(world: World, value: object, what: str) -> Any:
    """Return any value that a save can hold as JSON values."""
    encoder = Encoder(internals_of(world).state.entities)
    return encoder.twice(lambda: encoded(encoder, value, what))


def loaded_value(saved: Any, components: Iterable[type]) -> Any:
    """Return the value that `saved_value` gave these JSON values for."""
    decoder = Decoder(components, {}, {})
    decoder.check_types([saved])
    return decoder.decode(saved)
