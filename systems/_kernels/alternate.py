"""The rule "alternate": each force moves its group if it outweighs what is left of that group.

Moving a group only lightens others, so the order of trying makes no difference. A success is paid
for by its move. A failure leaves lower bounds behind, so that like forces fail at once, and is
tried again only when part of what it weighed has moved.
"""

from ...engine._kernels.jit import entry, kernel, signed
from .graph import MOVING, WAITING, Graph, list_front_first


@entry
def apply_each_force(graph: Graph, end: int) -> None:
    """Mark as MOVING each group that one force can move.

    `graph.order` is a ring of the nodes to try. A node is `seen` while a failure relies on it.
    """
    queued = 0
    for index in range(1, end):
        queued = list_front_first(graph, index, queued)
    for index in range(1, end):
        graph.nodes[index].seen = 0
        graph.loads[index].queued = 1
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
    """List the group in `graph.found`. Return its size and resistance, or zeros if too heavy."""
    power = graph.loads[start].power
    size = depth = resistance = 0
    index = int(start)
    while index:
        node, load = graph.nodes[index], graph.loads[index]
        node.seen = attempt
        node.cursor = node.first
        graph.found[size] = index
        size += 1
        graph.stack[depth] = index
        depth += 1
        load.entered = resistance
        resistance -= int(load.balance)  # under this rule, a score is a resistance negated
        if max(resistance, load.floor) >= power:
            for k in range(depth):
                behind = graph.loads[graph.stack[k]]
                behind.floor = max(behind.floor, load.floor, resistance - behind.entered)
            return 0, 0
        index, depth = _next_unweighed(graph, depth, attempt)
    return size, resistance


@kernel
def _next_unweighed(graph: Graph, depth: int, attempt: int) -> tuple[int, int]:
    while depth:
        node = graph.nodes[graph.stack[depth - 1]]
        while node.cursor < node.stop:
            head = signed(graph.arcs[node.cursor].head)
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
        arc = graph.nodes[graph.found[size]].behind
        while arc:
            index = graph.arcs[arc].tail
            node, load = graph.nodes[index], graph.loads[index]
            if node.state == WAITING and node.seen:
                node.seen = 0
                load.floor = 0
                graph.found[size] = index
                size += 1
                if load.power and not load.queued:
                    load.queued = 1
                    graph.order[queued % end] = index
                    queued += 1
            arc = graph.arcs[arc].next_in
    return queued
