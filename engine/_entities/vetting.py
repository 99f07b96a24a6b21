"""Judge the changes that plain esper calls have made, which nothing checked at the time."""

from ...components import Body
from ...components._checks import MAX_CELL, Cell
from .._errors import CellTaken, InvalidType, JostleError
from .._storage.built_ins import BUILT_IN_TYPES, Parts
from .._storage.occupancy import Occupancy
from .parts import NOTHING, Change, cells_of, differs_in_cells


def refusals(occupancy: Occupancy, changes: list[Change]) -> dict[int, JostleError]:
    """Return the error of each entity whose change cannot stand.

    A refused body stays where it was, which may in turn refuse another.
    """
    refused: dict[int, JostleError] = {}
    wanted: dict[int, list[Cell]] = {}
    for entity, old, new in changes:
        if error := new and _misfiled(new):
            refused[entity] = error
        elif differs_in_cells(old, new):
            cells = cells_of(new or NOTHING)
            if far := [cell for cell in cells if max(map(abs, cell)) > MAX_CELL]:
                refused[entity] = occupancy.refusal(far[0])
            else:
                wanted[entity] = cells if new and Body in new else []
    staying = {
        e: cells for e, cells in wanted.items() if cells and occupancy.body_at(*cells[0]) == e
    }
    promised, clashes = _first_clashes(
        occupancy, staying | wanted
    )  # those already there come first
    refused |= clashes
    had = {entity: old for entity, old, _ in changes}
    stuck = list(clashes)
    for entity in stuck:  # it grows as it is read
        old = had[entity] or NOTHING
        for cell in cells_of(old) if Body in old else ():
            if (other := promised.get(cell)) and other not in refused:
                refused[other] = CellTaken(cell, entity)
                stuck.append(other)
    return refused


def _first_clashes(
    occupancy: Occupancy, wanted: dict[int, list[Cell]]
) -> tuple[dict[Cell, int], dict[int, JostleError]]:
    """Return who is promised each cell if all that change do leave theirs, and who cannot be."""
    clashes: dict[int, JostleError] = {}
    promised: dict[Cell, int] = {}
    for entity, cells in wanted.items():
        for cell in cells:
            holder = occupancy.body_at(*cell)
            if by := promised.get(cell) or (holder not in wanted and holder):
                clashes[entity] = CellTaken(cell, by)
                break
        else:
            promised |= dict.fromkeys(cells, entity)
    return promised, clashes


def _misfiled(parts: Parts) -> InvalidType | None:
    for kind in BUILT_IN_TYPES.intersection(parts):
        if not isinstance(parts[kind], kind):
            return InvalidType(f"{parts[kind]!r} cannot stand in for a {kind.__name__}")
    return None


def undone(change: Change) -> Change:
    """Return the change with the former built-in components. The user's own stay as they are."""
    entity, old, new = change
    kept = {kind: value for kind, value in (new or {}).items() if kind not in BUILT_IN_TYPES}
    return entity, old, kept | {k: v for k, v in (old or {}).items() if k in BUILT_IN_TYPES}
