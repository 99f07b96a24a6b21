"""A game that looks finished, on the stock loop: tile art, animation, sound, fog and a menu."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING

from ..components import Body, Direction, Look, Position
from ..engine import Report, System, World, sight
from ..engine.levels import TiledMap, spawn_level
from ..systems import physics
from ..systems.view import Moment, Outcome, Scenery, Sound, Sprite
from .base import LEVELS, Demo, Player

if TYPE_CHECKING:  # the rules need no pygame, but a canvas does
    from ..systems.view import Canvas

_SHEET = LEVELS / "art-hero.png"  # it has a row of four frames for each direction
_WALKS = {
    way: Sprite(_SHEET, frame_size=(16, 24), frames=range(4 * row, 4 * row + 4), rate=12)
    for row, way in enumerate(Direction)
}
_STANDS = {
    way: Sprite(_SHEET, frame_size=(16, 24), frames=[4 * row]) for row, way in enumerate(Direction)
}
_THINGS = LEVELS / "art-things.png"
_CHIME = Sound(LEVELS / "art-chime.wav", volume=0.6)
_WATER, _LANTERN = 2, 5.5  # a layer that sight passes over, and how far the hero sees


@dataclass(frozen=True)
class Firefly:
    """`Firefly` is what the hero has come to gather."""


LEGEND = {
    "hero": [Body(), Player()],
    "barrel": [Body(resistance=1, layer=_WATER), Look(sprite="barrel")],
    "firefly": [Firefly(), Look(sprite="firefly", z=1)],
    "water": Body(static=True, layer=_WATER),
}


class Gather(System):
    """`Gather` picks up the fireflies, and notes the cells that the lantern has lit."""

    def update(self, world: World) -> None:
        """Look round from where the hero now is."""
        for hero, (cell, _) in world.query(Position, Player):
            for firefly in [entity for entity in world.at(cell) if world.has(entity, Firefly)]:
                world.despawn(firefly)
                world.resources["last_catch"] = world.tick
            lit = sight.visible_cells(world, hero, _LANTERN, mask=~_WATER, symmetric=True)
            world.resources["lit"] = frozenset(map(tuple, lit.tolist()))
            world.resources["known"] = (
                world.resources.get("known", frozenset()) | world.resources["lit"]
            )


class Garden(Demo):
    """The hero must gather every firefly in a garden at night."""

    hint = "Gather the fireflies. Barrels can be pushed, one at a time. M lists the gardens."
    components = (Player, Firefly)
    features = ("alternate", "sight")
    sprites = MappingProxyType(
        {
            "firefly": Sprite(_THINGS, frame_size=(16, 16), frames=range(4), rate=6),
            "barrel": Sprite(_THINGS, frame_size=(16, 16), frames=[4]),
        }
    )

    def __init__(self, level: TiledMap) -> None:
        self.level, self.title, self.size = level, level.title, (level.width, level.height)
        self.solution = str(level.properties.get("solution", ""))
        self.tiled_scenery = Scenery(level, over=["Leaves"])

    def start(self) -> World:
        """Spawn the map, and take a first look."""
        world = World([*physics(), Gather()])
        spawned = spawn_level(world, self.level, solid=["Hedges"], legend=LEGEND)
        self.remember({char: spawned[key] for char, key in zip("@$*~", LEGEND, strict=True)})
        Gather().update(world)
        return world

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when no firefly is left."""
        return None if world.query(Firefly) else "won"

    def status(self, world: World) -> str:
        """Return how many are left."""
        return f"fireflies left {len(world.query(Firefly))}"

    def image_for_entity(self, world: World, entity: int, moment: Moment) -> Sprite | None:
        """Have the hero walk while sliding, and else stand facing the way that they went."""
        if not world.has(entity, Player):
            return None
        return (_WALKS if moment.step else _STANDS)[moment.facing or Direction.DOWN]

    def draw_under_world(self, world: World, canvas: "Canvas") -> None:
        """Draw a shadow at the hero's feet."""
        for hero, _ in world.query(Player):
            x, y = canvas.center_of(hero)
            canvas.line((x - 0.16, y + 0.42), (x + 0.16, y + 0.42), "#24402c", width=0.2)

    def after_live_tick(self, world: World, report: Report) -> None:
        """Chime for a catch."""
        if world.resources.get("last_catch") == report.tick:
            _CHIME.play()

    def fog_cells_in_sight(self, world: World) -> frozenset[tuple[int, int]]:
        """Return what the lantern lights."""
        return frozenset(world.resources["lit"])

    def fog_cells_remembered(self, world: World) -> frozenset[tuple[int, int]]:
        """Return what it has ever lit."""
        return frozenset(world.resources["known"])

    def fingerprint(self, world: World) -> str:
        """Return a text for what a solver cares about, which is not what has been seen."""
        return f"{world.positions(world.ids(Position)).tolist()} {world.ids(Firefly)}"
