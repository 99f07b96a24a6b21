"""The rule "sum": the smallest closed set of greatest score, by a minimum cut.

Surplus score flows along the arcs to cancel deficits. When no more can, what is still reachable
from a surplus is the answer. One greedy sweep, layer by layer, does most of that in linear time.
Pseudoflow does the rest.
"""

from ...engine._kernels.jit import entry, kernel, outlined
from .graph import MOVING, WAITING, Graph, far_end, first_link, is_open, next_link, send
from .pseudoflow import cancel_deficits

SURPLUS, DEFICIT = 1, -1  # the signs of the balances from which a search can start


@entry
def choose_best_set(graph: Graph, end: int) -> None:
    """Mark as MOVING the smallest union of groups that has the greatest score."""
    surpluses, deficits = _count_signs(graph, end)
    if surpluses and deficits:
        sign = SURPLUS if surpluses <= deficits else DEFICIT  # the many are drawn to the few
        _sweep(graph, _search(graph, end, sign), sign)
        cancel_deficits(graph, _search(graph, end, DEFICIT), end)
    for k in range(_search(graph, end, SURPLUS)):
        graph.nodes[graph.order[k]].state = MOVING


@kernel
def _count_signs(graph: Graph, end: int) -> tuple[int, int]:
    surpluses = deficits = 0
    for index in range(1, end):
        if graph.nodes[index].state == WAITING:
            surpluses += int(graph.loads[index].balance > 0)
            deficits += int(graph.loads[index].balance < 0)
    return surpluses, deficits


@outlined
def _search(graph: Graph, end: int, sign: int) -> int:
    """List in `graph.order`, breadth first, what surpluses lead to or what leads to deficits.

    Return how many nodes that is. Each gets its distance, and all the others get `end`.
    """
    count = done = 0
    for index in range(1, end):
        graph.loads[index].distance = end
        if graph.loads[index].balance * sign > 0:
            count = _reach(graph, index, 0, count)
    while done < count:
        node = graph.nodes[graph.order[done]]
        distance = graph.loads[graph.order[done]].distance + 1
        done += 1
        link = first_link(node)
        while link:
            other = far_end(graph, link)
            if graph.loads[other].distance == end and is_open(graph, sign * link):
                count = _reach(graph, other, distance, count)
            link = next_link(graph, node, link)
    return count


@kernel
def _reach(graph: Graph, index: int, distance: int, count: int) -> int:
    if graph.nodes[index].state != WAITING:
        return count
    graph.loads[index].distance = distance
    graph.order[count] = index
    return count + 1


@kernel
def _sweep(graph: Graph, reached: int, sign: int) -> None:
    """Pass the opposite balances toward the starts of a search, from the furthest layer in."""
    for k in range(reached - 1, -1, -1):
        index = graph.order[k]
        burden = -graph.loads[index].balance * sign
        if burden > 0 and graph.loads[index].distance:
            send(graph, -sign * _link_to_least_burdened(graph, index, sign), burden)


@kernel
def _link_to_least_burdened(graph: Graph, index: int, sign: int) -> int:
    """Choose among the neighbours in the next layer in. That spreads a pile's weight evenly."""
    node = graph.nodes[index]
    nearer = graph.loads[index].distance - 1
    best = most = 0
    link = first_link(node)
    while link:
        other = graph.loads[far_end(graph, link)]
        is_better = best == 0 or other.balance * sign > most
        if is_better and other.distance == nearer and is_open(graph, -sign * link):
            best = link
            most = other.balance * sign
        link = next_link(graph, node, link)
    return best
