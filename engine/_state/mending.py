"""Bring a torn world back, by restoring a snapshot into new arrays."""

from ...components import Position
from .._entities.entities import Entities
from .._entities.live import LastSeen, LivePosition
from .._entities.treatment import is_skipped
from .._kernels.layout import PAGE_BITS
from .._storage.built_ins import Parts
from .._storage.pages import offsets_in


class Salvage:
    """This keeps the live views and the skipped components, which a restore leaves in place.

    It holds them until they are back, since the mending may be interrupted in its turn.
    """

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._views: dict[int, LivePosition] = {}
        self._skipped: dict[int, Parts] = {}

    def take_and_wipe(self) -> None:
        """Empty the torn entities, whatever state they are in."""
        for number, page in self._entities.arrays.tables.pages.items():
            for kind, column in page.columns.items():
                for at in offsets_in(page.masks.get(kind, 0)):
                    if is_skipped(value := column[at % len(column)]):
                        self._skipped.setdefault((number << PAGE_BITS) + at, {})[kind] = value
        self._views = self._entities.views | self._views
        for view in self._views.values():
            view.follow(LastSeen(Position(0, 0)))  # the true cell is lost
        self._entities.wipe()

    def put_back(self) -> None:
        """Give what was kept to the entities that the restore has brought back."""
        entities = self._entities
        for entity, skipped in self._skipped.items():
            if entity in entities.tables:
                entities.write(entity, skipped)
        for entity, view in self._views.items():
            entities.attach(entity, view)
        self._views, self._skipped = {}, {}
