"""Send every surplus that can reach a deficit there, by Hochbaum's pseudoflow, highest first.

The nodes form a forest in which only roots have a balance. A tree with a surplus hangs itself under
a node that is one step nearer to a deficit, and sends its surplus up to the new root. It splits
where a link cannot take all of that. A tree that finds no such node is further away than its
distances said, so they go up.

Roots with a surplus wait in a queue for each distance. `graph.stack` has the last of each queue,
which is a ring, and `graph.found` counts the nodes at each distance.
"""

from ...engine._kernels.jit import kernel, signed
from .graph import Graph, far_end, first_link, is_open, next_link, send


@kernel
def cancel_deficits(graph: Graph, reached: int, end: int) -> None:
    """Finish the flow. `graph.order` lists what leads to deficits, with the distances set."""
    highest = _plant(graph, reached, end)
    while highest >= 0:
        root = _dequeue(graph, highest)
        if not root:
            highest -= 1
        elif highest and not graph.found[highest - 1]:  # no way leads across this gap
            _retire(graph, root, end)
        else:
            highest = max(highest, _advance(graph, root, end))


@kernel
def _plant(graph: Graph, reached: int, end: int) -> int:
    """Make each node a tree of its own. Return the highest distance of a surplus, or -1."""
    highest = -1
    for distance in range(end):
        graph.stack[distance] = graph.found[distance] = 0
    for k in range(reached):
        index = graph.order[k]
        load = graph.loads[index]
        load.via = load.child = 0
        graph.nodes[index].cursor = first_link(graph.nodes[index])
        graph.found[load.distance] += 1
        if load.balance > 0:
            highest = max(highest, _enqueue(graph, index))
    return highest


@kernel
def _enqueue(graph: Graph, root: int) -> int:
    """Have a root wait its turn, and return its distance."""
    load = graph.loads[root]
    last = graph.stack[load.distance]
    load.next = graph.loads[last].next if last else root
    graph.loads[last].next = root  # in an empty queue, this is the blank node's
    graph.stack[load.distance] = root
    return signed(load.distance)


@kernel
def _dequeue(graph: Graph, distance: int) -> int:
    last = signed(graph.stack[distance])
    first = signed(graph.loads[last].next) if last else 0
    if first == last:
        graph.stack[distance] = 0
    else:
        graph.loads[last].next = graph.loads[first].next
    return first


@kernel
def _parent(graph: Graph, index: int) -> int:
    via = graph.loads[index].via
    return far_end(graph, via) if via else 0


@kernel
def _hang(graph: Graph, index: int, via: int) -> None:
    load, parent = graph.loads[index], graph.loads[far_end(graph, via)]
    load.via = via
    load.next = parent.child
    load.previous = 0
    graph.loads[load.next].previous = index  # at the end of a list, this is the blank node's
    parent.child = index


@kernel
def _cut(graph: Graph, index: int) -> None:
    load = graph.loads[index]
    graph.loads[load.next].previous = load.previous
    if load.previous:
        graph.loads[load.previous].next = load.next
    else:
        graph.loads[_parent(graph, index)].child = load.next
    load.via = 0


@kernel
def _advance(graph: Graph, root: int, end: int) -> int:
    """Move a root's surplus on, or else raise its distance. Return the highest that is queued."""
    index, link = _find_way_down(graph, root, end)
    if link:
        _hang_tree(graph, index, link)
        return _send_up(graph, root)
    return _enqueue(graph, root) if graph.loads[root].distance < end else 0


@kernel
def _find_way_down(graph: Graph, root: int, end: int) -> tuple[int, int]:
    """Return a node of the tree at its root's distance, and its link to a nearer node, or zeros.

    The search is depth first. It raises the distance of each node below which it finds nothing.
    """
    distance = signed(graph.loads[root].distance)
    index = root
    graph.loads[root].scan = graph.loads[root].child
    while index:
        link = _link_down(graph, index, distance)
        if link:
            return index, link
        child = _next_child(graph, index)
        while child and graph.loads[child].distance != distance:
            child = _next_child(graph, index)
        if not child:
            _set_distance(graph, index, distance + 1, end)
        index = child if child else _parent(graph, index)
    return 0, 0


@kernel
def _next_child(graph: Graph, index: int) -> int:
    """Return the next child for a depth-first search, ready to be searched itself, or 0."""
    child = signed(graph.loads[index].scan)
    if child:
        graph.loads[index].scan = graph.loads[child].next
        graph.loads[child].scan = graph.loads[child].child
    return child


@kernel
def _link_down(graph: Graph, index: int, distance: int) -> int:
    """Return an open link to a nearer node, or 0. Those before it stay useless at this distance."""
    node = graph.nodes[index]
    link = signed(node.cursor)
    while link:
        if graph.loads[far_end(graph, link)].distance == distance - 1 and is_open(graph, link):
            break
        link = next_link(graph, node, link)
    node.cursor = link
    return link


@kernel
def _set_distance(graph: Graph, index: int, distance: int, end: int) -> None:
    load = graph.loads[index]
    if load.distance < end:
        graph.found[load.distance] -= 1
    if distance < end:
        graph.found[distance] += 1
    load.distance = distance
    graph.nodes[index].cursor = first_link(graph.nodes[index])


@kernel
def _retire(graph: Graph, root: int, end: int) -> None:
    """Note that no node of this tree can reach a deficit."""
    index = root
    graph.loads[root].scan = graph.loads[root].child
    while index:
        child = _next_child(graph, index)
        if not child:
            _set_distance(graph, index, end, end)
        index = child if child else _parent(graph, index)


@kernel
def _hang_tree(graph: Graph, index: int, link: int) -> None:
    """Hang a tree by a link of one of its nodes, which turns round the path to its old root."""
    while index:
        parent, to_parent = _parent(graph, index), signed(graph.loads[index].via)
        if parent:
            _cut(graph, index)
        _hang(graph, index, link)
        index, link = parent, -to_parent


@kernel
def _send_up(graph: Graph, index: int) -> int:
    """Send a node's surplus toward its root. Return the highest distance that this queues."""
    highest = 0
    while graph.loads[index].balance > 0:
        load, parent = graph.loads[index], _parent(graph, index)
        if not parent:
            return max(highest, _enqueue(graph, index))
        is_queued = graph.loads[parent].balance > 0
        send(graph, load.via, load.balance)
        if load.balance:
            _cut(graph, index)
            highest = max(highest, _enqueue(graph, index))
        if is_queued:
            break
        index = parent
    return highest
