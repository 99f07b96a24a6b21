"""Note which bodies are on sensors."""

from ..engine import World
from ..engine._space.contacts import find_contacts


def update_sensors(world: World) -> None:
    """Fill in `world.report.entered` and `left`. A mover of your own calls it after its moves."""
    report = world._begin_system()
    before = report._contacts[0] if "_contacts" in vars(report) else world._contacts
    world._contacts = find_contacts(world._store)
    report._contacts = before, world._contacts
