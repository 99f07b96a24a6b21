"""The third system: trace the beams, and find the crossings that lines have asked for."""

import numpy as np

from ..engine import Beams, System, World
from ..engine._kernels.layout import BEAM, BEAM_CORNER, Array, Arrow, RayScene
from ..engine._seams.for_systems import Traces, grown, without_esper, workbench_of
from ._kernels.beams import trace_rays

_IGNORED = np.zeros(0, np.int64)


@without_esper
class Raycast(System):
    """This system fills `world.report.beams` and `.crossings`, from where things now are."""

    def update(self, world: World) -> None:
        """Trace every `Ray` in one batch, and check every line that has `ReportCrossings`."""
        bench = workbench_of(world)
        if bench.can_skip_optics():
            return
        report = bench.begin()
        if len(rays := bench.rays()):
            report.beams = Beams(_traced(bench.scene(), rays))
        if (crossings := bench.asked_crossings()) is not None:
            report.crossings = crossings


def trace_beams(world: World) -> Beams:
    """Return each `Ray`'s beam as the world is now, for a first frame or after an undo."""
    return Beams(traces_of(world))


def traces_of(world: World, box: Arrow | None = None) -> Traces:
    """Trace every `Ray`, or those that might reach a box, and return the kernel's records."""
    bench = workbench_of(world)
    if not len(rays := bench.rays()):
        return Traces(np.zeros(0, BEAM), np.zeros(0, BEAM_CORNER))
    scene = bench.scene()
    if box is not None:
        rays = rays[_might_reach(rays, scene.rows, box)]
    return _traced(scene, rays)


def _traced(scene: RayScene, rays: Array) -> Traces:
    beams, path = np.zeros(len(rays), BEAM), np.empty(2 * len(rays) + 64, BEAM_CORNER)
    traced, used = trace_rays(scene, rays, _IGNORED, beams, path, (0, 0))
    while traced < len(rays):
        path = grown(path, 4 * len(path))
        traced, used = trace_rays(scene, rays, _IGNORED, beams, path, (traced, used))
    return Traces(beams, path[:used])


def _might_reach(rays: Array, rows: Array, box: Arrow) -> Array:
    might = np.ones(len(rays), bool)
    for axis, low, high in (("x", box[0], box[2]), ("y", box[1], box[3])):
        start = rays[axis] + rows[axis][rays["row"]]
        to_box = start.clip(low, high) - start
        heads_away = (to_box != 0) & (to_box * np.sign(rays["d" + axis]) <= 0)
        might &= (np.abs(to_box) <= rays["reach"]) & ~(heads_away & (rays["bounces"] == 0))
    return might
