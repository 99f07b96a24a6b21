"""The rule "sum": the smallest closed set of greatest score, by a minimum cut.

Surplus score flows along the edges to cancel deficits. When no more can, what is still reachable
from a surplus is the answer. A few sweeps, each linear, settle chains and piles that one body
lifts. Push-relabel, first in first out, settles the rest.
"""

from ...engine._kernels.jit import entry, kernel, outlined
from .graph import Graph
from .work import MOVING, WAITING

SWEEPS = 4


@entry
def choose_best_set(graph: Graph, end: int) -> None:
    attempt = 0
    while True:
        attempt += 1
        sign = 1 if attempt <= SWEEPS and attempt & 1 else -1
        reached = _search(graph, end, sign, attempt)
        if not (
            _draw_in(graph, reached, sign) if attempt <= SWEEPS else _push(graph, reached, end)
        ):
            break
    for k in range(reached if sign > 0 else _search(graph, end, 1, attempt + 1)):
        graph.nodes[graph.order[k]].state = MOVING


@outlined
def _search(graph: Graph, end: int, sign: int, attempt: int) -> int:
    """Breadth first into `graph.order`: downstream of surpluses, or upstream of deficits."""
    count = done = 0
    for index in range(1, end):
        graph.loads[index].floor = end
        if graph.loads[index].balance * sign > 0:
            count = _reach(graph, index, 0, 0, attempt, count)
    while done < count:
        node, depth = graph.nodes[graph.order[done]], graph.loads[graph.order[done]].floor + 1
        done += 1
        for edge in range(node.first, node.stop):
            if sign > 0 or graph.edges[edge].flow:
                count = _reach(graph, graph.edges[edge].head, edge * sign, depth, attempt, count)
        back = node.behind
        while back:
            if sign < 0 or graph.edges[back].flow:
                via = -sign * back
                count = _reach(graph, graph.edges[back].tail, via, depth, attempt, count)
            back = graph.edges[back].next_in
    return count


@kernel
def _reach(graph: Graph, index: int, via: int, depth: int, attempt: int, count: int) -> int:
    node, load = graph.nodes[index], graph.loads[index]
    if node.seen == attempt or node.state != WAITING:
        return count
    node.seen, load.via, load.floor, graph.order[count] = attempt, via, depth, index
    return count + 1


@kernel
def _draw_in(graph: Graph, reached: int, sign: int) -> bool:
    """Pass opposite balances up the search tree, toward its roots. False if there are none."""
    met = False
    for k in range(reached - 1, -1, -1):
        load = graph.loads[graph.order[k]]
        amount = -load.balance * sign
        if load.via and amount > 0:
            edge = graph.edges[abs(load.via)]
            amount = amount if load.via > 0 else min(amount, edge.flow)
            edge.flow += amount if load.via > 0 else -amount
            load.balance += amount * sign
            graph.loads[edge.head if edge.tail == graph.order[k] else edge.tail].balance -= (
                amount * sign
            )
            met = True
    return met


@kernel
def _push(graph: Graph, reached: int, end: int) -> bool:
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
        while load.balance > 0 and load.floor < end:
            via, other = _lowest_neighbour(graph, index, end)
            load.floor = graph.loads[other].floor + 1 if via else end
            if via:
                edge, target = graph.edges[abs(via)], graph.loads[other]
                amount = load.balance if via > 0 else min(load.balance, edge.flow)
                edge.flow += amount if via > 0 else -amount
                if -amount < target.balance <= 0:
                    graph.stack[queued % end] = other
                    queued += 1
                load.balance, target.balance = load.balance - amount, target.balance + amount
    return done > 0


@kernel
def _lowest_neighbour(graph: Graph, index: int, end: int) -> tuple[int, int]:
    """Of those that can take flow, the nearest to a deficit, after the edge to it."""
    node, lowest, via, other = graph.nodes[index], end, 0, 0
    for edge in range(node.first, node.stop):
        head = graph.edges[edge].head
        if graph.loads[head].floor < lowest:
            lowest, via, other = graph.loads[head].floor, edge, head
    back = node.behind
    while back:
        tail = graph.edges[back].tail
        if graph.edges[back].flow and graph.loads[tail].floor < lowest:
            lowest, via, other = graph.loads[tail].floor, -back, tail
        back = graph.edges[back].next_in
    return via, other
