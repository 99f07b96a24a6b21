"""Any mix of calls agrees with a model that is a dict of dicts."""

import copy
import random
from dataclasses import dataclass
from itertools import product

import esper
import numpy as np
import pytest
from models.exact import Colliders
from models.pushing import Tick
from models.scenes import SHAPES, WAYS

from jostle.components import (
    Barrier,
    Body,
    Columns,
    Force,
    ForceField,
    LineCollider,
    Link,
    Position,
    Sensor,
    Shape,
    Weld,
    packed,
)
from jostle.engine import CellTaken, History, World, saves
from jostle.engine._entities import changes, kept_query
from jostle.engine._state import restoring
from jostle.systems import physics


@dataclass
class Purse:
    coins: list


@packed
class Ant:
    energy: np.int16 = 0
    speed: float = 1.0


@dataclass(frozen=True)
class Name:
    text: str


class Follows(Link): ...


class HeldBy(Link, despawns=True): ...


OWN_TYPES = [Purse, Ant, Name, Follows, HeldBy]
KINDS = [Position, Body, Force, Sensor, Weld, LineCollider, Barrier, *OWN_TYPES]
QUERIES = [
    ((Ant, Position), (Name,)),
    ((Follows,), ()),
    ((Position, Body), ()),
    ((Purse,), ()),
    ((Force, Position, Position), (Sensor, Purse)),
    ((Body,), (Position,)),
    ((), (Body,)),
]


class Model:
    """It answers the few questions that the other models ask of a world."""

    def __init__(self):
        self.parts, self.next_id, self.tick, self.pushes, self.contacts = {}, 1, 0, [], set()
        self.queue = {}

    def query(self, *kinds, without=()):
        return [
            (entity, tuple(parts[kind] for kind in kinds))
            for entity, parts in sorted(self.parts.items())
            if set(kinds) <= parts.keys() and not parts.keys() & set(without)
        ]

    def has(self, entity, kind):
        return kind in self.parts[entity]

    def get(self, entity, kind):
        return self.parts[entity][kind]

    def cells(self, entity):
        parts = self.parts[entity]
        offsets = parts.get(Shape, Shape([(0, 0)])).cells if Position in parts else ()
        return [(parts[Position].x + dx, parts[Position].y + dy) for dx, dy in offsets]

    def despawn(self, entities):
        for entity in entities:
            del self.parts[entity]
        for entity, (link,) in self.query(Follows):
            if link.target not in self.parts:
                del self.parts[entity][Follows]
        if held := [entity for entity, (x,) in self.query(HeldBy) if x.target not in self.parts]:
            self.despawn(held)

    def overlaps(self):
        cells = [cell for entity, _ in self.query(Body) for cell in self.cells(entity)]
        return len(cells) != len(set(cells))

    def step(self, rule):
        moves = Tick(self, rule, pushes=self.pushes, queue=self.queue).moves
        for entity, (dx, dy) in moves.items():
            x, y = self.parts[entity][Position]
            self.parts[entity][Position] = Position(x + dx, y + dy)
        before, self.tick, self.pushes = self.contacts, self.tick + 1, []
        self.contacts = {
            (sensor, body)
            for sensor, _ in self.query(Sensor, without=[Body])
            for body, _ in self.query(Body)
            if set(self.cells(sensor)) & set(self.cells(body))
        }
        return moves, sorted(self.contacts - before), sorted(before - self.contacts)


