"""The graph of who would move whom. Nodes and arcs count from 1, and nothing here recurses."""

from typing import NamedTuple

from ...engine._kernels.jit import kernel, signed
from ...engine._kernels.layout import Array, Record, record

# The states of a node.
WAITING = 1  # free to move, if pushed hard enough
STUCK = 2
MOVING = 3

GRAPH_NODE = record(
    row="u4",
    state="i4",
    first="i4",  # its arcs out are first to stop
    stop="i4",
    behind="i4",  # the first of its arcs in
    cursor="i4",  # the next arc out that a depth-first search will take
    seen="i8",  # the number of the last search that came here
)
LOAD = record(
    balance="i8",  # its score, plus the flow in and less the flow out
    blame="i8",
    # For "alternate":
    floor="i8",  # a lower bound on its group's resistance
    entered="i8",  # the resistance that a search had met when it came here
    power="i4",
    queued="i4",
    # For the minimum cut:
    distance="i4",  # a lower bound on the arcs between it and a deficit
    via="i4",  # the link to its parent in the forest of pseudoflow.py, or 0
    child="i4",  # its first child there
    next="i4",  # among its siblings or, for a root, in its queue
    previous="i4",
    scan="i4",  # the next child for a search to try
)
"""There is a load beside each node, for the passes that weigh groups."""
ARC = record(flow="i8", tail="u4", head="u4", next_in="i4")


class Graph(NamedTuple):
    """An arc says that its tail can move only if its head does. The rest are lists for searches."""

    nodes: Array
    loads: Array
    arcs: Array
    order: Array
    stack: Array
    found: Array


@kernel
def include(graph: Graph, body: Record, row: int, end: int) -> int:
    """Give a body a waiting node with no arcs, unless it has one. Return the end of the nodes."""
    if 0 < body.node < end and graph.nodes[body.node].row == row:
        return end
    body.node = end
    node = graph.nodes[end]
    node.row = row
    node.state = WAITING
    node.first = node.stop = node.behind = node.seen = 0
    return end + 1


@kernel
def add_arc(graph: Graph, tail: int, head: int) -> None:
    """Add an arc after the tail's other arcs, unless it repeats one of them."""
    source, target = graph.nodes[tail], graph.nodes[head]
    if tail != head and not (target.behind and graph.arcs[target.behind].tail == tail):
        arc = graph.arcs[source.stop]
        arc.tail, arc.head = tail, head
        arc.flow = 0
        arc.next_in = target.behind
        target.behind = source.stop
        source.stop += 1


# A link is an arc as one of its ends sees it: its number from the tail, and negated from the head.


@kernel
def first_link(node: Record) -> int:
    """Return a node's first link, or 0 if it has none."""
    return signed(node.first) if node.first < node.stop else -signed(node.behind)


@kernel
def next_link(graph: Graph, node: Record, link: int) -> int:
    """Return the link of a node that follows this one, or 0."""
    if link < 0:
        return -signed(graph.arcs[-link].next_in)
    return link + 1 if link + 1 < node.stop else -signed(node.behind)


@kernel
def far_end(graph: Graph, link: int) -> int:
    """Return the node that a link leads to."""
    return signed(graph.arcs[link].head if link > 0 else graph.arcs[-link].tail)


@kernel
def is_open(graph: Graph, link: int) -> bool:
    """Tell whether score can be sent by a link. Against an arc, it can only undo a flow."""
    return link > 0 or graph.arcs[-link].flow != 0


@kernel
def send(graph: Graph, link: int, amount: int) -> None:
    """Send as much of this amount by a link as can go."""
    arc = graph.arcs[abs(link)]
    change = amount if link > 0 else -min(amount, int(arc.flow))
    arc.flow += change
    graph.loads[arc.tail].balance -= change
    graph.loads[arc.head].balance += change


@kernel
def flood_back(graph: Graph, start: int, state: int) -> int:
    """Give this state to a node and all that wait behind it. Return how many, in `graph.stack`."""
    graph.nodes[start].state = state
    graph.stack[0] = start
    done = 0
    count = 1
    while done < count:
        arc = graph.nodes[graph.stack[done]].behind
        done += 1
        while arc:
            tail = graph.arcs[arc].tail
            if graph.nodes[tail].state == WAITING:
                graph.nodes[tail].state = state
                graph.stack[count] = tail
                count += 1
            arc = graph.arcs[arc].next_in
    return count


@kernel
def list_front_first(graph: Graph, start: int, listed: int) -> int:
    """Add to `graph.order` what waits ahead of a node, and then the node. Return the new count."""
    depth = _descend(graph, start, 0)
    while depth:
        node = graph.nodes[graph.stack[depth - 1]]
        if node.cursor == node.stop:
            depth -= 1
            graph.order[listed] = graph.stack[depth]
            listed += 1
        else:
            head = graph.arcs[node.cursor].head
            node.cursor += 1
            depth = _descend(graph, head, depth)
    return listed


@kernel
def _descend(graph: Graph, index: int, depth: int) -> int:
    """Stack a node if it waits and has not been seen. Return the stack's new depth."""
    node = graph.nodes[index]
    if node.state != WAITING or node.seen:
        return depth
    node.seen = 1
    node.cursor = node.first
    graph.stack[depth] = index
    return depth + 1
