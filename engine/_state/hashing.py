"""A digest of a world's state that depends on values alone: not on addresses, seeds or history."""

from collections.abc import Iterable
from hashlib import blake2b

from .._entities.state import FACTS, State
from .pages import Page, Pages, Roster, edited_roster
from .spelling import Speller, name_of


def hash_state(state: State, pages: Pages, **stand_ins: object) -> str:
    """Return the state's digest. A keyword leaves that fact out, and gives what stands for it."""
    return _digest(state, pages.current().values(), stand_ins, literal=False)


def literal_hash(state: State, pages: Pages) -> str:
    """Return the digest as the first release took it, which some stored replays hold.

    It differs where that also counted what had been cached, or how an array lay in memory. It
    costs the whole world.
    """
    live, blank = state.entities.parts, Roster({}, [], [])
    literal_pages = [
        Page(edited_roster(blank, list(page.roster.parts), live, count_notes=True), page.positions)
        for page in pages.current().values()
    ]
    return _digest(state, literal_pages, {}, literal=True)


def _digest(
    state: State, pages: Iterable[Page], stand_ins: dict[str, object], literal: bool
) -> str:
    live = state.entities.parts
    speller = Speller(literal)
    digest = blake2b(digest_size=16)
    for page in pages:
        digest.update(_roster_digest(page.roster, literal) + page.positions)
        for entity, kind in sorted(page.roster.loose, key=lambda p: (p[0], p[1].__name__)):
            text = speller.describe(live[entity][kind], f"of entity {entity}")
            digest.update(f"{entity}:{text}".encode())
    facts = {fact.name: fact.hashed(getattr(state, fact.name)) for fact in FACTS} | stand_ins
    resources = speller.describe(state.kept_resources(), "of resources")
    digest.update(f"{tuple(facts.values())}{resources}".encode())
    return digest.hexdigest()


def _roster_digest(roster: Roster, literal: bool) -> bytes:
    if not roster.digest:
        texts: dict[int, str] = {}  # one value often serves many entities
        digest = blake2b(digest_size=16)
        for entity, parts in sorted(roster.parts.items()):
            for value in parts.values():
                if id(value) not in texts:
                    texts[id(value)] = Speller(literal).describe(value, f"of entity {entity}")
            named = sorted(name_of(kind) + texts[id(value)] for kind, value in parts.items())
            digest.update(f"{entity}:{named}".encode())
        roster.digest = digest.digest()
    return roster.digest
