"""The graph of who would move whom. Nodes and edges count from 1, and nothing here recurses."""

from typing import NamedTuple

from ...engine._kernels.jit import kernel
from ...engine._kernels.layout import Array, Record, record
from .work import WAITING

NODE = record(
    row="u4",
    state="i4",
    first="i4",  # its edges out are first to stop
    stop="i4",
    behind="i4",  # the first of its edges in
    cursor="i4",
    seen="i8",
)
LOAD = record(
    balance="i8",  # its score, plus the flow in and less the flow out
    power="i8",
    floor="i8",  # a lower bound: on its group's resistance, or on its distance from a deficit
    entered="i8",
    blame="i8",
    queued="i4",
    via="i4",  # the edge that a search came by; negative if against its flow
)
"""Beside each node, for the passes that weigh groups."""
EDGE = record(flow="i8", tail="u4", head="u4", next_in="i4")


class Graph(NamedTuple):
    nodes: Array
    loads: Array
    edges: Array
    order: Array
    stack: Array
    found: Array


@kernel
def new_node(graph: Graph, index: int, row: int) -> Record:
    node = graph.nodes[index]
    node.row, node.state, node.first, node.stop, node.behind, node.seen = row, WAITING, 0, 0, 0, 0
    return node


@kernel
def add_edge(graph: Graph, tail: int, head: int) -> None:
    """Add it after the tail's other edges, unless it repeats one of them."""
    source, target = graph.nodes[tail], graph.nodes[head]
    if tail != head and not (target.behind and graph.edges[target.behind].tail == tail):
        edge = graph.edges[source.stop]
        edge.tail, edge.head, edge.flow, edge.next_in = tail, head, 0, target.behind
        target.behind = source.stop
        source.stop += 1


@kernel
def flood_back(graph: Graph, start: int, state: int) -> int:
    """Give this state to a node and all that wait behind it. Returns how many, in `graph.stack`."""
    graph.nodes[start].state, graph.stack[0] = state, start
    done, count = 0, 1
    while done < count:
        edge = graph.nodes[graph.stack[done]].behind
        done += 1
        while edge:
            tail = graph.edges[edge].tail
            if graph.nodes[tail].state == WAITING:
                graph.nodes[tail].state = state
                graph.stack[count] = tail
                count += 1
            edge = graph.edges[edge].next_in
    return count


@kernel
def list_front_first(graph: Graph, start: int, listed: int) -> int:
    """Add to `graph.order` what waits ahead of this node, depth first, and then the node itself."""
    if graph.nodes[start].seen or graph.nodes[start].state != WAITING:
        return listed
    graph.nodes[start].seen, graph.nodes[start].cursor = 1, graph.nodes[start].first
    graph.stack[0], depth = start, 1
    while depth:
        node = graph.nodes[graph.stack[depth - 1]]
        if node.cursor == node.stop:
            depth -= 1
            graph.order[listed] = graph.stack[depth]
            listed += 1
            continue
        head = graph.edges[node.cursor].head
        node.cursor += 1
        if graph.nodes[head].state == WAITING and not graph.nodes[head].seen:
            graph.nodes[head].seen, graph.nodes[head].cursor = 1, graph.nodes[head].first
            graph.stack[depth] = head
            depth += 1
    return listed
