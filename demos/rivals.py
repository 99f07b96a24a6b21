"""Two players race for apples in real time. The hare is quick, but only the ox can push."""

import random
from dataclasses import dataclass, replace
from itertools import product

from .. import Body, Direction, GridGame, Look, Outcome, Piece, Position, World
from ..systems.view import Sound, Sprite
from .common import LEVELS

WIDTH, HEIGHT, APPLES_TO_WIN, SPARKLE_TICKS = 17, 9, 8, 12
CONTROLS = [
    dict(
        zip(
            [*keys, *(f"pad{pad} {way.name.lower()}" for way in Direction)],
            [*Direction] * 2,
            strict=True,
        )
    )
    for pad, keys in [(1, "wsad"), (2, ["up", "down", "left", "right"])]
]
_CHIME = Sound(LEVELS / "art-chime.wav", volume=0.5)

Wishes = tuple[Direction | None, ...]


@dataclass(frozen=True)
class Runner:
    """A runner takes a step every `pace` ticks at most."""

    name: str
    pace: int
    strength: int
    apples: int = 0
    ready_at: int = 0
    last_way: Direction | None = None
    next_way: Direction | None = None


@dataclass(frozen=True)
class Apple:
    """An apple grows again elsewhere when it is eaten."""


@dataclass(frozen=True)
class Sparkle:
    """A sparkle marks where an apple was, up to a tick."""

    until: int


def runner(name: str, color: str, pace: int, strength: int) -> list[object]:
    """Return a runner's components. It slides for as long as a step takes."""
    return [Body(), Runner(name, pace, strength), Look(color, figure="face", slide=pace)]


def run(world: World, entity: int, wish: Direction | None) -> None:
    """Take a step if the last is over. A change of way that comes too early is kept for then."""
    me = world.get(entity, Runner)
    if world.tick < me.ready_at:
        if wish and wish != me.last_way:
            world.add(entity, replace(me, next_way=wish))
    elif way := wish or me.next_way:
        ticks = me.pace if world.move(entity, way, strength=me.strength) else 0
        world.add(entity, replace(me, ready_at=world.tick + ticks, last_way=way, next_way=None))


class Rivals(GridGame):
    """The first to eat enough apples wins."""

    title = "Rivals"
    hint = "The hare has W A S D or the first pad. The ox has the arrows or the second, and pushes."
    rate, features, solution = 30, ("move",), "8R40D48R"
    sprites = {
        "sparkle": Sprite(
            LEVELS / "art-things.png", frame_size=(16, 16), frames=range(4), repeat=False
        )
    }
    legend = {
        "#": Piece(Body(static=True), join="all"),
        "h": runner("hare", "white", pace=4, strength=0),
        "o": runner("ox", "purple", pace=6, strength=3),
        "x": [Body(resistance=1), Look("orange", figure="crate", slide=6)],
        "a": [Apple(), Look("red", figure="disc")],
    }
    level = """
        #################
        #h....#...#.....#
        #..x..x.a.x..#..#
        #..#..#...#..#.a#
        #..#..##x##..x..#
        #a.x.........#..#
        #..#..x.#.x..#..#
        #.......#......o#
        #################
    """

    def start(self) -> World:
        """Spawn the field. The generator is part of the state, so undo and replays are exact."""
        world = super().start()
        world.resources["rng"] = random.Random(1)
        return world

    def action_of_tick(self, world: World, held: tuple[str, ...]) -> Wishes:
        """Return the way that each player has pressed last."""
        newest = held[::-1]
        return tuple(next((own[key] for key in newest if key in own), None) for own in CONTROLS)

    def turn(self, world: World, action: Wishes | Direction | None = None) -> None:
        """Both run and eat. They take turns at going first. A lone direction is the hare's."""
        wishes = (action, None) if isinstance(action, Direction | None) else action
        pairs = list(zip(world.ids(Runner).tolist(), wishes, strict=True))
        for entity, wish in pairs[:: 1 if world.tick % 2 else -1]:
            run(world, entity, wish)
        for entity, (me, cell) in world.query(Runner, Position):
            for apple in world.at(cell, Apple):
                world.add(entity, replace(me, apples=me.apples + 1))
                world.add(apple, self._free_cell(world))
                world.spawn(cell, Sparkle(world.tick + SPARKLE_TICKS), Look(sprite="sparkle", z=1))
                world.emit("eaten")
        world.despawn_many(
            [e for e, (sparkle,) in world.query(Sparkle) if sparkle.until <= world.tick]
        )
        world.step()

    def _free_cell(self, world: World) -> Position:
        cells = product(range(WIDTH), range(HEIGHT))
        return Position(*world.resources["rng"].choice([x for x in cells if not world.at(x)]))

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when either has enough. The status says who."""
        return (
            "won" if any(me.apples >= APPLES_TO_WIN for _, (me,) in world.query(Runner)) else None
        )

    def status(self, world: World) -> str:
        return "    ".join(
            f"{me.name} {me.apples}/{APPLES_TO_WIN}" for _, (me,) in world.query(Runner)
        )

    def on_event(self, world: World, event: str) -> None:
        """Chime for an apple."""
        _CHIME.play()
