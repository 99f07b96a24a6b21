"""Take a world's whole state, and put it back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...components._errors import counted
from .._entities.entities import Entities
from .._entities.live import LivePosition
from .._entities.state import FACTS, State
from .._entities.treatment import is_few_atoms, is_skipped
from .._errors import InvalidType, StateError
from .copying import Copies, check_copyable, freeze, thaw
from .freezer import Pages
from .pages import Books, Roster, leaves_of, loose_owners, loose_values, with_loose
from .restoring import become


class Contents(NamedTuple):
    """`Contents` holds what a snapshot consists of."""

    books: Books
    copies: Copies  # each page's loose components, and then the resources unless they are `simple`
    simple: dict[Any, Any] | None  # the resources, if they are so simple that they need no pickling
    facts: dict[str, Any]


_NO_COPIES = Copies((), ())


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Snapshot:
    """`Snapshot` is a world's state at one moment, for `world.restore`. It never changes."""

    tick: int
    _contents: Contents

    def __deepcopy__(self, memo: object) -> "Snapshot":
        return self

    def __repr__(self) -> str:
        count = sum(leaf.roster.alive.bit_count() for _, leaf in leaves_of(self._contents.books))
        return f"<Snapshot of {counted(count, 'entity', 'entities')} at tick {self.tick}>"


def contents_of(snapshot: Snapshot) -> Contents:
    """Open a snapshot, or raise if it is something else."""
    if not isinstance(snapshot, Snapshot):
        raise InvalidType(f"restore takes what world.snapshot() returned, not {snapshot!r}")
    return snapshot._contents


def take(state: State, pages: Pages) -> Snapshot:
    """Return a snapshot of the state, which shares what it can with the one before."""
    current = pages.current()
    lists = with_loose(current)
    simple = dict(state.resources) if is_few_atoms(state.resources) else None
    copies = _NO_COPIES
    if lists or simple is None:
        copies = _copies_of(state, pages, lists, with_resources=simple is None)
    pages.batches = copies.batches
    facts = {fact.name: fact.copied(getattr(state, fact.name)) for fact in FACTS}
    return Snapshot(state.tick, Contents(current, copies, simple, facts))


def _copies_of(
    state: State, pages: Pages, lists: list[tuple[int, Roster]], with_resources: bool
) -> Copies:
    tables = state.entities.tables
    batches = [loose_values(tables, *page) for page in lists]
    if with_resources:
        batches.append([state.kept_resources()])
    try:
        return freeze(batches, pages.batches, state.entities)
    except Exception as error:
        for entity, kind in (pair for page in lists for pair in loose_owners(*page)):
            check_copyable(tables.get(entity, kind), f"of entity {entity}")
        for key, value in state.resources.items():
            check_copyable(value, f"in resources[{key!r}]")
        raise StateError(f"the world cannot be copied: {error}") from error


def restore(state: State, pages: Pages, contents: Contents, then: Callable[[], None]) -> None:
    """Make the state that of a snapshot, even if it is torn, and call `then` as part of the change.

    If the snapshot's objects cannot be rebuilt, nothing changes.
    """
    entities = state.entities
    if entities.unsynced and (entities.context.lost or not entities.torn):
        entities.sync()
    loose: list[list[Any]] = []
    views: dict[int, LivePosition] = {}
    resources = contents.simple
    if resources is None or contents.copies.batches:
        resources, loose, views = _rebuilt(contents, entities)  # users' code runs only here
    skipped = {}
    if state.resources and not is_few_atoms(state.resources):
        skipped = {key: value for key, value in state.resources.items() if is_skipped(value)}
    try:
        if mending := entities.torn:
            pages.salvage.take_and_wipe()
        become(entities, pages, contents.books, loose)
        pages.batches = contents.copies.batches
        if mending:
            pages.salvage.put_back()
        for entity, view in views.items():
            entities.attach(entity, view)
        state.resources.clear()  # a game may hold on to the dict itself
        state.resources.update(resources | skipped if skipped else resources)
        for fact in FACTS:
            setattr(state, fact.name, fact.copied(contents.facts[fact.name]))
        then()
    except BaseException:
        entities.tear()
        state.resources.update(skipped)
        raise


def _rebuilt(
    contents: Contents, entities: Entities
) -> tuple[dict[Any, Any], list[list[Any]], dict[int, LivePosition]]:
    """Return new resources and loose components, and the live views among them."""
    try:
        batches, views = thaw(contents.copies, entities)
    except Exception as error:
        raise StateError(f"the snapshot's components cannot be rebuilt: {error!r}") from error
    resources = batches.pop()[0] if contents.simple is None else contents.simple
    return resources, batches, views
