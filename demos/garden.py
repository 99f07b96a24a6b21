"""A game that looks finished, on the stock loop: tile art, animation, sound, fog and a menu."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .. import Body, Direction, GridGame, Look, Outcome, Position, World, sight
from ..engine.levels import TiledMap
from ..systems.view import Moment, Scenery, Sound, Sprite
from .common import LEVELS, Player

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


def lit_cells(world: World) -> frozenset[tuple[int, int]]:
    """Return the cells that the lantern lights."""
    heroes = world.ids(Player).tolist()
    views = [sight.visible_cells(world, e, _LANTERN, mask=~_WATER, symmetric=True) for e in heroes]
    return frozenset((x, y) for view in views for x, y in view.tolist())


class Garden(GridGame):
    """The hero must gather every firefly in a garden at night."""

    hint = "Gather the fireflies. Barrels can be pushed, one at a time. M lists the gardens."
    features = ("move", "sight")
    solid = ("Hedges",)
    legend = {
        "hero": [Body(), Player()],
        "barrel": [Body(resistance=1, layer=_WATER), Look(sprite="barrel")],
        "firefly": [Firefly(), Look(sprite="firefly", z=1)],
        "water": Body(static=True, layer=_WATER),
    }
    sprites = {
        "firefly": Sprite(_THINGS, frame_size=(16, 16), frames=range(4), rate=6),
        "barrel": Sprite(_THINGS, frame_size=(16, 16), frames=[4]),
    }

    def __init__(self, level: TiledMap) -> None:
        super().__init__(level)
        self.tiled_scenery = Scenery(level, over=["Leaves"])

    def start(self) -> World:
        """Spawn the map, and take a first look. The characters are for `jostle run` to print."""
        world = super().start()
        self.spawned = dict(zip("@$*~", map(self.spawned.__getitem__, self.legend), strict=True))
        world.resources["known"] = lit_cells(world)
        return world

    def turn(self, world: World, way: Direction | None = None) -> None:
        """Walk, catch the fireflies there, and look round."""
        for hero, (player,) in world.query(Player):
            if way and world.move(hero, way, strength=player.strength):
                for firefly in world.at(world.get(hero, Position), Firefly):
                    world.despawn(firefly)
                    world.emit("caught")
        world.step()
        world.resources["known"] |= lit_cells(world)

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when no firefly is left."""
        return None if world.first(Firefly) else "won"

    def status(self, world: World) -> str:
        """Return how many are left."""
        return f"fireflies left {len(world.ids(Firefly))}"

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

    def on_event(self, world: World, event: str) -> None:
        """Chime for a catch."""
        _CHIME.play()

    def fog_cells_in_sight(self, world: World) -> frozenset[tuple[int, int]]:
        """Return what the lantern lights."""
        return lit_cells(world)

    def fog_cells_remembered(self, world: World) -> frozenset[tuple[int, int]]:
        """Return what it has ever lit."""
        return frozenset(world.resources["known"])

    def fingerprint(self, world: World) -> str:
        """Say where everything is. What has been seen makes no difference to the rules."""
        return f"{world.positions(world.ids(Position)).tolist()} {world.ids(Firefly)}"
