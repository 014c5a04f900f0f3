"""`Mdp`, and what its graph alone settles: who can reach what, and where play can go on."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from exactdelina.chains import graph

Edges = Mapping[int, Sequence[int]]  # for some decisions, the places of some of their edges


class Mdp(NamedTuple):
    """An MDP is a `Chain` in which the player picks the edge at each node of `options`.

    `rewards` has what each edge pays, for the nodes where any does.
    """

    targets: Sequence[Sequence[int]]
    weights: Sequence[Sequence[int]]
    rewards: Mapping[int, Sequence[int]]
    options: Edges

    def following(self, node: int) -> Sequence[int]:
        row = self.targets[node]
        return [row[edge] for edge in self.options[node]] if node in self.options else row

    def sources(self, nodes: Iterable[int]) -> dict[int, list[int]]:
        """Give for each target of these nodes those of them that lead to it."""
        found: dict[int, list[int]] = {}
        for node in nodes:
            for target in self.following(node):
                found.setdefault(target, []).append(node)
        return found

    def ending_at(self, nodes: Collection[int]) -> "Mdp":
        targets = [() if node in nodes else row for node, row in enumerate(self.targets)]
        options = {node: edges for node, edges in self.options.items() if node not in nodes}
        return self._replace(targets=targets, options=options)

    def inside(self, nodes: Collection[int]) -> "Mdp":
        """Give the MDP without the options that lead out of these nodes."""
        options = {
            node: [edge for edge in self.options[node] if self.targets[node][edge] in nodes]
            for node in nodes
            if node in self.options
        }
        return self._replace(options=options)


def can_reach(mdp: Mdp, goals: Iterable[int]) -> set[int]:
    return graph.reached(goals, mdp.sources(range(len(mdp.targets))))


def closed_part(mdp: Mdp, nodes: Collection[int]) -> set[int]:
    """Give the largest part of these nodes that the player can be sure never to leave."""
    kept, sources = set(nodes), mdp.sources(nodes)
    lives = {node: len(mdp.options[node]) if node in mdp.options else 1 for node in nodes}
    lost = [node for node in sources if node not in kept]
    for node in lost:
        for source in sources.get(node, ()):
            lives[source] -= 1
            if not lives[source]:
                kept.remove(source)
                lost.append(source)
    return kept


def almost_surely_reach(mdp: Mdp, goals: Collection[int]) -> set[int]:
    """Give the nodes from which some strategy gets to one of these sinks with chance 1.

    That is the largest set which the player need not leave, and in which a goal stays in reach.
    """
    region = set(range(len(mdp.targets)))
    while len(hopeful := graph.reached(goals, mdp.sources(region))) < len(region):
        region = closed_part(mdp, hopeful)
    return region


def end_components(mdp: Mdp, nodes: Collection[int]) -> list[set[int]]:
    """Give the maximal end components, apart from sinks.

    In each, the player can stay forever and visit every node.
    """
    found, waiting = [], [nodes]
    while waiting:
        kept = closed_part(mdp, waiting.pop())
        rows = {node: [x for x in mdp.following(node) if x in kept] for node in kept}
        if len(parts := graph.lowest_first(rows)) == 1:
            found.append(kept)
        else:
            waiting += (part for part in parts if len(part) > 1 or part[0] in rows[part[0]])
    return found


def ways_out(mdp: Mdp, nodes: Collection[int]) -> dict[int, int]:
    """Give an edge for each decision among the nodes, so that play surely leaves them.

    Each node must have some way out. A node joins once its edge leads to one that has joined, so
    that every node keeps a chance of leaving. The first option is taken wherever that allows it.
    """
    sources, left = mdp.sources(nodes), set(nodes)
    joined = [node for node in sources if node not in left]
    policy, others = dict[int, int](), deque[tuple[int, int]]()
    while joined or others:
        if not joined:
            node, target = others.popleft()
            if node in left:
                policy[node] = mdp.options[node][mdp.following(node).index(target)]
                left.remove(node)
                joined.append(node)
            continue
        for node in sources.get(target := joined.pop(), ()):
            if node not in left:
                continue
            if node in mdp.options:
                if mdp.targets[node][first := mdp.options[node][0]] != target:
                    others.append((node, target))
                    continue
                policy[node] = first
            left.remove(node)
            joined.append(node)
    assert not left
    return policy
