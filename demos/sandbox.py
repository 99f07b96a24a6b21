"""Any TOML level that belongs to no demo."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches

from .. import Body, Force, ForceField, Look, Outcome, Piece, Position, World
from .. import components as built_in
from ..engine.levels import TextLevel, UserComponent, spawn_level
from .common import Goal, Player, PushingGame, add_machines
from .tiled_sandbox import HERO, TiledSandbox

__all__ = ["HERO", "Sandbox", "TiledSandbox"]

_LATER = {"Barrier", "Piston", "Rotator"}  # some games' levels had these names before we did
_NEVER_NAMED = {"Columns", "Link", "packed"}
_FIRST = sorted({*built_in.__all__} - _LATER - _NEVER_NAMED)


class Sandbox(PushingGame):
    """`Sandbox` is a text level under the engine's rules alone.

    A `Player` is pushed by the keys, and each `Goal` wants a body on it. Other components of the
    level's own game are left out, and `warn` is told which.
    """

    components = (Player, Goal)

    def __init__(self, level: TextLevel, *, warn: Callable[[str], None] | None = None) -> None:
        super().__init__(level)
        pieces = [each.components for each in level.legend.values() if isinstance(each, Piece)]
        parts = [part for entry in (*pieces, *level.lines) for part in entry]
        named = [part for part in parts if isinstance(part, UserComponent)]
        names = {part.name for part in named}
        misfits = {part.name: why for part in named if (why := _misfit(part))}
        # A name that is nearly one of ours gets no stand-in, and so is reported as misspelt.
        unlike = {n for n in names - _LATER if not get_close_matches(n, _FIRST, cutoff=0.8)}
        self._foreign = sorted(unlike | misfits.keys())
        ignored = [n + misfits.get(n, "") for n in self._foreign if n not in ("Player", "Goal")]
        if warn and ignored:
            warn(f"{level.path}: ignoring components of another game: {', '.join(ignored)}")
        restless = level.gravity or any(isinstance(part, Force | ForceField) for part in parts)
        self.rate = 8 if restless else None
        self.features = [level.rule, *["gravity"] * bool(level.gravity)]
        self.features += ["beams"] * any(isinstance(part, built_in.Ray) for part in parts)
        self.features += ["sight"] * ("Vision" in names)

    def start(self) -> World:
        """Spawn the level, with stand-ins for the classes that only its own game has."""
        world = World(self.systems())
        stand_ins = [type(name, (_AnyFields,), {}) for name in self._foreign]
        self.spawned = spawn_level(world, self.level, components=stand_ins)
        for kind in stand_ins:
            for entity, _ in world.query(kind):
                _adopt(world, entity, kind.__name__, vars(world.remove(entity, kind)))
        add_machines(world)
        return world

    def can_be_won(self, world: World) -> bool:
        """Tell whether the level has a `Goal`."""
        return bool(world.query(Position, Goal))

    def outcome(self, world: World) -> Outcome | None:
        """Return "won" when each goal has a body on it.

        Players count only if nothing else can move.
        """
        goals = [world.body_at(cell) for _, (cell, _) in world.query(Position, Goal)]
        if not goals or None in goals:
            return None
        if any(body and world.has(body, Player) for body in goals):
            others = world.query(Body, without=Player)
            return "won" if all(body.static for _, (body,) in others) else None
        return "won"


def _misfit(part: UserComponent) -> str:
    """Say why a part with the name of a later built-in component cannot be that one, if so."""
    try:
        if part.name in _LATER:
            spawn_level(World(), TextLevel("x", {"x": part}))
    except (TypeError, ValueError) as error:
        return f" (it is not Jostle's: {error})"
    return ""


class _AnyFields:
    """This stands in for a class of another game, whatever its fields."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)


def _adopt(world: World, entity: int, name: str, fields: Mapping[str, object]) -> None:
    if name == "Player":
        strength = fields.get("strength")
        world.add(entity, Player(strength) if isinstance(strength, int) else Player())
    elif name == "Goal":
        world.add(entity, Goal())
    if name in ("Player", "Goal") and not world.has(entity, Look):
        world.add(entity, HERO if name == "Player" else Look("green", figure="ring"))
