"""Walk many rays through the line index together, with the steps of line_walk.py.

One ray alone spends its time waiting: each step needs the one before, and ends in a branch that
cannot be predicted. So a wave of rays advances in rounds. Each stage of a round takes one step for
every ray in its list, and then puts the ray in the list of the stage that it needs next. That takes
no branch, and each loop is short, so the processor can work on several rays at once.
"""

from typing import NamedTuple

from .hints import prefetch
from .jit import as_index, kernel, signed
from .layout import Array, Lines, Record
from .line_frame import frame_of, is_trusted
from .line_walk import Lead, contest, course_through, judge, try_all, visit_at
from .touch import ACROSS, CLOSE, Filter
from .vectors import LANES, lowest_bit, pieces_ahead
from .wave_rays import WAVE_SIZE, course_in_wave, lead_in_wave, probe_in_wave, set_course, set_lead


class Waiting(NamedTuple):
    """`Waiting` says how many rays are in each list of a wave."""

    to_visit: int
    to_sift: int
    to_try: int


@kernel
def walk_wave(lines: Lines, wave: Record, count: int, only: Filter) -> None:
    """Improve the lead of each of the first `count` rays to what `walk_lines` would find."""
    if not len(lines.nodes):
        return
    _aim_at_first_node(lines, wave, count, only)
    for _ in range(len(lines.nodes)):  # no ray can go through more grids than that
        waiting = Waiting(_enter_grids(lines, wave, count, only), 0, 0)
        if not waiting.to_visit:
            return
        while waiting.to_visit or waiting.to_sift or waiting.to_try:
            waiting = _take_round(lines, wave, waiting, only)


@kernel
def _aim_at_first_node(lines: Lines, wave: Record, count: int, only: Filter) -> None:
    """All rays begin at the same node, so this much of `_enter_grids` can be vector code."""
    frame = frame_of(lines.nodes[0])
    for k in range(count):
        set_course(wave, k, course_through(frame, probe_in_wave(wave, k, only)))
    for k in range(count):
        wave.node[k] = wave.bits[k] = 0


@kernel
def _enter_grids(lines: Lines, wave: Record, count: int, only: Filter) -> int:
    """Set each ray on its course through the next grid that it meets. Count those that meet one."""
    entered = 0
    for k in range(count):
        while wave.node[k] < len(lines.nodes):
            node = lines.nodes[wave.node[k]]
            probe = probe_in_wave(wave, k, only)
            if wave.node[k]:
                set_course(wave, k, course_through(node, probe))
            wave.grid[k] = wave.node[k]
            wave.node[k] += 1
            if not is_trusted(node, probe.x, probe.y):
                set_lead(wave, k, try_all(lines, node, probe, lead_in_wave(wave, k), None))
            elif wave.at[k] > _furthest(wave, k):
                wave.node[k] = node.skip
            elif node.columns:
                wave.to_visit[as_index(entered)] = k
                entered += 1
                break
    return entered


@kernel
def _furthest(wave: Record, k: int) -> float:
    """Return the t beyond which a ray's grid can hold nothing better than its lead."""
    return float(min(wave.until[k], wave.t[k] * CLOSE))


@kernel
def _take_round(lines: Lines, wave: Record, waiting: Waiting, only: Filter) -> Waiting:
    """Run each stage for the rays that wait for it, and return how many wait afterwards."""
    visits, sifts, tries = waiting
    _visit_cells(lines, wave, visits)
    visits, sifts, tries = _pass_on(wave, wave.to_visit, visits, Waiting(0, sifts, tries))
    _sift_pieces(lines, wave, sifts)
    visits, sifts, tries = _pass_on(wave, wave.to_sift, sifts, Waiting(visits, 0, tries))
    _try_segments(lines, wave, tries, only)
    return _pass_on(wave, wave.to_try, tries, Waiting(visits, sifts, 0))


@kernel
def _pass_on(wave: Record, done: Array, count: int, waiting: Waiting) -> Waiting:
    """List each ray that a stage has `done` for the stage that it needs next, if any.

    A ray is written in every list. The next ray overwrites it unless that list's count goes up.
    """
    for i in range(count):
        k = done[i]
        tries = wave.bits[k] != 0
        sifts = (not tries) & (wave.start[k] < wave.stop[k])
        visits = (not tries) & (not sifts) & (wave.at[k] < _furthest(wave, k))
        wave.to_visit[as_index(waiting.to_visit)] = k
        wave.to_sift[as_index(waiting.to_sift)] = k
        wave.to_try[as_index(waiting.to_try)] = k
        waiting = Waiting(
            waiting.to_visit + visits, waiting.to_sift + sifts, waiting.to_try + tries
        )
    return waiting


@kernel
def _visit_cells(lines: Lines, wave: Record, count: int) -> None:
    """Take each ray into its next cell, or across an empty square."""
    for i in range(count):
        k = wave.to_visit[i]
        here = visit_at(lines, lines.nodes[wave.grid[k]], course_in_wave(wave, k), wave.at[k])
        wave.start[k], wave.stop[k], wave.spot[k], wave.at[k] = here
        prefetch(lines.entries, here.start)


@kernel
def _sift_pieces(lines: Lines, wave: Record, count: int) -> None:
    """Give the next `LANES` pieces in each ray's cell the vector test."""
    for i in range(count):
        k = wave.to_sift[i]
        start = signed(wave.start[k])
        left = signed(wave.stop[k]) - start
        wave.bits[k] = pieces_ahead(lines.entries, start, left, wave.spot[k], wave.heading[k])
        wave.block[k] = start
        wave.start[k] = start + LANES


@kernel
def _try_segments(lines: Lines, wave: Record, count: int, only: Filter) -> None:
    """Test one of the segments that each ray's sifting has left. All are sent for first."""
    for i in range(count):
        k = wave.to_try[i]
        bits = signed(wave.bits[k])
        wave.segment[k] = lines.entries[as_index(wave.block[k] + lowest_bit(bits))].segment
        wave.bits[k] = bits & bits - 1  # which clears the lowest
        prefetch(lines.segments, wave.segment[k])
    for i in range(count):
        k = wave.to_try[i]
        _try(lines.segments, wave.segment[k], wave, k, only)


@kernel
def _try(segments: Array, index: int, wave: Record, k: int, only: Filter) -> None:
    """Make a segment the lead of ray k, if that is what the ray touches first so far."""
    probe = probe_in_wave(wave, k, only)
    is_clear, wins, t = judge(segments[index], probe, wave.t[k])
    if is_clear:
        # A loser is written too, in a spare place, since a branch here could not be predicted.
        set_lead(wave, k if wins else WAVE_SIZE, Lead(t, index, ACROSS, False))
    elif index != wave.item[k]:
        set_lead(wave, k, contest(segments, index, probe, lead_in_wave(wave, k), None))
