"""A small roguelike. Its floors lie far apart in one world, so the bag goes along by itself."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from .. import (
    Body,
    Direction,
    GridGame,
    Link,
    Look,
    Outcome,
    Position,
    Press,
    Shape,
    World,
    paths,
    sight,
    spatial,
)

if TYPE_CHECKING:  # the rules need no pygame
    import pygame

    from ..systems.view import Canvas

Cell = tuple[int, int]

WIDTH, HEIGHT, FLOORS, FLOOR_GAP = 44, 26, 3, 1000
EYESIGHT, SCENT, POCKETS, BLAST = 7, 20, 6, 1.5
STONE, FLESH = 1, 2  # layers
DIAGONALS = {"home": (-1, -1), "page up": (1, -1), "end": (-1, 1), "page down": (1, 1)}
KEYPAD = {"[7]": "home", "[9]": "page up", "[1]": "end", "[3]": "page down"}


@dataclass(frozen=True)
class Fighter:
    """A fighter is the hero or a monster."""

    name: str
    health: int
    most: int
    power: int


@dataclass(frozen=True)
class Hero:
    """`Hero` marks the player's fighter."""


@dataclass(frozen=True)
class Awake:
    """A monster hunts the hero once it has been in sight."""


@dataclass(frozen=True)
class Item:
    """An item lies on the floor while it has a position, and is else held."""

    name: str


@dataclass(frozen=True)
class Stairs:
    """`Stairs` lead to the floor so much deeper."""

    down: int


class HeldBy(Link, despawns=True):
    """`HeldBy` puts an item in its target's bag."""


@dataclass(frozen=True)
class Use:
    """`Use` is the action of using an item. A spell is aimed at a cell."""

    item: int
    aim: Cell | None = None


@dataclass(frozen=True)
class Blast:
    """`Blast` is the event of a fireball."""

    cell: Cell


ALIVE = Body(layer=FLESH)
MONSTERS = [
    (ALIVE, Fighter("the rat", 3, 3, 1), Look("gray", figure="face")),
    (ALIVE, Fighter("the goblin", 7, 7, 2), Look("green", figure="face")),
    (ALIVE, Fighter("the troll", 14, 14, 4), Look("red", figure="face")),
]
POTION = Item("potion"), Look("pink", figure="disc", label="!")
SCROLL = Item("fireball"), Look("orange", figure="diamond", label="?")
CROWN = Item("crown"), Look("yellow", figure="diamond", label="W")


# Making floors


