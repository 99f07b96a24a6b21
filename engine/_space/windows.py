"""Fill windows on to the grid with a layer for each of some types."""

import numpy as np

from .._kernels.layout import BODY, Array
from .._kernels.looking import show_bodies, show_ground
from .._storage.built_ins import PLACING_TYPES
from .._storage.growing import grown
from .._storage.log import REGROUPED
from .._storage.pages import Spread
from .._storage.store import Store

_TYPES_TO_A_BYTE = 8
_MOST_KEPT = 16


class _RowBits:
    """This says for each row which of up to eight types its entity has. It follows the log."""

    def __init__(self, store: Store, types: tuple[type, ...]) -> None:
        self.bits: Array = np.zeros(len(store.bundles.rows), np.uint8)
        self.has_ground = False
        """Whether any entity that is no body has ever had one of the types."""
        self._store, self._types, self._cursor = store, types, store.log.end
        self._watched = PLACING_TYPES.union(types)  # a change to those may bring another row
        self._renew(np.unique(np.concatenate([store.tables.ids([x]) for x in types])))

    def catch_up(self) -> bool:
        """Take in what has changed, or return False if the log has forgotten some of it."""
        store, log = self._store, self._store.log
        if log.last_edit > self._cursor:
            if (entries := log.since(self._cursor)) is None:
                return False
            self.bits = grown(self.bits, len(store.bundles.rows))
            changed = [
                who
                for who, (kinds, how) in entries
                if how >= REGROUPED and who is not None and not self._watched.isdisjoint(kinds)
            ]
            if changed:
                self._renew(np.unique(np.hstack(changed)).astype(np.int64))
        self._cursor = log.end
        return True

    def _renew(self, ids: Array) -> None:
        store, spread = self._store, Spread(ids)
        rows, bits = store.rows.places.get_many(ids), np.zeros(len(ids), np.uint8)
        for bit, kind in enumerate(self._types):
            bits |= store.tables.have(spread, kind).view(np.uint8) << bit
        self.bits[rows] = bits
        self.bits[0] = 0  # it stands for each entity that has no row, and for each empty cell
        self.has_ground |= bool(self.bits[rows[store.bundles.traits[rows] & BODY == 0]].any())


def fill_windows(store: Store, corners: Array, types: tuple[type, ...], out: Array) -> None:
    """Write an (n, types, height, width) array."""
    size = out.shape[2:]
    found = np.empty((len(corners), *size), np.uint8)  # a bit for each type
    flat = found.reshape(-1)
    for first in range(0, len(types), _TYPES_TO_A_BYTE):
        known = _row_bits(store, some := types[first : first + _TYPES_TO_A_BYTE])
        show_bodies(store.bundles.grid, known.bits, corners, size, flat)
        if known.has_ground:
            ground, directory = store.ground.everything.tiles, store.rows.places.directory()
            show_ground(ground, directory, known.bits, corners, size, flat)
        for bit in range(len(some)):
            out[:, first + bit] = found >> bit & 1


def _row_bits(store: Store, types: tuple[type, ...]) -> _RowBits:
    """It is out of the table while it catches up, so an interrupt cannot leave half a change."""
    kept: dict[tuple[type, ...], _RowBits] = store.scratch.setdefault(_RowBits, {})
    known = kept.pop(types, None)
    if known is None or not known.catch_up():
        known = _RowBits(store, types)
    if len(kept) >= _MOST_KEPT:
        del kept[next(iter(kept))]
    kept[types] = known
    return known
