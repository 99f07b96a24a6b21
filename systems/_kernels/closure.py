"""The rule "sum": the smallest closed set of greatest score, by a minimum cut.

Surplus score flows along the edges to cancel deficits. When no more can, what is still reachable
from a surplus is the answer. Each round searches from all surpluses at once and draws the deficits
in along the search tree, or the other way about, so a chain or a lifted pile takes few rounds.
"""

from ...engine._kernels.jit import entry, kernel
from .graph import Graph
from .work import MOVING, WAITING


@entry
def choose_best_set(graph: Graph, end: int) -> None:
    """It ends: a round either cancels some score, or is a step of push-relabel with fixed sinks."""
    sign, attempt = 1, 0
    while True:
        attempt += 1
        reached = _search(graph, end, sign, attempt)
        met, cancelled = _draw_in(graph, reached, sign)
        if not met and sign > 0:
            break
        if cancelled or not met:
            sign = -sign
    for k in range(reached):
        graph.nodes[graph.order[k]].state = MOVING


@kernel
def _search(graph: Graph, end: int, sign: int, attempt: int) -> int:
    """Breadth first into `graph.order`: downstream of surpluses, or upstream of deficits."""
    count = done = 0
    for index in range(1, end):
        if graph.nodes[index].balance * sign > 0:
            count = _reach(graph, index, 0, attempt, count)
    while done < count:
        node = graph.nodes[graph.order[done]]
        done += 1
        for edge in range(int(node.first), int(node.stop)):
            if sign > 0 or graph.edges[edge].flow:
                count = _reach(graph, int(graph.edges[edge].head), edge * sign, attempt, count)
        edge = int(node.behind)
        while edge:
            if sign < 0 or graph.edges[edge].flow:
                count = _reach(graph, int(graph.edges[edge].tail), -edge * sign, attempt, count)
            edge = int(graph.edges[edge].next_in)
    return count


@kernel
def _reach(graph: Graph, index: int, via: int, attempt: int, count: int) -> int:
    node = graph.nodes[index]
    if node.seen == attempt or node.state != WAITING:
        return count
    node.seen, node.via, graph.order[count] = attempt, via, index
    return count + 1


@kernel
def _draw_in(graph: Graph, reached: int, sign: int) -> tuple[bool, bool]:
    """Pass opposite balances toward the roots. Returns whether any was met, and any arrived."""
    met = cancelled = False
    for k in range(reached - 1, -1, -1):
        node = graph.nodes[graph.order[k]]
        amount = -node.balance * sign
        if node.via and amount > 0:
            edge = graph.edges[abs(node.via)]
            parent = graph.nodes[edge.head if edge.tail == graph.order[k] else edge.tail]
            if node.via < 0:
                amount = min(amount, edge.flow)
            edge.flow += amount if node.via > 0 else -amount
            node.balance += amount * sign
            parent.balance -= amount * sign
            met, cancelled = True, cancelled or parent.via == 0
    return met, cancelled