def dig(world: World, depth: int, rng: random.Random) -> Position:
    """Spawn a floor of rooms and corridors, and return the cell at which one enters it."""
    rooms = [_room(depth, column, row, rng) for column, row in product(range(4), range(2))]
    rooms = [rooms[number] for number in (0, 1, 3, 2, 4, 5, 7, 6)]  # each is beside the last
    middles = [room[len(room) // 2] for room in rooms]
    ground = {cell for room in rooms for cell in room}
    for (ax, ay), (bx, by) in pairwise(middles):
        ground.update((x, ay) for x in range(min(ax, bx), max(ax, bx) + 1))
        ground.update((bx, y) for y in range(min(ay, by), max(ay, by) + 1))
    around = {(x + dx, y + dy) for x, y in ground for dx, dy in product((-1, 0, 1), repeat=2)}
    world.spawn(Position(0, 0), Shape(sorted(around - ground)), Body(static=True, layer=STONE))
    for room, middle in zip(rooms[1:], middles[1:], strict=True):
        lair, hoard = rng.sample([cell for cell in room if cell != middle], 2)
        world.spawn(Position(*lair), *rng.choice(MONSTERS[: depth + 2]))
        if loot := rng.choice([POTION, SCROLL, ()]):
            world.spawn(Position(*hoard), *loot)
    if depth:
        world.spawn(Position(*middles[0]), Stairs(-1), Look("cyan", figure="plate", label="<"))
    last = CROWN if depth == FLOORS - 1 else (Stairs(1), Look("cyan", figure="plate", label=">"))
    world.spawn(Position(*middles[-1]), *last)
    return Position(*middles[0])


def _room(depth: int, column: int, row: int, rng: random.Random) -> list[Cell]:
    width, height = rng.choice([5, 7]), rng.choice([5, 7])
    left = depth * FLOOR_GAP + column * WIDTH // 4 + rng.randint(1, 10 - width)
    top = row * HEIGHT // 2 + rng.randint(1, 12 - height)
    return list(product(range(left, left + width), range(top, top + height)))


# The rules


def hero_of(world: World) -> int:
    """Return the hero, who stays in the world even when dead."""
    return int(world.ids(Hero)[0])


def depth_of(world: World, entity: int) -> int:
    """Return the floor that an entity is on, from 0."""
    return world.get(entity, Position).x // FLOOR_GAP


def bag_of(world: World) -> dict[int, str]:
    """Return the name of each item that the hero holds."""
    return {item: world.get(item, Item).name for item in world.linked(HeldBy, hero_of(world))}


def in_sight(world: World) -> frozenset[Cell]:
    """Return what the hero sees, which includes whatever could step onto the hero."""
    rule: dict[str, Any] = {"mask": STONE, "symmetric": True, "past_corners": True}
    cells = sight.visible_cells(world, hero_of(world), EYESIGHT, **rule)
    return frozenset((x, y) for x, y in cells.tolist())


def say(world: World, message: str) -> None:
    """Add to the log. It is part of the state, so undo and saves cover it."""
    world.resources["log"] = (*world.resources["log"][-3:], message[0].upper() + message[1:])


def wound(world: World, victim: int, power: int, cause: str) -> None:
    """Take some health from a fighter. A monster that has none left dies."""
    fighter = world.get(victim, Fighter)
    damage = world.resources["rng"].randint((power + 1) // 2, power)
    world.add(victim, replace(fighter, health=max(fighter.health - damage, 0)))
    is_fatal = damage >= fighter.health
    say(world, f"{cause} {'kills' if is_fatal else 'hits'} {fighter.name} for {damage}.")
    if is_fatal and not world.has(victim, Hero):
        world.despawn(victim)


def step(world: World, walker: int, way: Cell) -> bool:
    """Walk, or attack the enemy who is in the way. Tell whether that took a turn."""
    move = world.move(walker, way, strength=0)
    if move.by and world.has(move.by, Fighter) and hero_of(world) in (walker, move.by):
        attacker = world.get(walker, Fighter)
        wound(world, move.by, attacker.power, attacker.name)
        return True
    return bool(move)


def arrive(world: World, hero: int) -> None:
    """Pick up what lies here, and take any stairs."""
    cell = world.get(hero, Position)
    for item in world.at(cell, Item):
        name = world.get(item, Item).name
        if name == "crown" or len(bag_of(world)) < POCKETS:
            world.remove(item, Position)
            world.add(item, HeldBy(hero))
            say(world, f"the hero takes the {name}.")
    for stairs in world.at(cell, Stairs):
        down = world.get(stairs, Stairs).down
        depth = depth_of(world, hero) + down
        ends = [(e, at) for e, (back, at) in world.query(Stairs, Position) if back.down == -down]
        landings = [at for e, at in ends if depth_of(world, e) == depth]
        landing = landings[0] if landings else dig(world, depth, world.resources["rng"])
        if lurker := world.body_at(landing):
            wound(world, lurker, 1000, "the hero's landing")
        world.add(hero, landing)
        say(world, f"the hero comes to floor {depth + 1}.")


def use(world: World, hero: int, action: Use) -> bool:
    """Drink a potion, or cast a fireball at a cell in sight. Tell whether that could be done."""
    name = bag_of(world).get(action.item)
    if name == "potion":
        fighter = world.get(hero, Fighter)
        world.add(hero, replace(fighter, health=min(fighter.health + 12, fighter.most)))
        say(world, "the hero feels better.")
    elif name == "fireball" and action.aim and action.aim in in_sight(world):
        world.emit(Blast(action.aim))
        say(world, "a fireball bursts.")
        for victim in spatial.within(world, action.aim, BLAST, Fighter):
            wound(world, victim, 12, "the fire")
    else:
        return False
    world.despawn(action.item)
    return True


def monsters_act(world: World, hero: int) -> None:
    """One search serves all the monsters that are awake."""
    cell = world.get(hero, Position)
    scent = paths.distances(world, cell, SCENT, mask=STONE, diagonal="cut")
    for monster in spatial.within(world, cell, SCENT, Awake):
        way = scent.toward(world.get(monster, Position))
        if way and world.get(hero, Fighter).health:
            step(world, monster, way)


def look_round(world: World, hero: int) -> None:
    """Remember what is in sight, and wake the monsters there."""
    seen = in_sight(world)
    world.resources["explored"] |= seen
    for monster in spatial.within(world, world.get(hero, Position), EYESIGHT, Fighter):
        if monster != hero and world.get(monster, Position) in seen:
            world.add(monster, Awake())


class Dungeon(GridGame):
    """The hero must fetch the crown from the deepest floor."""

    title = "Dungeon"
    hint = "Find the crown. Click to walk, or use the arrows, Home, End, Page Up and Page Down."
    features = ("move", "sight", "paths", "spatial")
    keys = {"i": "bag", "q": "drink"}
    commands = frozenset(GridGame.commands) - {"inspect", "pause"}

    def __init__(self, seed: int = 1) -> None:
        super().__init__()
        self.seed = seed
        # These are no part of the state, so changing them costs no turn.
        self.bag_is_open, self.aiming = False, 0
        self.flash: tuple[Cell, int] = (0, 0), 0  # where a blast was, and its frames still to come

    def start(self) -> World:
        """Dig the first floor, and put the hero on it."""
        world, rng = World(), random.Random(self.seed)
        world.resources.update(rng=rng, log=("F5 saves, and F9 continues.",), explored=frozenset())
        fighter, look = Fighter("the hero", 30, 30, 6), Look("blue", figure="face")
        hero = world.spawn(dig(world, 0, rng), ALIVE, Hero(), fighter, look)
        world.spawn(*SCROLL, HeldBy(hero))
        look_round(world, hero)
        return world

    def actions(self, world: World) -> list[Direction | str | None]:
        """Return the eight steps, a wait and a drink."""
        return [*Direction, None, *DIAGONALS, "q"]

    def turn(self, world: World, action: Direction | str | Use | None = None) -> None:
        """The hero acts, and then the monsters do. What cannot be done costs no turn."""
        hero = hero_of(world)
        if action == "q":
            action = Use(next((e for e, name in bag_of(world).items() if name == "potion"), 0))
        before = world.get(hero, Position)
        if self.outcome(world) or (isinstance(action, Use) and not use(world, hero, action)):
            return
        way = DIAGONALS.get(action) if isinstance(action, str) else action
        if isinstance(way, tuple) and not step(world, hero, way):
            return
        if world.get(hero, Position) != before:
            arrive(world, hero)
        monsters_act(world, hero)
        look_round(world, hero)

    def outcome(self, world: World) -> Outcome | None:
        """Return "lost" with no health left, and "won" with the crown."""
        if not world.get(hero_of(world), Fighter).health:
            return "lost"
        return "won" if "crown" in bag_of(world).values() else None

    # Input

    def respond(self, world: World, press: Press) -> Sequence[Any] | None:
        """The bag and the aim take the next press. Else a click or a diagonal key is a step."""
        (was_open, spell), self.bag_is_open, self.aiming = (self.bag_is_open, self.aiming), False, 0
        if spell:
            return [Use(spell, (press.cell.x, press.cell.y))] if press.key == "mouse1" else []
        if was_open:
            numbered = {str(n): pair for n, pair in enumerate(bag_of(world).items(), 1)}
            item, name = numbered.get(press.key, (0, ""))
            self.aiming = item if name == "fireball" else 0
            return [Use(item)] if name == "potion" else []
        if press.key == "i":
            self.bag_is_open = True
            return []
        if press.key == "mouse1":
            return list(self._first_step_to(world, press.cell))
        key = KEYPAD.get(press.key, press.key)
        return [key] if key in DIAGONALS else None

    def _first_step_to(self, world: World, cell: Position) -> Iterator[Direction | str]:
        if cell in world.resources["explored"]:
            path = paths.find_path(world, hero_of(world), cell, 200, mask=STONE, diagonal="cut")
            named = {way: name for name, way in DIAGONALS.items()}
            yield from (named.get(way) or Direction(way) for way in (path or [])[:1])

    # The look

    def player(self, world: World) -> int:
        """Return the hero, for the camera."""
        return hero_of(world)

    def camera_limits(self, world: World) -> tuple[int, int, int, int]:
        """Return the hero's floor, with room for the log under it."""
        left = depth_of(world, hero_of(world)) * FLOOR_GAP
        return left, 0, left + WIDTH, HEIGHT + 4

    def status(self, world: World) -> str:
        return f"floor {depth_of(world, hero_of(world)) + 1} of {FLOORS}"

    def fog_cells_in_sight(self, world: World) -> frozenset[Cell]:
        """Return what the hero sees."""
        return in_sight(world)

    def fog_cells_remembered(self, world: World) -> frozenset[Cell]:
        """Return what the hero has seen."""
        return frozenset(world.resources["explored"])

    def on_event(self, world: World, event: Blast) -> None:
        """Have a blast drawn for some frames."""
        self.flash = event.cell, 15

    def annotate(self, world: World, canvas: "Canvas") -> None:
        """Draw the aim of a spell, and a blast that shrinks."""
        if self.aiming:
            aim = canvas.pointed_cell()
            color = "orange" if aim in in_sight(world) else "slate"
            for dx, dy in product((-1, 0, 1), repeat=2):
                canvas.dot((aim.x + dx + 0.5, aim.y + dy + 0.5), color, radius=0.2)
        (x, y), frames = self.flash
        if frames:
            canvas.dot((x + 0.5, y + 0.5), "orange", radius=BLAST * frames / 15)
            self.flash = (x, y), frames - 1

    def draw_hud(self, world: World, surface: "pygame.Surface") -> None:
        """Draw the health bar, the log and the bag."""
        import pygame

        font, bottom = pygame.font.Font(None, 24), surface.get_height() - 50
        hero = world.get(hero_of(world), Fighter)
        surface.fill("#3a2430", (20, bottom - 26, 200, 26))
        surface.fill("#d0405a", (20, bottom - 26, 200 * hero.health // hero.most, 26))
        words = [(f"health {hero.health} of {hero.most}", 28, bottom - 21)]
        for age, message in enumerate(reversed(world.resources["log"])):
            words.append((message, surface.get_width() - 350, bottom - 21 - 20 * age))
        if self.aiming:
            words.append(("Click where the fireball should burst.", 20, 84))
        if self.bag_is_open:
            rows = [f"{n}  {name}" for n, name in enumerate(bag_of(world).values(), 1)]
            rows = ["Use which?", *rows] if rows else ["The bag is empty."]
            surface.fill("#232838", (20, 84, 200, 20 + 24 * len(rows)))
            words += [(row, 32, 96 + 24 * number) for number, row in enumerate(rows)]
        surface.blits([(font.render(text, True, "white"), (x, y)) for text, x, y in words])
