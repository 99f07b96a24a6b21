"""Build the graph of a pass's tangled groups, and read its outcome. Each step is linear."""

from ...engine._kernels.bodies import LOOK_AHEAD, holder_near, is_plain
from ...engine._kernels.hints import prefetch
from ...engine._kernels.jit import entry, kernel, signed
from ...engine._kernels.layout import BODY, Array, Bars, Bodies, Record
from ...engine._kernels.packing import (
    BLAMELESS,
    IN_THE_WAY,
    OPPOSED,
    STEP_X,
    STEP_Y,
    blame_of,
    claim_of,
)
from ...engine._kernels.planes import add_bit, bit_at, chunk_of
from ...engine._kernels.steps import body_barred, next_neighbour, pinned
from .blame import add_note
from .forces import pull_on
from .graph import MOVING, STUCK, WAITING, Graph, add_arc, flood_back, include
from .rules import PassSetup, drag_of, held_fast, score_of
from .work import FORCED, GOING, IN_PASS, NOTES, OTHERS, SOURCES, Work, list_chunk, list_row


@entry
def build_groups(bodies: Bodies, bars: Bars, work: Work, graph: Graph, setup: PassSetup) -> int:
    """Add a node for each body in the sources' groups, and return the end of the nodes."""
    end = arcs = 1
    for i in range(work.counts[SOURCES]):
        prefetch(bodies.rows, work.rows[min(i + 2 * LOOK_AHEAD, work.counts[SOURCES] - 1)])
        end = include(graph, bodies.rows[work.rows[i]], work.rows[i], end)
    index = 1
    while index < end:
        prefetch(bodies.rows, graph.nodes[min(index + LOOK_AHEAD, end - 1)].row)
        node, load = graph.nodes[index], graph.loads[index]
        body = bodies.rows[node.row]
        node.first = node.stop = arcs
        load.balance = load.power = load.floor = 0
        load.blame = _stopped(bodies, bars, node.row, setup)
        if load.blame == BLAMELESS:
            is_forced = bit_at(work.planes, FORCED, body.cell)
            along, against = pull_on(bodies, work, body.cell, setup) if is_forced else (0, 0)
            load.balance, load.power = score_of(bodies, node.row, along, against, setup)
            end = _connect(bodies, work, graph, index, setup, end)
        arcs = int(node.stop)
        index += 1
    return end


@kernel
def _stopped(bodies: Bodies, bars: Bars, row: int, setup: PassSetup) -> int:
    blame = held_fast(bodies.rows[row], setup)
    return blame if blame != BLAMELESS else body_barred(bodies, bars, setup.present, row, setup.way)


@kernel
def _is_going(work: Work, body: Record, setup: PassSetup) -> bool:
    """Tell whether a plain body moves in this very pass, and so is out of the way."""
    return is_plain(body) and bit_at(work.planes, GOING + setup.way, body.cell) != 0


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
        neighbour = bodies.rows[other]
        if other != row and neighbour.traits & BODY and not _is_going(work, neighbour, setup):
            end = include(graph, neighbour, other, end)
            add_arc(graph, index, neighbour.node)
    return end


@entry
def list_culprits(graph: Graph, end: int, blames: Array) -> int:
    """List in `graph.found` the waiting nodes that bear a blame of their own."""
    count = 0
    for index in range(1, end):
        if graph.nodes[index].state == WAITING and graph.loads[index].blame != BLAMELESS:
            graph.found[count] = index
            blames[count] = graph.loads[index].blame
            count += 1
    return count


@entry
def spread_blame(graph: Graph, culprits: Array) -> None:
    """Stop each culprit and all behind it. Given in order of blame, each node takes its least."""
    for index in culprits:
        if graph.nodes[index].state == WAITING:
            for k in range(flood_back(graph, index, STUCK)):
                graph.loads[graph.stack[k]].blame = graph.loads[index].blame


@entry
def claim_groups(
    bodies: Bodies, work: Work, graph: Graph, end: int, setup: PassSetup
) -> tuple[int, int]:
    """Set going the nodes that move. Return how many are plain, and how many are not.

    Those still waiting were too weak, and each gets its own drag.
    """
    plain = 0
    for index in range(1, end):
        prefetch(bodies.rows, graph.nodes[min(index + 2 * LOOK_AHEAD, end - 1)].row)
        node = graph.nodes[index]
        body = bodies.rows[node.row]
        if node.state == MOVING and is_plain(body):
            add_bit(work.planes, GOING + setup.way, body.cell)
            list_chunk(work, IN_PASS, chunk_of(body.cell))
            plain += 1
        elif node.state == MOVING:
            body.claim = claim_of(setup.serial, setup.way)
            list_row(work, OTHERS, node.row)
        elif node.state == WAITING:
            _, against = pull_on(bodies, work, body.cell, setup)
            opposed = blame_of(OPPOSED, body.entity)
            graph.loads[index].blame = opposed if against else drag_of(bodies, node.row, setup)
    return plain, int(work.counts[OTHERS])


@entry
def note_groups(bodies: Bodies, work: Work, graph: Graph, end: int, setup: PassSetup) -> int:
    """Replace the notes with the blame of each forced node that stays, and count them."""
    work.counts[NOTES] = 0
    for index in range(1, end):
        row, blame = graph.nodes[index].row, graph.loads[index].blame
        body = bodies.rows[row]
        stays = graph.nodes[index].state != MOVING and pinned(body, setup.serial) == BLAMELESS
        if stays and bit_at(work.planes, FORCED, body.cell):
            if blame == BLAMELESS:
                blame = _first_in_the_way(bodies, work, row, setup)
            add_note(work, body.cell, blame, True)
    return int(work.counts[NOTES])


@kernel
def _first_in_the_way(bodies: Bodies, work: Work, row: int, setup: PassSetup) -> int:
    """Return the blame for a belt, which never shoves.

    If the way is clear, then the body wanted to go another way.
    """
    body = bodies.rows[row]
    blame = BLAMELESS
    for k in range(body.shape_size):
        other = holder_near(bodies, body, k, STEP_X[setup.way], STEP_Y[setup.way])
        ahead = bodies.rows[other]
        # Nothing stops the group, so a body ahead that is claimed is leaving.
        leaves = _is_going(work, ahead, setup) or pinned(ahead, setup.serial) != BLAMELESS
        if other and other != row and not leaves:
            blame = min(blame, blame_of(IN_THE_WAY, ahead.entity))
    return blame if blame != BLAMELESS else blame_of(OPPOSED, body.entity)
