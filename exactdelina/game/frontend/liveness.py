"""Which variables are bound, and which may still be read, on entering each node."""

import ast
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.lowering import Node

_Fact = TypeVar("_Fact")
Names = frozenset[str]


class Effect(NamedTuple):
    """It says what a node does to variables.

    `binds` is bound once the node has run. `changes` also has what it may bind or delete.
    """

    reads: list[ast.Name]
    binds: Names
    changes: Names


def effect(node: Node) -> Effect:
    if node.kind in ("start", "loop", "endless loop"):
        return Effect([], Names(), Names())
    code = node.code
    if node.kind == "call":
        target = Names([code.target])
        return Effect([*syntax.reads(code.whole), *code.watched], target, target)
    changes, binds = Names(syntax.writes(code)), Names()
    if isinstance(code, ast.Assign | ast.AugAssign):
        targets = code.targets if isinstance(code, ast.Assign) else [code.target]
        binds = Names(name for target in targets for name in _bound_by(target))
    elif isinstance(code, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
        binds = changes
    return Effect(syntax.reads(code), binds, changes)


def _bound_by(target: ast.expr) -> list[str]:
    match target:
        case ast.Name(name):
            return [name]
        case ast.Tuple(parts) | ast.List(parts):
            return [name for part in parts for name in _bound_by(part)]
        case ast.Starred(inner):
            return _bound_by(inner)
    return []


def backward(
    nodes: Sequence[Node], facts: dict[Node, _Fact], before: Callable[[Node], _Fact]
) -> None:
    """Update `facts` until each is what `before` makes of those of the node's successors."""
    sources: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for later in node.successors():
            sources[later].append(node)
    waiting = dict.fromkeys(nodes)
    while waiting:
        node = waiting.popitem()[0]
        if (fact := before(node)) != facts[node]:
            facts[node] = fact
            waiting.update(dict.fromkeys(sources[node]))


class Liveness:
    def __init__(self, nodes: Sequence[Node], variables: Collection[str], bound: Names) -> None:
        """`bound` is what is surely bound at the start."""
        self.effects = {node: effect(node) for node in nodes}
        self.bound = self._surely_bound(nodes[0], bound)
        self.reads: dict[Node, Names] = {}
        for node in nodes:
            found = self.effects[node]
            for name in found.reads:
                if getattr(name, "printed", False) and name.id in self.bound[node] - found.changes:
                    name.id = "_ed_nothing"
            self.reads[node] = Names(x.id for x in found.reads if x.id in variables)
        self.live = dict.fromkeys(nodes, Names())
        backward(nodes, self.live, self._live_before)

    def _live_before(self, node: Node) -> Names:
        return self.reads[node] | self.live_after(node)

    def live_after(self, node: Node) -> Names:
        """Give the variables whose values from before the node may be read after it."""
        onward = Names().union(*(self.live[x] for x in (node.next, node.other) if x))
        handled = self.live[node.handler] if node.handler else Names()
        return (onward - self.effects[node].binds) | handled

    def _surely_bound(self, start: Node, bound: Names) -> dict[Node, Names]:
        facts, waiting = {start: bound}, [start]
        while waiting:
            node = waiting.pop()
            _, binds, changes = self.effects[node]
            deletes = node.kind == "do" and not isinstance(node.code, ast.Assign | ast.AugAssign)
            kept = facts[node] - changes if deletes else facts[node]
            for later, known in (node.next, kept | binds), (node.other, kept), (node.handler, kept):
                if later and facts.get(later) != (new := facts.get(later, known) & known):
                    facts[later] = new
                    waiting.append(later)
        return facts