class Game:
    def __init__(self, seed, path):
        self.rng, self.path, self.rule = (
            random.Random(seed),
            path,
            ["alternate", "sum", "flow"][seed % 3],
        )
        self.model, self.has_packed = Model(), seed % 4 != 0
        self.switch_to(World(physics(self.rule)))

    def switch_to(self, world):
        self.world, self.history = world, History(world)
        self.start, self.past, self.future = copy.deepcopy(self.model), [], []

    def somebody(self, *kinds):
        return self.rng.choice([entity for entity, _ in self.model.query(*kinds)] or [None])

    def components(self, count):
        rng, other = self.rng, self.somebody() or 1
        choices = [
            Position(rng.randint(13, 17), rng.randint(-2, 2)),
            Body(static=rng.random() < 0.1, resistance=rng.randint(0, 1)),
            Shape(rng.choice(SHAPES)),
            Force(rng.choice(WAYS), 2, on=rng.choice([None, other])),
            ForceField(rng.choice(WAYS)),
            Sensor(),
            Weld(other, other + rng.randint(1, 3)),
            LineCollider([(0, 0), (rng.randint(0, 2), 1)]),
            Purse([rng.random()]),
            Barrier(directions=rng.sample(WAYS, 3)),
            Name(rng.choice("ab")),
            Ant(rng.randint(-9, 9)) if self.has_packed else Name("c"),
            *(kind(other) if self.model.parts else Name("d") for kind in (Follows, HeldBy)),
        ]
        picked = rng.choices(choices, [8, 6, 1, 3, 1, 2, 1, 1, 1, 1, 1, 3, 1, 1], k=count)
        return {type(part): part for part in picked}

    def change(self, entity, parts, direct, plain):
        """Make the same change to the model, unless it is one to be refused."""
        before, use_esper = copy.deepcopy(self.model), self.rng.random() < 0.4
        self.model.parts[entity] = self.model.parts.get(entity, {}) | copy.deepcopy(parts)
        self.model.next_id = max(self.model.next_id, entity + 1)
        if self.model.overlaps():
            self.model = before
            with pytest.raises(CellTaken):
                direct()
            return
        if parts.get(Position) not in (None, before.parts.get(entity, {}).get(Position)):
            self.model.queue.pop(entity, None)
        with self.world:
            (plain if use_esper else direct)()

    def spawn(self):
        parts = self.components(5)
        calls = (lambda f=f: f(*parts.values()) for f in (self.world.spawn, esper.create_entity))
        self.change(self.model.next_id, parts, *calls)

    def spawn_a_page_of_nothing(self):
        """So that ids spread over several of the snapshots' pages."""
        for entity in self.world.spawn_many([(x, 99) for x in range(100)], Body()):
            self.world.despawn(entity)
        self.model.next_id += 100

    def add(self):
        if entity := self.somebody():
            parts = self.components(2)
            self.change(
                entity,
                parts,
                lambda: self.world.add(entity, *parts.values()),
                lambda: [esper.add_component(entity, part) for part in parts.values()],
            )

    def remove(self):
        kind = self.rng.choice(KINDS)
        if entity := self.somebody(kind):
            del self.model.parts[entity][kind]
            if kind in (Position, Body):
                self.model.queue.pop(entity, None)
            with self.world:
                self.rng.choice([self.world.remove, esper.remove_component])(entity, kind)

    def despawn(self):
        if entity := self.somebody():
            self.model.despawn([entity])
            with self.world:
                self.rng.choice([self.world.despawn, esper.delete_entity])(entity)

    def some(self, *kinds):
        ids = [entity for entity, _ in self.model.query(*kinds) if self.rng.random() < 0.4]
        return self.rng.sample(ids, len(ids))

    def change_many(self, ids, cells, call):
        """Each component is given as one value for all, as a list, or as columns."""
        rng, before, given = self.rng, copy.deepcopy(self.model), []
        columns = {Position: cells} if cells else {}
        for kind, value in self.components(3).items():
            if kind is not Position or not cells:
                others = (self.components(40).get(kind, value) for _ in ids)
                is_shared = rng.random() < 0.5
                columns[kind] = [value] * len(ids) if is_shared else copy.deepcopy(list(others))
                given.append(value if is_shared else [copy.deepcopy(x) for x in columns[kind]])
                if kind is Ant and not is_shared and rng.random() < 0.7:
                    given[-1] = Columns(Ant, energy=[ant.energy for ant in columns[kind]])
        for kind, values in columns.items():
            for entity, value in zip(ids, values, strict=True):
                parts = self.model.parts.setdefault(entity, {})
                if kind is Position and parts.get(Position) != value:
                    self.model.queue.pop(entity, None)
                parts[kind] = copy.deepcopy(value)
        self.model.next_id = max([self.model.next_id, *(entity + 1 for entity in ids)])
        if self.model.overlaps():
            self.model = before
            with pytest.raises(CellTaken):
                call(*given)
        else:
            call(*given)

    def spawn_many(self):
        rng, first = self.rng, self.model.next_id
        cells = [
            Position(rng.randint(11, 19), rng.randint(-3, 3)) for _ in range(rng.randint(0, 4))
        ]
        ids = list(range(first, first + len(cells)))
        self.change_many(ids, cells, lambda *given: self.world.spawn_many(cells, *given))

    def add_many(self):
        ids = self.some()[:5]
        self.change_many(ids, None, lambda *given: self.world.add_many(ids, *given))

    def feed(self):
        ants = self.world.get_many(ids := self.some(Ant), Ant)
        assert list(ants) == [self.model.get(entity, Ant) for entity in ids]
        ants.energy += 1
        self.world.add_many(ids, ants)
        for entity in ids:
            self.model.parts[entity][Ant] = Ant(self.model.get(entity, Ant).energy + 1)

    def remove_many(self):
        kind = self.rng.choice(KINDS)
        self.world.remove_many(ids := self.some(kind), kind)
        for entity in ids:
            del self.model.parts[entity][kind]
            if kind in (Position, Body):
                self.model.queue.pop(entity, None)

    def despawn_many(self):
        self.world.despawn_many(ids := self.some())
        self.model.despawn(ids)

    def spend(self):
        if entity := self.somebody(Purse):
            for game in (self.model, self.world):
                game.get(entity, Purse).coins.append(1)

    def push(self):
        if entity := self.somebody(Body, Position):
            self.model.pushes.append((entity, self.rng.choice(WAYS), 3))
            self.world.push(*self.model.pushes[-1])

    def push_many(self):
        ids = [entity for entity, _ in self.model.query(Body, Position)][::2]
        ways = self.rng.choices(WAYS, k=len(ids))
        self.model.pushes += [(entity, way, 2) for entity, way in zip(ids, ways, strict=True)]
        self.world.push_many(ids, ways, 2)

    def place(self):
        """The cells are those of the same entities, shuffled, and a few new ones."""
        rng, before = self.rng, copy.deepcopy(self.model)
        found = [pair for pair in self.model.query(Position) if rng.random() < 0.4]
        ids, turns = [entity for entity, _ in found], rng.choice([0, 0, 1, -1, 2])
        cells = [rng.choice([at, at, (rng.randint(11, 19), at.y)]) for _, (at,) in found]
        rng.shuffle(cells)
        for entity, cell in zip(ids, cells, strict=True):
            parts = self.model.parts[entity]
            parts |= {kind: v.turned(turns) for kind, v in parts.items() if hasattr(v, "turned")}
            parts[Position] = Position(*cell)
            self.model.queue.pop(entity, None)
        if self.model.overlaps():
            self.model = before
            with pytest.raises(CellTaken):
                self.world.place(ids, cells, turns=turns)
        else:
            self.world.place(ids, cells, turns=turns)

    def step(self):
        twin = self.world.fork() if self.rng.random() < 0.3 else None
        report = self.world.step()
        assert (report.moves, report.entered, report.left) == self.model.step(self.rule)
        if twin:
            assert (twin.step().blocked, twin.state_hash()) == (
                report.blocked,
                self.world.state_hash(),
            )

    def checkpoint(self):
        self.history.checkpoint()
        self.past, self.future = [*self.past, copy.deepcopy(self.model)], []

    def undo(self):
        assert self.history.undo() == bool(self.past)
        if self.past:
            self.future.append(self.model)
            self.model = self.past.pop()

    def redo(self):
        assert self.history.redo() == bool(self.future)
        if self.future:
            self.past.append(self.model)
            self.model = self.future.pop()

    def restart(self):
        self.history.restart()
        self.past, self.future, self.model = [*self.past, self.model], [], copy.deepcopy(self.start)

    def fork(self):
        self.switch_to(self.world.fork())

    def save_and_load(self):
        before = self.world.state_hash()
        saves.save(self.world, self.path)
        self.switch_to(saves.load(self.path, physics(self.rule), OWN_TYPES))
        assert self.world.state_hash() == before

    def check(self):
        world, model = self.world, self.model
        found = {e: {type(part): part for part in world.components(e)} for e, _ in world.query()}
        assert (found, world.tick) == (model.parts, model.tick)
        for cell in ((x, y) for x in range(11, 20) for y in range(-3, 4)):
            assert world.at(cell) == [e for e, _ in model.query() if cell in model.cells(e)]
        for kinds, without in self.rng.sample(QUERIES, 2):
            assert world.query(*kinds, without=without) == model.query(*kinds, without=without)
            ids = [entity for entity, _ in model.query(*kinds, without=without)]
            assert world.ids(*kinds, without=without).tolist() == ids
        cells = [list(cell) for _, (cell,) in model.query(Position)]
        assert world.positions(world.ids(Position)).tolist() == cells
        holders = [world.body_at(cell) or -1 for cell in cells]
        assert world.body_at_many(cells).tolist() == holders
        with world:
            assert sorted(esper.get_components(Position, Body)) == model.query(Position, Body)
            kind = self.rng.choice(KINDS)
            assert sorted(esper.get_components(kind), key=lambda x: x[0]) == model.query(kind)
            assert list(esper.get_entities()) == sorted(model.parts)
        assert world.has_many(list(model.parts), kind).tolist() == [
            kind in x for x in model.parts.values()
        ]
        for kind, target in product((Follows, HeldBy), model.parts):
            owners = [entity for entity, (link,) in model.query(kind) if link.target == target]
            assert world.linked(kind, target) == owners
        ray = (12.5, self.rng.randint(-4, 4) / 2), (2, self.rng.randint(-1, 1))
        hit, expected = world.raycast(*ray), Colliders(model).hits(*ray)
        assert (hit and hit.entity) == (expected[0][0] if expected else None)


