"""The third system: trace the beams, and find the crossings that lines have asked for."""

import numpy as np

from ..engine import Beams, System, World
from ..engine._kernels.layout import BEAM, BEAM_CORNER
from ..engine._space.crossings import find_crossings
from ..engine._space.rays import NOBODY
from ..engine._storage.tables import grown
from ._kernels import beams as kernels


class Raycast(System):
    """Fills `world.report.beams` and `world.report.crossings`, from where things now are."""

    _uses_esper = False

    def update(self, world: World) -> None:
        """Trace every `Ray` in one batch, and check every line that has `ReportCrossings`."""
        report, store = world._begin_system(), world._store
        if store.links.rays.slot_of:
            report.beams = trace_beams(world)
        if store.links.tripwires.slot_of:
            store.scene()
            asking = store.links.tripwires.records
            segments, sizes = store.index.segments_of(asking["row"])
            masks = np.repeat(asking["mask"], sizes)
            report.crossings = find_crossings(store, segments, masks, both=True)


def trace_beams(world: World) -> Beams:
    """Each `Ray`'s beam as the world is now, with no step: for a first frame, or after undo."""
    world._entities.sync()
    rays = world._store.links.rays.records
    if not len(rays):
        return Beams()
    scene, beams = world._store.scene(), np.zeros(len(rays), BEAM)
    path, done = np.empty(2 * len(rays) + 64, BEAM_CORNER), (0, 0)
    while (done := kernels.trace_beams(scene, rays, NOBODY, beams, path, done))[0] < len(rays):
        path = grown(path, 4 * len(path))
    return Beams._of(beams, path[: done[1]])
