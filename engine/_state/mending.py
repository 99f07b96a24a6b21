"""Bring a torn world back, by restoring a snapshot into new arrays."""

from ...components import Position
from .._entities.entities import Entities
from .._entities.live import LastSeen, LivePosition
from .._entities.treatment import is_skipped
from .._storage.built_ins import Parts


class Salvage:
    """This keeps the live views and the skipped components, which a restore leaves in place.

    It holds them until they are back, since the mending may be interrupted in its turn.
    """

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._kept: dict[int, Parts] = {}

    def take_and_wipe(self) -> None:
        """Empty the torn entities, whatever state they are in."""
        for entity, parts in self._entities.journal.entities.items():
            self._kept.setdefault(entity, parts)
        for parts in self._kept.values():
            if isinstance(view := parts.get(Position), LivePosition):
                view.follow(LastSeen(Position(0, 0)))  # the true cell is lost
        self._entities.wipe()

    def put_back(self) -> None:
        """Give what was kept to the entities that the restore has brought back."""
        entities = self._entities
        for entity, parts in self._kept.items():
            if entity in entities.parts:
                if skipped := {kind: part for kind, part in parts.items() if is_skipped(part)}:
                    had = entities.parts[entity]
                    entities.apply([(entity, had, skipped | had)])
                if isinstance(view := parts.get(Position), LivePosition):
                    entities.attach(entity, view)
        self._kept = {}
