"""The checks with which a turn is played."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ...engine import InvalidValue, StateError, World
from ...engine._seams.for_games import Action, Watcher, actions_in, waiting_pushes
from ._game import Game


class Listener(Watcher):
    """A listener keeps the events that it hears."""

    def __init__(self) -> None:
        self.events: list[Any] = []

    def hear(self, event: object) -> None:
        self.events.append(event)


def whole_turn(game: Game, world: World, action: Any) -> None:
    """Play one turn, and raise if its rules have pushed a body and forgotten to step."""
    tick, pushes = world.tick, waiting_pushes(world)
    game.turn(world, action)
    if world.tick == tick and waiting_pushes(world) > pushes:
        raise StateError(
            f"{type(game).__name__}.turn left a push waiting, and never stepped: "
            "call world.step() or settle(world) after world.push, or use world.move"
        )


def known_actions(
    game: Game, world: World, moves: str, offered: Callable[[World], Iterable[object]]
) -> Iterator[Action]:
    """Yield the actions of some moves, each to be played before the next is asked for.

    A game's keys may change as it goes. If one is unknown when its turn comes, the world goes back
    to how it was before the first move, and this raises.
    """
    actions = actions_in(moves)
    start = world.snapshot() if "[" in moves else None
    for number, action in enumerate(actions, 1):
        if start and isinstance(action, str) and action not in game.keys:
            names = [each for each in offered(world) if isinstance(each, str)]
            if action not in names:
                has = ", ".join(f"[{name}]" for name in dict.fromkeys([*game.keys, *names]))
                world.restore(start)
                raise InvalidValue(
                    f"move {number} is the unknown key [{action[:40]}]: "
                    f"{type(game).__name__} has {has or 'no keys'} in the level {game.title!r}"
                )
        yield action
