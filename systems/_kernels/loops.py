"""Find which contenders at the merges of "flow" are part of a loop, since those go first.

The graph has a node for each contender that follows another body, and for what those lead to. A run
of plain bodies with no merge on it is just one arc.
"""

from ...engine._kernels.bodies import index_of_cell
from ...engine._kernels.grid import index_ahead
from ...engine._kernels.jit import entry, kernel, signed
from ...engine._kernels.layout import Array, Bodies
from ...engine._kernels.packing import OUT_OF_LOOP
from ...engine._kernels.planes import FILLED, NOT_PLAIN, bit_at
from .flow import CONTESTED, going_way
from .graph import MOVING, WAITING, Graph, add_arc, flood_back, include, list_front_first
from .units import Units, next_member, unit_of
from .work import GOING, Work


@entry
def rank_loops_first(
    bodies: Bodies, work: Work, units: Units, graph: Graph, contenders: Array
) -> None:
    """Find the cycles by Kosaraju's two searches. MOVING marks what cannot be in a new one."""
    end, listed = _build(bodies, work, units, graph, contenders), 0
    for index in range(1, end):
        listed = list_front_first(graph, index, listed)
    for k in range(listed - 1, -1, -1):
        if graph.nodes[graph.order[k]].state == WAITING:
            size = flood_back(graph, graph.order[k], MOVING)
            for member in range(size if size > 1 else 0):
                units.members[graph.nodes[graph.stack[member]].row].rank &= ~OUT_OF_LOOP


@kernel
def _build(bodies: Bodies, work: Work, units: Units, graph: Graph, contenders: Array) -> int:
    """Make the graph, and return the end of its nodes."""
    end = arcs = index = 1
    for i in range(len(contenders)):
        contender = contenders[i]
        ahead = index_ahead(bodies.grid, contender.cell, contender.way)
        # A unit that is not plain may follow a body with another of its cells.
        if bit_at(bodies.planes, FILLED, ahead) | bit_at(bodies.planes, NOT_PLAIN, contender.cell):
            end = include(graph, bodies.rows[contender.unit], contender.unit, end)
    while index < end:
        node = graph.nodes[index]
        node.first = node.stop = arcs
        end = _connect(bodies, work, units, graph, index, end)
        arcs = int(node.stop)
        index += 1
    return end


@kernel
def _connect(bodies: Bodies, work: Work, units: Units, graph: Graph, index: int, end: int) -> int:
    """Add an arc to each node that a unit follows, and return the new end of the nodes."""
    row = unit = signed(graph.nodes[index].row)
    way = going_way(work, bodies.rows[unit].cell)
    while row:
        for k in range(bodies.rows[row].shape_size):
            ahead = index_ahead(bodies.grid, index_of_cell(bodies, bodies.rows[row], k), way)
            stop = _end_of_run(bodies, work, ahead, way)
            followed = unit_of(units, bodies.grid.cells[stop])
            if followed == unit and stop != ahead:
                units.members[unit].rank &= ~OUT_OF_LOOP  # it is the only node of its loop
            elif followed:
                end = include(graph, bodies.rows[followed], followed, end)
                add_arc(graph, index, bodies.rows[followed].node)
        row = next_member(units, row)
    return end


@kernel
def _end_of_run(bodies: Bodies, work: Work, cell: int, way: int) -> int:
    """Follow the bodies from a cell on, up to one that is contested or not plain, or a gap."""
    while bit_at(bodies.planes, FILLED, cell):
        if bit_at(bodies.planes, NOT_PLAIN, cell) | bit_at(work.planes, CONTESTED, cell):
            break
        if not bit_at(work.planes, GOING + way, cell):
            way = going_way(work, cell)
        cell = index_ahead(bodies.grid, cell, way)
    return cell
