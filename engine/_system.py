"""`System`: the base of the steps of a tick."""

from typing import Any

from ._errors import StateError
from ._tick.systems import WorldProcessor
from ._world import World


class System(WorldProcessor):
    """`System` is a named step of the tick. Derive from it and write `update`.

    Keep game state in components and `world.resources`, so that undo and forks cover it.
    """

    name: str = "System"
    """How `world.systems` finds it: the class's name unless you set another."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = vars(cls).get("name", cls.__name__)

    def update(self, world: World) -> None:
        """Do this system's work for one tick."""
        raise NotImplementedError(f"{type(self).__name__} needs an update(self, world) method")

    def process(self, *args: Any, **kwargs: Any) -> None:
        """Raise, since systems run in a world's tick and not in esper's frame: see `FixedStep`."""
        raise StateError(
            f"{self.name} belongs in world.systems; to tick from esper.process(), add a FixedStep"
        )

    def __repr__(self) -> str:
        return f"<system {self.name}>"
