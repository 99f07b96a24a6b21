"""Build the graph of a pass's tangled groups, and read its outcome. Each step is linear."""

from ...engine._kernels.jit import entry, kernel, signed
from ...engine._kernels.layout import BODY, Array, Bars, Bodies
from ...engine._kernels.packing import BLAMELESS
from ...engine._kernels.steps import body_barred, next_neighbour
from .graph import Graph, add_arc, flood_back, new_node
from .work import (
    BEFORE_PASS,
    MOVING,
    SO_FAR,
    STUCK,
    WAITING,
    PassSetup,
    Work,
    add_mover,
    burden_of,
    drag_of,
    held_fast,
    is_moving,
    mark_of,
    power_of,
    sum_of,
    visit,
)


@entry(seconds=lambda bodies, bars, work, graph, setup, tangled: 30e-6 * tangled)
def build_groups(
    bodies: Bodies, bars: Bars, work: Work, graph: Graph, setup: PassSetup, tangled: int
) -> int:
    """Add a node for each body in the sources' groups, and return the end of the nodes."""
    end = arcs = 1
    for i in range(tangled):
        end = _include(work, graph, work.sources[i], end)
    index = 1
    while index < end:
        node = graph.nodes[index]
        body = bodies.rows[node.row]
        mark = work.marks[mark_of(work, body)]
        node.first = node.stop = arcs
        load = graph.loads[index]
        load.balance = sum_of(mark, setup) - burden_of(body, mark, setup)
        load.power = power_of(mark, setup)
        load.floor = 0
        load.blame = mark.blame if mark.state == STUCK else _stopped(bodies, bars, node.row, setup)
        if load.blame == BLAMELESS:
            end = _connect(bodies, work, graph, index, setup, end)
        arcs = int(node.stop)
        index += 1
    return end


@kernel
def _include(work: Work, graph: Graph, at: int, end: int) -> int:
    mark = work.marks[at]
    if mark.node:
        return end
    mark.node = end
    new_node(graph, end, mark.row)
    return end + 1


@kernel
def _stopped(bodies: Bodies, bars: Bars, row: int, setup: PassSetup) -> int:
    blame = held_fast(bodies.rows[row], setup)
    return blame if blame != BLAMELESS else body_barred(bodies, bars, setup.present, row, setup.way)


@kernel
def _connect(
    bodies: Bodies, work: Work, graph: Graph, index: int, setup: PassSetup, end: int
) -> int:
    """Add arcs to what the body would move into, then to what it is welded to."""
    row = graph.nodes[index].row
    body = bodies.rows[row]
    k, weld = 0, signed(body.weld)
    while k < body.shape_size or weld:
        other, k, weld = next_neighbour(bodies, body, setup.way, k, weld)
        is_other = other != row and bodies.rows[other].traits & BODY != 0
        if is_other and not is_moving(bodies.rows[other], setup):
            at = visit(bodies, work, other, setup)
            end = _include(work, graph, at, end)
            add_arc(graph, index, work.marks[at].node)
    return end


@entry()
def list_culprits(graph: Graph, end: int, blames: Array) -> int:
    """List in `graph.found` the waiting nodes that bear a blame of their own."""
    count = 0
    for index in range(1, end):
        if graph.nodes[index].state == WAITING and graph.loads[index].blame != BLAMELESS:
            graph.found[count] = index
            blames[count] = graph.loads[index].blame
            count += 1
    return count


@entry()
def spread_blame(graph: Graph, culprits: Array) -> None:
    """Stop each culprit and all behind it. Given in order of blame, each node takes its least."""
    for index in culprits:
        if graph.nodes[index].state == WAITING:
            for k in range(flood_back(graph, index, STUCK)):
                graph.loads[graph.stack[k]].blame = graph.loads[index].blame


@entry()
def claim_groups(
    bodies: Bodies, work: Work, graph: Graph, end: int, setup: PassSetup, moved: int
) -> int:
    """Claim the nodes that move. Those still waiting were too weak, and each gets its own drag."""
    for index in range(1, end):
        node = graph.nodes[index]
        mark = work.marks[mark_of(work, bodies.rows[node.row])]
        if node.state == MOVING:
            moved = add_mover(bodies, work, node.row, setup.stamp, setup.way, moved)
            mark.state = MOVING
        elif node.state == WAITING:
            graph.loads[index].blame = drag_of(bodies.rows[node.row], mark, setup)
    return moved


@entry()
def copy_blames(work: Work, graph: Graph) -> None:
    """Give each mark that has a node the blame of that node."""
    for at in range(1, work.issued[SO_FAR] - work.issued[BEFORE_PASS] + 1):
        if work.marks[at].node:
            work.marks[at].blame = graph.loads[work.marks[at].node].blame
