"""The rule "alternate": each force moves its group if it outweighs what is left of that group.

Moving a group only lightens others, so the order of trying makes no difference. A success is paid
for by its move. A failure leaves lower bounds behind, so that like forces fail at once, and is
tried again only when part of what it weighed has moved.
"""

import numpy as np

from ...engine._kernels.jit import entry, kernel
from .graph import Graph, list_front_first
from .work import MOVING, WAITING


@entry
def apply_each_force(graph: Graph, end: int) -> None:
    """`graph.order` is a ring of nodes to try. A node is `seen` while a failure relies on it."""
    queued = 0
    for index in range(1, end):
        queued = list_front_first(graph, index, queued)
    for index in range(1, end):
        graph.nodes[index].seen, graph.loads[index].queued = 0, 1
    tried = 0
    while tried < queued:
        index = graph.order[tried % end]
        tried += 1
        node, load = graph.nodes[index], graph.loads[index]
        load.queued = 0
        if node.state == WAITING and load.power > load.floor:
            size, resistance = _weigh(graph, index, tried)
            for k in range(size):
                graph.nodes[graph.found[k]].state = MOVING
            if resistance:
                queued = _wake_behind(graph, size, queued, end)


@kernel
def _weigh(graph: Graph, start: int, attempt: int) -> tuple[int, int]:
    """List the group in `graph.found`. Returns its size and resistance, or zeros if too heavy."""
    power = graph.loads[start].power
    size = depth = total = 0
    index = int(start)
    while index:
        node, load = graph.nodes[index], graph.loads[index]
        node.seen, node.cursor, load.entered = attempt, node.first, total
        graph.found[size], graph.stack[depth] = index, index
        size, depth, total = size + 1, depth + 1, total - int(load.balance)
        if max(total, load.floor) >= power:
            for k in range(depth):
                behind = graph.loads[graph.stack[k]]
                behind.floor = max(behind.floor, load.floor, total - behind.entered)
            return 0, 0
        index, depth = _next_unweighed(graph, depth, attempt)
    return size, total


@kernel
def _next_unweighed(graph: Graph, depth: int, attempt: int) -> tuple[int, int]:
    while depth:
        node = graph.nodes[graph.stack[depth - 1]]
        while node.cursor < node.stop:
            head = int(np.int64(graph.edges[node.cursor].head))
            node.cursor += 1
            if graph.nodes[head].state == WAITING and graph.nodes[head].seen != attempt:
                return head, depth
        depth -= 1
    return 0, 0


@kernel
def _wake_behind(graph: Graph, size: int, queued: int, end: int) -> int:
    """Forget the bounds that relied on the nodes in `graph.found`, and queue those forces again."""
    while size:
        size -= 1
        edge = graph.nodes[graph.found[size]].behind
        while edge:
            index = graph.edges[edge].tail
            node, load = graph.nodes[index], graph.loads[index]
            if node.state == WAITING and node.seen:
                node.seen, load.floor = 0, 0
                graph.found[size] = index
                size += 1
                if load.power and not load.queued:
                    graph.order[queued % end], load.queued = index, 1
                    queued += 1
            edge = graph.edges[edge].next_in
    return queued
