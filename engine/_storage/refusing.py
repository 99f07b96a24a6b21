"""Raise the error for the first of many moves that cannot be made. It changes nothing."""

import numpy as np

from .._errors import CellTaken, InvalidValue
from .._kernels import refusals
from .._kernels.layout import MAX_CELL, Array
from .._kernels.refusals import ALLOWED, PROMISE, Refusal
from .bundles import Bundles

_REASONS = {
    refusals.IS_REPEATED: "it is listed twice",
    refusals.IS_STATIC: "it is static",
    refusals.IS_CLAIMED: "it is already claimed in this tick",
}


def check_step(bundles: Bundles, rows: Array, way: int, serial: int) -> None:
    """Raise unless these bodies can take one step together in the tick with this serial."""
    going = np.zeros(len(bundles.rows), np.uint8)
    refusal = refusals.first_refused_step(bundles.bodies, rows, way, serial, going)
    if refusal[0] != ALLOWED:
        raise _error("bodies", bundles, rows, refusal)


def check_jump(bundles: Bundles, rows: Array, cells: Array, turns: int, serial: int) -> None:
    """Raise unless these rows can all be at these cells, after 0 to 3 turns."""
    going = np.zeros(len(bundles.rows), np.uint8)
    promises = np.zeros(2 * int(bundles.rows["shape_size"][rows].sum(dtype=np.int64)) + 1, PROMISE)
    how = turns, serial
    refusal = refusals.first_refused_jump(bundles.bodies, rows, cells, how, going, promises)
    if refusal[0] != ALLOWED:
        raise _error("entities", bundles, rows, refusal)


def _error(name: str, bundles: Bundles, rows: Array, refusal: Refusal) -> InvalidValue:
    why, number, x, y, by = refusal
    preface = f"{name}[{number}]: entity {bundles.rows['entity'][rows[number]]} cannot move: "
    if why == refusals.IS_TAKEN:
        return CellTaken((x, y), by, preface=preface)
    if why == refusals.IS_OFF_GRID:
        limit = f"the limit is {MAX_CELL} either way"
        return InvalidValue(f"{preface}cell {x, y} is out of range: {limit}")
    return InvalidValue(f"{preface}{_REASONS[why]}, so it cannot have cell {x, y}")
