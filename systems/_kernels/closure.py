"""The rule "sum": the smallest closed set of greatest score, by a minimum cut.

Surplus score flows along the arcs to cancel deficits. When no more can, what is still reachable
from a surplus is the answer. A few sweeps, each linear, settle chains and piles that one body
lifts. Push-relabel, first in first out, settles the rest.
"""

from ...engine._kernels.jit import entry, kernel, outlined
from .graph import Graph
from .work import MOVING, WAITING

SWEEPS = 4
SURPLUS, DEFICIT = 1, -1  # the signs of the balances from which a search can start


@entry(seconds=lambda graph, end: 100e-6 * end)
def choose_best_set(graph: Graph, end: int) -> None:
    """Mark as MOVING the smallest union of groups that has the greatest score."""
    attempt = 0
    while True:
        attempt += 1
        sweeping = attempt <= SWEEPS
        sign = SURPLUS if sweeping and attempt % 2 else DEFICIT
        reached = _search(graph, end, sign, attempt)
        flowed = _draw_in(graph, reached, sign) if sweeping else _push_down(graph, reached, end)
        if not flowed:
            break
    if sign == DEFICIT:
        reached = _search(graph, end, SURPLUS, attempt + 1)
    for k in range(reached):
        graph.nodes[graph.order[k]].state = MOVING


@outlined
def _search(graph: Graph, end: int, sign: int, attempt: int) -> int:
    """List in `graph.order`, breadth first, what surpluses lead to or what leads to deficits."""
    count = done = 0
    for index in range(1, end):
        graph.loads[index].distance = end
        if graph.loads[index].balance * sign > 0:
            count = _reach(graph, index, 0, 0, attempt, count)
    while done < count:
        node = graph.nodes[graph.order[done]]
        distance = graph.loads[graph.order[done]].distance + 1
        done += 1
        for arc in range(node.first, node.stop):
            if sign == SURPLUS or graph.arcs[arc].flow:
                count = _reach(graph, graph.arcs[arc].head, arc * sign, distance, attempt, count)
        back = node.behind
        while back:
            if sign == DEFICIT or graph.arcs[back].flow:
                count = _reach(graph, graph.arcs[back].tail, -sign * back, distance, attempt, count)
            back = graph.arcs[back].next_in
    return count


@kernel
def _reach(graph: Graph, index: int, via: int, distance: int, attempt: int, count: int) -> int:
    node, load = graph.nodes[index], graph.loads[index]
    if node.seen == attempt or node.state != WAITING:
        return count
    node.seen = attempt
    load.via = via
    load.distance = distance
    graph.order[count] = index
    return count + 1


@kernel
def _send(graph: Graph, via: int, amount: int) -> int:
    """Send as much of this amount as can go, and return that. Only undoing a flow is limited."""
    arc = graph.arcs[abs(via)]
    sent = amount if via > 0 else min(amount, int(arc.flow))
    arc.flow += sent if via > 0 else -sent
    return sent


@kernel
def _draw_in(graph: Graph, reached: int, sign: int) -> bool:
    """Pass opposite balances up the search tree, toward its roots. False if there are none."""
    met = False
    for k in range(reached - 1, -1, -1):
        index = graph.order[k]
        load = graph.loads[index]
        if load.via and load.balance * sign < 0:
            arc = graph.arcs[abs(load.via)]
            parent = arc.head if arc.tail == index else arc.tail
            change = sign * _send(graph, load.via, -load.balance * sign)
            load.balance += change
            graph.loads[parent].balance -= change
            met = True
    return met


@kernel
def _push_down(graph: Graph, reached: int, end: int) -> bool:
    """Send surpluses down the distances for as long as a few searches take. False if none can go.

    `graph.stack` is a ring of the nodes that have a surplus.
    """
    queued = done = 0
    for k in range(reached - 1, -1, -1):
        if graph.loads[graph.order[k]].balance > 0:
            graph.stack[queued] = graph.order[k]
            queued += 1
    while done < min(queued, 4 * end):
        index = graph.stack[done % end]
        done += 1
        load = graph.loads[index]
        while load.balance > 0 and load.distance < end:
            via, other = _lowest_neighbour(graph, index, end)
            load.distance = graph.loads[other].distance + 1 if via else end
            if via:
                target = graph.loads[other]
                sent = _send(graph, via, load.balance)
                if -sent < target.balance <= 0:  # it is about to have a surplus of its own
                    graph.stack[queued % end] = other
                    queued += 1
                load.balance -= sent
                target.balance += sent
    return done > 0


@kernel
def _lowest_neighbour(graph: Graph, index: int, end: int) -> tuple[int, int]:
    """Return the arc to, and the node of, the open neighbour that is nearest to a deficit."""
    node = graph.nodes[index]
    lowest = end
    via = other = 0
    for arc in range(node.first, node.stop):
        head = graph.arcs[arc].head
        if graph.loads[head].distance < lowest:
            lowest = graph.loads[head].distance
            via, other = arc, head
    back = node.behind
    while back:
        tail = graph.arcs[back].tail
        if graph.arcs[back].flow and graph.loads[tail].distance < lowest:
            lowest = graph.loads[tail].distance
            via, other = -back, tail
        back = graph.arcs[back].next_in
    return via, other
