"""Whole ticks of whole games, with their own systems, in loops of plain esper."""

from collections.abc import Iterator

from jostle.components import Body
from jostle.demos.colony import Ant, Colony

from .factory import Depot, Item, factory
from .measure import Row, Settings, require
from .plain_loop import Race, plain_esper

_SETTLING = 50  # ticks, after which a game is in full swing


def colony_game(settings: Settings) -> Iterator[Row]:
    world = Colony(ants=settings.size(50_000)).start()
    for _ in range(_SETTLING):
        world.step()
    with plain_esper(len(world.ids(Ant))):
        race = Race(world.step, settings)
    require(len(world.report.moved) > len(world.ids(Ant)) / 5, "the ants walk")
    yield from _rows("colony demo, 50,000 ants", race)


def factory_game(settings: Settings) -> Iterator[Row]:
    world = factory(settings.size(286))
    for _ in range(_SETTLING):
        world.step()
    with plain_esper(len(world.ids(Body))):
        race = Race(world.step, settings)
    require(world.get_many(world.ids(Depot), Depot).takings.min() > 0, "every depot gets gears")
    yield from _rows(f"factory, {round(len(world.ids(Item)), -3):,} items", race)


def _rows(game: str, race: Race) -> Iterator[Row]:
    yield Row(f"{game}: a whole tick", 1 / race.speed, race.detail, at_most=3, unit="loops")
    yield race.stall(game)
