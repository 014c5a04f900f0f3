"""`Chain`, and its strongly connected components."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple, TypeVar

_Node = TypeVar("_Node")


class Chain(NamedTuple):
    """Node i goes to `targets[i]`, with chances in proportion to the positive `weights[i]`.

    A target may repeat. A node with no targets is a sink, and node 0 is the start.
    """

    targets: Sequence[Sequence[int]]
    weights: Sequence[Sequence[int]]


class Block(NamedTuple):
    """A block is an SCC with a way out, numbered from 0, as the equations y·A = b.

    A has `pivots` on its diagonal and −`rows[i][j]` off it. A pivot is a node's weight without
    its self-loop, which is its row's sum plus its `leaks` out of the component. So y[i] is the
    visits to node i for each unit of its weight, and an edge of weight w carries y[i]·w.
    """

    rows: list[dict[int, int]]
    leaks: list[int]
    pivots: list[int]


def block(chain: Chain, nodes: Sequence[int]) -> Block:
    places = {node: place for place, node in enumerate(nodes)}
    made = Block([], [], [])
    for node in nodes:
        row: dict[int, int] = {}
        leak = 0
        for target, weight in zip(chain.targets[node], chain.weights[node], strict=True):
            if (place := places.get(target)) is None:
                leak += int(weight)
            elif target != node:
                row[place] = row.get(place, 0) + int(weight)
        made.rows.append(row)
        made.leaks.append(leak)
        made.pivots.append(leak + sum(row.values()))
    return made


def components(targets: Sequence[Sequence[int]], start: int = 0) -> list[int | list[int]]:
    """Give the SCCs that `start` reaches, in topological order. A lone node is not put in a list.

    This is Tarjan's search, with a stack of its own. `low` holds a node's place among the nodes
    that wait for their component, lowered to the least place that it is seen to reach.
    """
    finished = len(targets) + 1
    low = [0] * len(targets)
    low[start] = 1
    found: list[int | list[int]] = []
    waiting, path = [start], []
    node, place, edges = start, 1, iter(targets[start])
    while True:
        for target in edges:
            reach = low[target]
            if reach == finished:
                continue
            if not reach:
                path.append((node, place, edges))
                waiting.append(target)
                node, edges = target, iter(targets[target])
                low[node] = place = len(waiting)
                break
            if reach < low[node]:
                low[node] = reach
        else:
            reach = low[node]
            if reach == place == len(waiting):
                found.append(waiting.pop())
                low[node] = reach = finished
            elif reach == place:
                found.append(members := waiting[place - 1 :])
                del waiting[place - 1 :]
                for member in members:
                    low[member] = reach = finished
            if not path:
                return found[::-1]
            node, place, edges = path.pop()
            if reach < low[node]:
                low[node] = reach


def loop_order(
    targets: Sequence[Sequence[int]], nodes: Sequence[int]
) -> tuple[list[int], set[int]]:
    """Order an SCC's nodes, and give hubs that meet every cycle.

    Each edge leads to a hub, or to an earlier node.
    """
    unseen, hubs, done = set(nodes[1:]), set[int](), list[int]()
    path = {nodes[0]: iter(targets[nodes[0]])}
    while path:
        for target in path[node := next(reversed(path))]:
            if target in unseen:
                unseen.remove(target)
                path[target] = iter(targets[target])
                break
            if target in path:
                hubs.add(target)
        else:
            del path[node]
            done.append(node)
    return done, hubs


def order_from_hub(targets: Sequence[Sequence[int]], nodes: Sequence[int]) -> list[int] | None:
    """Order a component so that each edge leads on, to its own node, or to the first node.

    None means that some other cycle misses the first node.
    """
    hub, done = nodes[0], list[int]()
    unseen, inner, path = set(nodes), set[int](), [(nodes[0], iter(targets[nodes[0]]))]
    unseen.remove(hub)
    while path:
        node, edges = path[-1]
        for target in edges:
            if target in unseen:
                unseen.remove(target)
                inner.add(target)
                path.append((target, iter(targets[target])))
                break
            if target in inner and target != node:
                return None
        else:
            path.pop()
            inner.discard(node)
            done.append(node)
    return done[::-1]


def sources_of(rows: Sequence[Iterable[int]]) -> list[set[int]]:
    """Give for each node the nodes whose rows lead to it."""
    before: list[set[int]] = [set() for _ in rows]
    for node, row in enumerate(rows):
        for target in row:
            before[target].add(node)
    return before


def levels(rows: Sequence[dict[int, int]]) -> list[list[int]]:
    """Give an SCC's breadth-first levels, with arrows ignored.

    An edge spans at most two of them.
    """
    near = [before.union(row) for before, row in zip(sources_of(rows), rows, strict=True)]

    def spreading_from(start: int) -> list[list[int]]:
        seen, made = {start}, [[start]]
        while beyond := set().union(*map(near.__getitem__, made[-1])) - seen:
            seen |= beyond
            made.append(sorted(beyond))
        return made

    # From a far end there are more levels, and so narrower ones.
    return spreading_from(spreading_from(0)[-1][0])


def lowest_first(targets: Mapping[int, Iterable[int]]) -> list[list[int]]:
    """Give all the SCCs of a graph, each after those that it leads to."""
    nodes = list(targets)
    places = {node: place for place, node in enumerate(nodes, 1)}
    rows = [range(1, len(nodes) + 1), *([places[x] for x in targets[node]] for node in nodes)]
    found = (x if isinstance(x, list) else [x] for x in reversed(components(rows)[1:]))
    return [[nodes[place - 1] for place in part] for part in found]


def reached(starts: Iterable[_Node], targets: Mapping[_Node, Iterable[_Node]]) -> set[_Node]:
    waiting = list(seen := set(starts))
    while waiting:
        new = set(targets.get(waiting.pop(), ())) - seen
        seen |= new
        waiting += new
    return seen


def totals_differ(
    targets: Sequence[Sequence[int]], amounts: Mapping[int, Sequence[int]], by: int
) -> bool:
    """Tell whether one pass finds two paths to one node whose totals are that far apart."""
    spans, waiting = {0: (0, 0)}, [0]
    for node in waiting:
        least, most = spans[node]
        for target, amount in zip(targets[node], amounts.get(node) or repeat(0), strict=False):
            if target not in spans:
                waiting.append(target)
            low, high = spans.get(target, (least + amount, most + amount))
            spans[target] = low, high = min(low, least + amount), max(high, most + amount)
            if high - low >= by:
                return True
    return False


def has_rising_cycle(edges: Sequence[tuple[int, int, Any]]) -> bool:
    """Tell whether the rises along some cycle add up to more than 0, by Bellman–Ford.

    An edge is (source, target, rise).
    """
    best = {node: 0 for source, target, _ in edges for node in (source, target)}
    for _ in range(len(best) + 1):
        is_settled = True
        for source, target, rise in edges:
            if best[source] + rise > best[target]:
                best[target], is_settled = best[source] + rise, False
        if is_settled:
            return False
    return True
