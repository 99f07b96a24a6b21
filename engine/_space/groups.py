"""Ask what the mover would find: a body's group, or what stops one cell's step."""

import numpy as np

from .._kernels.attempts import STAMPS_OF_AN_ATTEMPT
from .._kernels.group_search import IS_FIXED, IS_IGNORED, Lists, Question, search_group
from .._kernels.layout import Array, Bars
from .._kernels.steps import FENCES, step_blame
from .._storage.store import Store


class GroupMemory:
    """These arrays outlast a search, so that one costs its group and not the world."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.lists = Lists(*(np.zeros(size, np.int64) for _ in Lists._fields))
        self.stamp = 0


def group_memory(store: Store) -> GroupMemory:
    """Return a world's memory for searches, with a stamp that none has used."""
    memory: GroupMemory | None = store.scratch.get(GroupMemory)
    if memory is None or memory.size != len(store.bundles.rows):
        memory = store.scratch[GroupMemory] = GroupMemory(len(store.bundles.rows))
    memory.stamp += STAMPS_OF_AN_ATTEMPT
    return memory


def find_group(
    store: Store, row: int, way: int, serial: int, fixed: list[int], ignore: list[int]
) -> tuple[list[int], int]:
    """Return the sorted ids of a row's group, and its blame. `ignore` must be sorted."""
    bundles, row_of, memory = store.bundles, store.rows.places.get, group_memory(store)
    marks, found, _ = memory.lists
    for role, entities in (IS_FIXED, fixed), (IS_IGNORED, ignore):
        if entities:
            marks[list(map(row_of, entities))] = memory.stamp + role
    bars, present = bars_without(store, ignore)
    asked = Question(way, serial, memory.stamp, present)
    count, blame = search_group(bundles.bodies, bars, asked, row, marks, found)
    return np.sort(bundles.entities.take(found[:count])).tolist(), blame


def blame_for_step(
    store: Store, cell: tuple[int, int], way: int, layer: int, is_new: bool, ignore: list[int]
) -> int:
    """Return the blame for one cell's step. Only a cell that `is_new` to a body can be a door."""
    bars, present = bars_without(store, ignore)
    return step_blame(bars, present if is_new else present & FENCES, *cell, way, layer)


def bars_without(store: Store, ignore: list[int] | Array) -> tuple[Bars, int]:
    """Return `Store.bars`, with the lines and barriers of these sorted entities left out."""
    bars, present = store.bars()
    if present and len(ignore):
        bars = bars._replace(ignore=np.array(ignore, np.int64))
    return bars, present
