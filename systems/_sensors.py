"""Note which bodies are on sensors."""

from ..engine import World
from ..engine._seams.for_systems import workbench_of


def update_sensors(world: World) -> None:
    """Fill in `world.report.entered` and `left`. A mover of your own calls it after its moves."""
    bench = workbench_of(world)
    bench.begin()
    bench.update_contacts()
