"""Keep an extended piston and its head together, when a game replaces either of them.

The head is a cell of the body's `Shape`, and only the `Piston` says which. So this cannot wait for
the system, which would no longer see the old piston.
"""

from dataclasses import replace

from ...components import Direction, Piston, Shape
from ...components._checks import Cell
from .._storage.built_ins import Parts


def head_changes(old: Parts, new: Parts) -> Parts:
    """Return the components that must change too, when those of a piston go from old to new."""
    former: Piston = old[Piston]
    piston, before, cells = new.get(Piston), _cells(old), _cells(new)
    if not (former.extended and former.direction in before):
        return {}
    if not isinstance(piston, Piston | None):  # it came through esper, and will be refused
        return {}
    if former.direction not in cells:
        # Any other piston stays extended, since the game may be turning it in several calls.
        is_retracted = piston == former and not former.active and cells.isdisjoint(Direction)
        return {Piston: replace(former, extended=False)} if is_retracted else {}
    if piston and piston.direction is former.direction:
        return {} if piston.extended else {Piston: replace(piston, extended=True)}
    return (
        {} if _is_redrawn(piston, before, cells) else _headless(piston, cells - {former.direction})
    )


def _cells(parts: Parts) -> set[Cell]:
    return set(getattr(parts.get(Shape), "cells", ()))


def _is_redrawn(piston: Piston | None, before: set[Cell], cells: set[Cell]) -> bool:
    """Tell whether the game has made a whole new body, in which the old head's cell is no head."""
    has_new_head = piston is not None and piston.extended and piston.direction in cells
    return cells != before and (has_new_head or not (cells > before or cells < before))


def _headless(piston: Piston | None, rest: set[Cell]) -> Parts:
    if not rest:
        return {}
    changes: Parts = {Shape: Shape(rest)}
    if piston:  # the system completes the retraction, unless it would take another cell for a head
        changes[Piston] = replace(piston, extended=piston.direction not in rest)
    return changes
