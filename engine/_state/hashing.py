"""A digest of a world's state that depends on values alone: not on addresses, seeds or history."""

from collections.abc import Iterable
from hashlib import blake2b

from .._entities.state import FACTS, State
from .._entities.treatment import is_few_atoms
from .._storage.built_ins import BUILT_IN_TYPES
from .pages import Page, Pages, Roster, edited_roster
from .spelling import Speller, name_of, spelt_atoms

_HASHED = [(fact.name, fact.hashed) for fact in FACTS]
_FIRST_FACTS = sum(fact.since == 1 for fact in FACTS)
_BLANK_DIGEST = blake2b(digest_size=16)  # a copy is made faster than a new one
_MOST_REMEMBERED = 512
_LONGEST_REMEMBERED = 2000
_recent: dict[int, tuple[object, str]] = {}  # holding each value keeps its id its own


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
    return _digest(state, literal_pages, {"queue": []}, literal=True)


def _digest(
    state: State, pages: Iterable[Page], stand_ins: dict[str, object], literal: bool
) -> str:
    speller = None
    digest = _BLANK_DIGEST.copy()
    for page in pages:
        roster = page.roster
        digest.update((roster.digest or _roster_digest(roster, literal)) + page.positions)
        if roster.loose:
            live, speller = state.entities.parts, speller or Speller(literal)
            for entity, kind in sorted(roster.loose, key=lambda p: (p[0], p[1].__name__)):
                text = speller.describe(live[entity][kind], f"of entity {entity}")
                digest.update(f"{entity}:{text}".encode())
    facts = [
        stand_ins[name] if name in stand_ins else hashed(getattr(state, name))
        for name, hashed in _HASHED
    ]
    while len(facts) > _FIRST_FACTS and not facts[-1]:
        facts.pop()
    digest.update(f"{tuple(facts)}{_spelt_resources(state, speller, literal)}".encode())
    return digest.hexdigest()


def _spelt_resources(state: State, speller: Speller | None, literal: bool) -> str:
    """A speller that has met loose components numbers the resources after those."""
    if speller is None and is_few_atoms(state.resources):
        try:
            return spelt_atoms(state.resources)
        except ValueError:  # the speller explains a number that is too long to write
            pass
    return (speller or Speller(literal)).describe(state.kept_resources(), "of resources")


def _roster_digest(roster: Roster, literal: bool) -> bytes:
    """Work out a roster's digest, and keep it on the roster."""
    texts: dict[int, str] = {}  # one value often serves many entities
    digest = blake2b(digest_size=16)
    for entity, parts in sorted(roster.parts.items()):
        for value in parts.values():
            if id(value) not in texts:
                texts[id(value)] = _spelt_constant(value, entity, literal)
        named = sorted(name_of(kind) + texts[id(value)] for kind, value in parts.items())
        digest.update(f"{entity}:{named}".encode())
    roster.digest = digest.digest()
    return roster.digest


def _spelt_constant(value: object, entity: int, literal: bool) -> str:
    """Spell a value that never changes. One edit redoes a page, so recent texts are remembered."""
    if not literal and (known := _recent.get(id(value))):
        return known[1]
    text = Speller(literal).describe(value, f"of entity {entity}")
    if not literal and type(value) in BUILT_IN_TYPES and len(text) <= _LONGEST_REMEMBERED:
        if len(_recent) >= _MOST_REMEMBERED:
            _recent.clear()
        _recent[id(value)] = value, text
    return text
