"""A game's own subclasses of System and World."""

import copy
import pickle
import threading
from typing import Generic, TypeVar

import pytest

from jostle.components import Body, Position
from jostle.engine import History, System, World
from jostle.systems import physics


def test_a_system_can_be_generic_and_take_class_arguments():
    class Tagged:
        def __init_subclass__(cls, tag=None, **options):
            super().__init_subclass__(**options)
            cls.tag = tag

    class Count(System, Tagged, Generic[TypeVar("T")], tag="mine"):
        def update(self, world):
            world.resources["n"] = self.tag

    world = World([Count[int]()])
    world.step()
    assert (world.resources, world.systems.names) == ({"n": "mine"}, ["Count"])


class Bag:
    def __init__(self, data):
        self.data = data

    def __deepcopy__(self, memo):
        return Bag(self.data[:].copy())


class Level(World):
    def __init__(self, title):
        super().__init__(physics())
        self.title, self.log, self._state = title, [], "menu"
        self.player = self.spawn(Position(0, 0), Body())


@pytest.mark.parametrize(
    "copied", [Level.fork, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))]
)
def test_a_copy_of_a_subclass_of_world_is_of_that_class(copied):
    level = Level("one")
    other = copied(level)
    other.log.append("moved")
    assert (type(other), other.title, other._state, level.log) == (Level, "one", "menu", [])
    assert other.state_hash() == level.state_hash()


def test_a_forks_attributes_lead_to_the_fork_or_are_shared():
    level = Level("one")
    level.history, level.lock, level.mover = (
        History(level),
        threading.Lock(),
        level.systems["MovementClaim"],
    )
    level.history.checkpoint()
    level.despawn(level.player)
    fork = level.fork()
    assert fork.history.undo() and (fork.player in fork, level.player in level) == (True, False)
    assert fork.lock is level.lock and fork.mover is level.mover


def test_a_forks_attribute_that_is_part_of_the_state_stays_so():
    level = Level("one")
    level.score = level.resources["score"] = [0]
    level.bag = level.get(level.spawn(Bag([])), Bag)
    level.assets = {"lock": threading.Lock(), "heard": []}
    fork = level.fork()
    assert fork.score is fork.resources["score"] and fork.bag is fork.get(2, Bag)
    assert fork.assets == level.assets and fork.assets["heard"] is not level.assets["heard"]


def test_what_cannot_be_pickled_does_not_keep_a_world_from_it():
    class Local(Level):
        pass

    world = Local("one")
    world.on_win, world.lock, world.history = lambda: None, threading.Lock(), History(world)
    other = pickle.loads(pickle.dumps(world))
    assert (type(other), other.title, hasattr(other, "lock")) == (Level, "one", False)
    assert copy.deepcopy(world).lock is world.lock
