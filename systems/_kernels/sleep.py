"""Let the bodies that cannot fall sleep, so that gravity's pass costs only those that might.

A body sleeps if its group has a static body, or a step that a line, a barrier or the edge stops. No
force changes that, so the pass may take it as stuck without looking. Each sleeper notes one support
as proof: the static body or the bar, or a neighbour that fell asleep before it. These notes form a
forest. When a row changes, it is logged, and its part of the forest wakes. Nothing else does.
"""

from typing import NamedTuple

from ...engine._kernels.bodies import is_movable, log_awake
from ...engine._kernels.jit import entry, kernel, signed
from ...engine._kernels.layout import (
    ASLEEP,
    AWAKE_LOG,
    BODY,
    IN_AWAKE_LOG,
    STATIC,
    Array,
    Bars,
    Bodies,
    Logs,
    Record,
    record,
)
from ...engine._kernels.packing import (
    BLAMELESS,
    HELD,
    culprit_of,
    is_claimed_since,
    opposite_of,
    way_of_claim,
)
from ...engine._kernels.steps import body_barred, next_neighbour
from .rules import PassSetup

BED = record(support="u4", first="u4", next="u4", previous="u4")
"""A row's place in the forest. `first` begins the list of the sleepers that it supports."""


class Beds(NamedTuple):
    """`Beds` holds the forest, and the lists that putting bodies to sleep needs."""

    of_row: Array
    stack: Array
    barred: Array  # the rows that have just fallen asleep on a bar
    bars: Array  # the entity of that bar, or 0 for the edge


@entry
def sort_out_sleepers(
    bodies: Bodies, bars: Bars, logs: Logs, beds: Beds, setup: PassSetup, last_serial: int
) -> tuple[int, int]:
    """Wake what has lost its proof, and then put to sleep what has one.

    Return how many bodies may fall, which are all that is left in the log, and how many are listed
    in `beds.barred`. Those must be given to `rest_on` next.
    """
    _wake_changed(bodies.rows, logs, beds.of_row)
    barred = i = 0
    while i < logs.counts[AWAKE_LOG]:  # the log grows meanwhile
        row = signed(logs.rows[AWAKE_LOG, i])
        i += 1
        if _is_awake(bodies.rows[row]) and not _is_on_the_move(bodies.rows[row], last_serial):
            barred = _seek_support(bodies, bars, logs, beds, row, setup, barred)
    return _keep_those_that_may_fall(bodies.rows, logs), barred


@entry
def rest_on(beds: Array, rows: Array, supports: Array) -> None:
    """Note that each of these rows sleeps on that of a bar."""
    for i in range(len(supports)):
        if supports[i]:  # the edge has no row and never changes, so nothing lists what lies on it
            _attach(beds, rows[i], supports[i])


@kernel
def _is_awake(body: Record) -> bool:
    return is_movable(body) and not body.traits & ASLEEP


@kernel
def _is_on_the_move(body: Record, last_serial: int) -> bool:
    """A body that moved in the last tick would most likely have to be woken again at once."""
    return is_claimed_since(body.claim, last_serial) and way_of_claim(body.claim) != HELD


@kernel
def _attach(beds: Array, row: int, support: int) -> None:
    bed = beds[row]
    bed.support = support
    bed.next = beds[support].first
    bed.previous = 0
    beds[bed.next].previous = row  # at the end of a list, this is the blank row's
    beds[support].first = row


@kernel
def _detach(beds: Array, row: int) -> None:
    bed = beds[row]
    if bed.support:
        beds[bed.next].previous = bed.previous
        if bed.previous:
            beds[bed.previous].next = bed.next
        else:
            beds[bed.support].first = bed.next
        bed.support = 0


@kernel
def _wake_changed(rows: Array, logs: Logs, beds: Array) -> None:
    """Wake each row in the log, and add to the log all that it supports."""
    i = 0
    while i < logs.counts[AWAKE_LOG]:
        row = logs.rows[AWAKE_LOG, i]
        i += 1
        rows[row].traits &= ~ASLEEP
        _detach(beds, row)
        while beds[row].first:
            sleeper = beds[row].first
            _detach(beds, sleeper)
            log_awake(logs, rows[sleeper], sleeper)


@kernel
def _seek_support(
    bodies: Bodies, bars: Bars, logs: Logs, beds: Beds, row: int, setup: PassSetup, barred: int
) -> int:
    """Put a body to sleep if something holds it up. Return the new count of `beds.barred`."""
    support = _sleeping_neighbour(bodies, logs, row, setup.way)
    if support:
        _attach(beds.of_row, row, support)
    else:
        blame = body_barred(bodies, bars, setup.present, row, setup.way)
        if blame == BLAMELESS:
            return barred
        beds.barred[barred] = row
        beds.bars[barred] = culprit_of(blame)
        barred += 1
    _spread_sleep(bodies, beds, row, opposite_of(setup.way))
    return barred


@kernel
def _sleeping_neighbour(bodies: Bodies, logs: Logs, row: int, down: int) -> int:
    """Return a static or sleeping body that this one would have to move, or 0.

    The others are logged, since one without weight may be in no log and yet hold this one up.
    """
    body = bodies.rows[row]
    k, weld = 0, signed(body.weld)
    while k < body.shape_size or weld:
        other, k, weld = next_neighbour(bodies, body, down, k, weld)
        neighbour = bodies.rows[other]
        if neighbour.traits & BODY:
            if neighbour.traits & (STATIC | ASLEEP):
                return other
            log_awake(logs, neighbour, other)
    return 0


@kernel
def _spread_sleep(bodies: Bodies, beds: Beds, start: int, up: int) -> None:
    """Put a body to sleep, and then all that would have to move it in order to fall."""
    bodies.rows[start].traits |= ASLEEP
    beds.stack[0] = start
    depth = 1
    while depth:
        depth -= 1
        row = signed(beds.stack[depth])
        body = bodies.rows[row]
        k, weld = 0, signed(body.weld)
        while k < body.shape_size or weld:
            other, k, weld = next_neighbour(bodies, body, up, k, weld)
            if _is_awake(bodies.rows[other]):
                bodies.rows[other].traits |= ASLEEP
                _attach(beds.of_row, other, row)
                beds.stack[depth] = other
                depth += 1


@kernel
def _keep_those_that_may_fall(rows: Array, logs: Logs) -> int:
    kept = 0
    for i in range(logs.counts[AWAKE_LOG]):
        row = logs.rows[AWAKE_LOG, i]
        if _is_awake(rows[row]) and rows[row].weight:
            logs.rows[AWAKE_LOG, kept] = row
            kept += 1
        else:
            rows[row].traits &= ~IN_AWAKE_LOG
    logs.counts[AWAKE_LOG] = kept
    return kept
