"""Keep an extended piston and its head together, when a game replaces either of them.

The head is a cell of the body's `Shape`, and only the `Piston` says which. So this cannot wait for
the system, which would no longer see the old piston.
"""

from dataclasses import replace

from ...components import Piston, Shape
from .._storage.built_ins import Parts


def head_changes(old: Parts, new: Parts) -> Parts:
    """Return the components that must change too, when those of a piston go from old to new."""
    former: Piston = old[Piston]
    piston, shape = new.get(Piston), old.get(Shape)
    if not (former.extended and shape and former.direction in shape.cells):
        return {}
    if not isinstance(piston, Piston | None):  # it came through esper, and will be refused
        return {}
    if new.get(Shape) != shape:
        has_head = former.direction in getattr(new.get(Shape), "cells", ())
        return (
            {Piston: replace(former, extended=False)} if piston is former and not has_head else {}
        )
    if piston and piston.direction is former.direction:
        return {} if piston.extended else {Piston: replace(piston, extended=True)}
    if not (rest := [cell for cell in shape.cells if cell != former.direction]):
        return {}
    changes: Parts = {Shape: Shape(rest)}
    if piston:  # the system completes the retraction, unless it would take another cell for a head
        changes[Piston] = replace(piston, extended=piston.direction not in rest)
    return changes
