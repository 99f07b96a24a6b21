"""A History keeps to its bound on memory."""

import functools
import os
import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest

from jostle.components import LineCollider, Shape
from jostle.engine import History, World


@dataclass(frozen=True)
class Fog:
    seen: object

    @functools.cached_property
    def mask(self):
        return np.full(12_500, self.seen)

    def with_cache(self):
        return self if len(self.mask) else None


class CopiesItself:
    def __init__(self, data):
        self.data = data

    def __deepcopy__(self, memo):
        return CopiesItself(self.data[:].copy())


HEAVY = {
    "bytes": lambda n: Fog(os.urandom(100_000)),
    "text": lambda n: Fog(frozenset({(n, "x" * 100_000 + str(n))})),
    "numbers": lambda n: Fog(tuple(range(n + 1000, n + 3500))),
    "shape": lambda n: Shape((x, n + 300) for x in range(300, 1100)),
    "line": lambda n: LineCollider((x, n) for x in range(800)),
    "array": lambda n: Fog(np.full(12_500, n)),
    "cached": lambda n: Fog(n).with_cache(),
    "own copy": lambda n: CopiesItself(np.full(12_500, n)),
}


@pytest.mark.parametrize("kind", HEAVY)
def test_a_history_holds_about_its_bound_whatever_the_state_is_made_of(kind):
    world = World()
    entity = world.spawn()
    history = History(world, max_bytes=1_000_000)
    tracemalloc.start()
    try:
        for n in range(40):
            history.checkpoint()
            world.add(entity, HEAVY[kind](n))
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert history.nbytes <= 1_000_000
    assert 500_000 < held < 1_700_000


def test_a_history_counts_once_what_states_share_and_not_at_all_what_the_start_has():
    world, first, second = World(), os.urandom(500_000), os.urandom(500_000)
    entity = world.spawn(Fog(first))
    history = History(world, max_bytes=700_000)
    for n in range(30):
        world.add(entity, Fog((first, second, n)))
        history.checkpoint()
    assert (history.undos, 500_000 < history.nbytes < 600_000) == (30, True)
    while history.undo():
        pass
    world.add(entity, Fog(None))
    history.checkpoint()
    assert history.nbytes < 5000
