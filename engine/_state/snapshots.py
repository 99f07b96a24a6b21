"""Take a world's whole state, and put it back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...components import Direction
from .._errors import InvalidType, StateError
from .._kernels.layout import Array
from .._storage.store import Parts
from .._tick import tick as _tick
from .copying import Copies, check_copyable, freeze, thaw
from .pages import Page, is_skipped

if TYPE_CHECKING:
    from .._world import World

_BYTES_PER_ENTITY = 400  # its dict of components, and one new value
_BYTES_PER_ITEM = 64  # of a dict, and of a list beside it
_BYTES_PER_OBJECT = 120


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Snapshot:
    """A world's state at one moment, for `world.restore`. It never changes."""

    tick: int
    _next_id: int
    _pages: dict[int, Page]
    _copies: Copies  # each page's loose components, and then the resources
    _pushes: tuple[tuple[int, Direction, int], ...]
    _contacts: Array

    def _pieces(self) -> Iterator[tuple[object, int]]:
        """What it holds and others may share, each with an estimate of its size."""
        yield self, 4 * _BYTES_PER_OBJECT + 8 * len(self._copies.batches) + 72 * len(self._pushes)
        yield self._pages, _BYTES_PER_OBJECT + _BYTES_PER_ITEM * len(self._pages)
        yield self._contacts, self._contacts.nbytes
        for page in self._pages.values():
            yield page, _BYTES_PER_OBJECT + len(page.positions)
            roster = page.roster
            yield roster, _BYTES_PER_ITEM * len(roster.parts) + _BYTES_PER_ENTITY * roster.renewed
        for batch in self._copies.batches:
            yield batch, _BYTES_PER_OBJECT + len(batch)

    def __repr__(self) -> str:
        count = sum(len(page.roster.parts) for page in self._pages.values())
        return f"<Snapshot of {count} entities at tick {self.tick}>"


def kept_resources(world: "World") -> dict[Any, Any]:
    return {key: value for key, value in world.resources.items() if not is_skipped(value)}


def take(world: "World") -> Snapshot:
    pages, live = world._pages.current(), world._entities.parts
    lists = [page.roster.loose for page in pages.values() if page.roster.loose]
    batches = [[live[entity][kind] for entity, kind in loose] for loose in lists]
    try:
        copies = freeze([*batches, [kept_resources(world)]], world._pages.batches)
    except Exception as error:
        for entity, kind in (pair for loose in lists for pair in loose):
            check_copyable(live[entity][kind], f"of entity {entity}")
        for key, value in world.resources.items():
            check_copyable(value, f"in resources[{key!r}]")
        raise StateError(f"the world cannot be copied: {error}") from error
    world._pages.batches = copies.batches
    next_id = world._entities.context.next_id
    return Snapshot(world.tick, next_id, pages, copies, tuple(world._pushes), world._contacts)


def restore(world: "World", snapshot: Snapshot) -> None:
    if not isinstance(snapshot, Snapshot):
        raise InvalidType(f"restore takes what world.snapshot() returned, not {snapshot!r}")
    if world._stepping:
        raise StateError("a system cannot restore the world in mid-tick: do it after the step")
    try:  # users' code runs only here, before anything has changed
        *batches, (resources,) = thaw(snapshot._copies)
    except Exception as error:
        raise StateError(f"the snapshot's components cannot be rebuilt: {error!r}") from error
    loose: dict[int, Parts] = {}
    lists = [page.roster.loose for page in snapshot._pages.values() if page.roster.loose]
    for pairs, batch in zip(lists, batches, strict=True):
        for (entity, kind), value in zip(pairs, batch, strict=True):
            loose.setdefault(entity, {})[kind] = value
    world._pages.become(snapshot._pages, loose)
    world._pages.batches = snapshot._copies.batches
    resources |= {key: value for key, value in world.resources.items() if is_skipped(value)}
    world.resources.clear()
    world.resources.update(resources)
    world._entities.context.next_id = snapshot._next_id
    world._tick, world._pushes = snapshot.tick, list(snapshot._pushes)
    world._contacts = snapshot._contacts
    world._report = _tick.blank_report(world)
