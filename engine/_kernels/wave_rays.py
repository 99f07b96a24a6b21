"""The rays of a wave, with an array for each field.

That layout lets the compiler turn a loop over all of the rays into vector code. It does so only if
the fields in the loop are of one size, so those all have eight bytes.
"""

import numpy as np

from .jit import kernel
from .layout import Record
from .line_walk import Course, Lead
from .touch import Filter, Probe

WAVE_SIZE = 128  # few enough rays to stay in the fastest cache


def _columns(**fields: str) -> list[tuple[str, str, int]]:
    # Writes that are not wanted go to a spare place. Eight of those keep the columns aligned.
    return [(name, kind, WAVE_SIZE + 8) for name, kind in fields.items()]


WAVE = np.dtype(
    _columns(
        origin_x="f8", origin_y="f8", dx="f8", dy="f8", max_distance="f8",
        t="f8", item="i8", kind="i8", on_face="i8",  # a ray's `Lead`
        grid="u4",  # the node that it is in
        node="u4",  # the next node for it to enter
        x="f8", y="f8", run="f8", rise="f8", per_x="f8", per_y="f8", edge_x="f8", edge_y="f8",
        quadrant="i8", heading="i8",  # its `Course`
        at="f8",  # the t of its next visit
        until="f8",  # the t at which it leaves its grid
        spot="u4",  # where it came into its cell
        start="u4", stop="u4",  # the entries of its cell that are still to be sifted
        block="u4", bits="u4",  # those that the last sifting left
        x0="f8", y0="f8", x1="f8", y1="f8", entity="i8",  # the segment of its lead, at the end
        is_described="i8",
        segment="u4",  # the one of those that is being tried
        to_visit="u4", to_sift="u4", to_try="u4",  # the lists of the rays that wait for each stage
    ),
    align=True,
)  # fmt: skip
"""One record holds a whole wave."""


@kernel
def probe_in_wave(wave: Record, k: int, only: Filter) -> Probe:
    aim = 0.0, 0.0, wave.dx[k], wave.dy[k]
    return Probe(wave.origin_x[k], wave.origin_y[k], aim, only.mask, (0, 0), only.ignore)


@kernel
def lead_in_wave(wave: Record, k: int) -> Lead:
    """Return the best touch that ray k has found."""
    return Lead(wave.t[k], wave.item[k], wave.kind[k], wave.on_face[k] != 0)


@kernel
def set_lead(wave: Record, k: int, lead: Lead) -> None:
    """Note the best touch of ray k."""
    wave.t[k] = lead.t
    wave.item[k] = lead.item
    wave.kind[k] = lead.kind
    wave.on_face[k] = lead.on_face


@kernel
def course_in_wave(wave: Record, k: int) -> Course:
    """Return what is left of the course of ray k."""
    return Course(
        wave.x[k], wave.y[k],
        wave.run[k], wave.rise[k],
        wave.per_x[k], wave.per_y[k],
        wave.edge_x[k], wave.edge_y[k],
        wave.quadrant[k], wave.heading[k],
        wave.at[k], wave.until[k],
    )  # fmt: skip


@kernel
def set_course(wave: Record, k: int, course: Course) -> None:
    """Put ray k at the start of a course."""
    wave.x[k], wave.y[k] = course.x, course.y
    wave.run[k], wave.rise[k] = course.run, course.rise
    wave.per_x[k], wave.per_y[k] = course.per_x, course.per_y
    wave.edge_x[k], wave.edge_y[k] = course.edge_x, course.edge_y
    wave.heading[k] = course.heading
    wave.quadrant[k] = course.quadrant
    wave.at[k] = course.enter
    wave.until[k] = course.leave
