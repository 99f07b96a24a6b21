"""Move entities at once, whether or not a tick is running."""

from typing import Any, NamedTuple

import numpy as np

from ...components import _checks as check
from ...components._checks import MAX_AMOUNT
from .._entities.entities import Entities
from .._entities.many import cells_of_many
from .._entities.teleports import Teleport
from .._errors import NotFound
from .._kernels.attempts import Attempt, try_step
from .._kernels.bodies import GRID_FULL
from .._kernels.group_search import NOTHING_CLAIMED, Question
from .._kernels.layout import BODY, HAS_POSITION
from .._kernels.packing import BLAMELESS, NO_WAY, move_of
from .._kernels.refusals import NOT_A_TICK
from .._space.compass import corner_rule, unit_step
from .._space.groups import bars_without, group_memory
from .._storage.log import MOVED
from .._storage.store import JUST_POSITION, Store
from .claims import placement_of
from .ledger import PASS_NAMES, Placement
from .report import Cause, cause_and_culprit
from .tick import Ticker

_new = tuple.__new__  # it makes a named tuple in half the time of the tuple's own constructor


class Move(NamedTuple):
    """`Move` says how a step went. It is true if the step was made.

    `bodies` are the sorted ids of all that moved, or would have. `cause` and `by` say what stopped
    them, or are None.
    """

    bodies: list[int]
    cause: Cause | None
    by: int | None

    def __bool__(self) -> bool:
        return self.cause is None


def move(
    entities: Entities, ticker: Ticker, entity: int, step: Any, strength: int, diagonal: Any
) -> Move:
    """Do `World.move`."""
    store = entities.arrays
    if entities.unsynced or type(entity) is not int:  # the usual arguments spare the calls
        entity = entities.checked(entity)
    traits = store.bundles.traits_of[row := store.rows.places.get(entity)]
    if not traits & HAS_POSITION:
        entities.checked(entity)
        raise NotFound(f"entity {entity} cannot move: it needs a Position")
    if not (type(strength) is int and 0 <= strength <= MAX_AMOUNT):
        strength = check.amount("strength", strength)
    dx, dy, way = unit_step(step)
    attempt = _new(Attempt, (row, dx, dy, strength, corner_rule(diagonal), True))
    serial = NOTHING_CLAIMED if ticker.ledger.entities is None else ticker.ledger.serial
    passer = 0 if traits & BODY else entity
    if watchers := ticker.watchers and [x for x in ticker.watchers if x.follows_moves]:
        group, blame = _try(store, attempt._replace(may_move=False), way, serial, passer)
        for watcher in watchers if blame == BLAMELESS else ():
            watcher.before_move(group)
    try:
        group, blame = _try(store, attempt, way, serial, passer)
        if blame != BLAMELESS:
            return _new(Move, (group, *cause_and_culprit(blame)))
        if passer:
            store.ground.shift_one(passer, dx, dy)
        if serial != NOTHING_CLAIMED and way != NO_WAY and not passer:
            moves = np.array([move_of(body, way) for body in group], np.int64)
            ticker.ledger.commit(PASS_NAMES[way], moves)
        else:
            who = entity if len(group) == 1 else np.array(group, np.int64)
            store.log.note(who, JUST_POSITION, MOVED, True)
            if watchers or serial != NOTHING_CLAIMED:
                _note_jump(entities, ticker, group, attempt, are_bodies=not passer)
    except BaseException:
        entities.tear()
        raise
    return _new(Move, (group, None, None))


def _try(
    store: Store, attempt: Attempt, way: int, serial: int, passer: int
) -> tuple[list[int], int]:
    """Return the sorted group and its blame. A `passer` is no body, and may be a bar itself."""
    bars, present = bars_without(store, [passer]) if passer else store.bars()
    bundles, chunks = store.bundles, 0
    while True:
        memory = group_memory(store)
        asked = _new(Question, (way, serial, memory.stamp, present))
        count, blame = try_step(bundles.bodies, bars, bundles.logs, memory.lists, asked, attempt)
        if count != GRID_FULL:
            return sorted(memory.lists.others.data[:count]), blame
        chunks = store.occupancy.make_room(1, chunks)


def _note_jump(
    entities: Entities, ticker: Ticker, group: list[int], attempt: Attempt, are_bodies: bool
) -> None:
    ledger, ids = ticker.ledger, np.array(group, np.int64)
    stops = cells_of_many(entities, "entities", ids)
    starts, is_body = stops - (attempt.dx, attempt.dy), np.full(len(ids), are_bodies)
    placement = Placement(ids, starts, stops, is_body, 0, len(ledger.passes))
    if ledger.entities is not None:
        ledger.note(placement)
        return
    for watcher in ticker.watchers:
        watcher.after_move(placement)


def place(entities: Entities, ticker: Ticker, whom: Any, cells: Any, turns: int) -> None:
    """Do `World.place`."""
    teleport = Teleport(entities, whom, cells, turns, NOT_A_TICK)
    if not ticker.watchers or ticker.running or not len(teleport.ids):
        teleport.carry_out()
        return
    placement = placement_of(entities, teleport, 0)
    for watcher in ticker.watchers:
        watcher.before_move(teleport.ids.tolist())
    teleport.carry_out()
    for watcher in ticker.watchers:
        watcher.after_move(placement)
