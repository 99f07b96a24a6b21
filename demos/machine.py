"""A machine assembles a shape. Belts, pistons and rotators are the engine's; wires are ours."""

from dataclasses import dataclass, replace
from itertools import combinations

from .. import Outcome, Position, System, Weld, World, spatial
from ..components import Piston, Rotator
from ..systems import MovementClaim
from .common import Goal, Player, PushingGame
from .factory import Part, Welder


@dataclass(frozen=True)
class Button:
    """`Button` is a sensor that works the machines of its channel."""

    channel: str


@dataclass(frozen=True)
class Wired:
    """A wired piston is out while its button is held. A wired rotator turns once for each press."""

    channel: str


class Wires(System):
    """`Wires` runs after the mover, and switches the machines on and off."""

    def update(self, world: World) -> None:
        """Read the buttons."""
        buttons, entered = world.query(Button), {sensor for sensor, _ in world.report.entered}
        held = {button.channel for at, (button,) in buttons if spatial.bodies_on(world, at)}
        pressed = {button.channel for at, (button,) in buttons if at in entered}
        for entity, (wired, piston) in world.query(Wired, Piston):
            world.add(entity, replace(piston, active=wired.channel in held))
        for entity, (wired, rotator) in world.query(Wired, Rotator):
            world.add(entity, replace(rotator, active=wired.channel in pressed))


class WeldParts(System):
    """`WeldParts` joins the parts that are on a welder together."""

    def update(self, world: World) -> None:
        """Weld each pair that is not yet one."""
        for welder, _ in world.query(Welder):
            parts = [body for body in spatial.bodies_on(world, welder) if world.has(body, Part)]
            for a, b in combinations(parts, 2):
                if b not in spatial.welded(world, a):
                    world.spawn(Weld(a, b))


class Machine(PushingGame):
    """The player steps on buttons, until one welded piece covers exactly the goal's cells."""

    settles = True
    components = (Player, Goal, Part, Welder, Button, Wired)
    features = ("flow", "spatial")

    def start(self) -> World:
        """Spawn the level. The wires run between the mover and the rotators."""
        world = super().start()
        world.systems.add(Wires(), after=MovementClaim)
        world.systems.add(WeldParts())
        return world

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when the piece on the goal has just the goal's shape."""
        mould = {cell for goal, _ in world.query(Goal, Position) for cell in world.cells(goal)}
        if not (mould and (body := world.body_at(min(mould))) and world.has(body, Part)):
            return None
        piece = {cell for part in spatial.welded(world, body) for cell in world.cells(part)}
        return "won" if piece == mould else None