ACTIONS = {
    Game.spawn: 12,
    Game.spawn_a_page_of_nothing: 2,
    Game.add: 6,
    Game.remove: 3,
    Game.despawn: 3,
    Game.spawn_many: 3,
    Game.add_many: 4,
    Game.feed: 3,
    Game.remove_many: 2,
    Game.despawn_many: 1.5,
    Game.spend: 2,
    Game.push: 4,
    Game.push_many: 2,
    Game.place: 4,
    Game.step: 10,
    Game.checkpoint: 6,
    Game.undo: 4,
    Game.redo: 3,
    Game.restart: 0.5,
    Game.fork: 0.7,
    Game.save_and_load: 0.7,
}


@pytest.mark.parametrize("seed", range(24))
def test_any_mix_of_calls_agrees_with_the_model(seed, tmp_path, monkeypatch):
    if seed % 2:  # so that these small worlds are treated as large ones are
        monkeypatch.setattr(kept_query, "_FEW", 2)
        monkeypatch.setattr(kept_query, "_SHARE_TO_MEND", 2)
        monkeypatch.setattr(changes, "FEW", 1)
        monkeypatch.setattr(restoring, "FEW", 1)
    game = Game(seed, tmp_path / "game.json")
    for action in game.rng.choices(list(ACTIONS), ACTIONS.values(), k=200):
        action(game)
        if game.rng.random() < 0.3:  # not always, so that unsynced changes pile up
            game.check()
    game.check()
