"""Python for one step: from a location, up to the next cut or return. CPython does the rest.

A step is called with a frame `(location, *values)` and one value. It gives the list
`[location, values, rewards]` at a cut, or `[RETURNS, value, structures]` at a return, where
`structures` are those whose totals belong to the value.
"""

import ast
from collections import Counter
from typing import Literal, Protocol

from exactdelina.chains.model import Rewards, RewardStructure
from exactdelina.game.frontend import sums, syntax
from exactdelina.game.frontend.liveness import Liveness
from exactdelina.game.frontend.lowering import Node
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import constant, statements

RETURNS = -1
# How a step starts: with the value of its call, with its exception, or by making the call.
Start = Literal["value", "raise", "call"]
_FUEL = 1000  # turns of loops that have not drawn, after which a state is made to look for a cycle
_GUARDED = """
try: BODY
except _ed_BaseException as _ed_error:
    _ed_raised = _ed_caught(_ed_error)
    HANDLER
"""
_LOOP_CUT = {
    "loop": "if _ed_taken: EXIT",
    "endless loop": "if _ed_taken or (_ed_fuel := _ed_fuel - 1) < 0: EXIT",
}


class Layout(Protocol):
    scope: Scope
    liveness: Liveness

    def is_cut(self, node: Node) -> bool: ...
    def number(self, node: Node) -> int: ...
    def held(self, node: Node) -> list[str]: ...
    def factors(self, node: Node, name: str) -> Rewards | None: ...
    def counted(self, node: Node) -> tuple[RewardStructure, ...]: ...


def unpacking(layout: Layout, node: Node, keep_unbound: bool = False) -> list[ast.stmt]:
    held, at = layout.held(node), node.code
    body = statements("T = _ed_state", at, T=syntax.names(["_ed_at", *held], at, ast.Store()))
    return body + ([] if keep_unbound else unbinding(layout, node))


def unbinding(layout: Layout, node: Node) -> list[ast.stmt]:
    """Give code that deletes each variable which has no value in the state."""
    lines = (f"if {x} is _ed_UNBOUND: del {x}" for x in _maybe_unbound(layout, node))
    return syntax.parsed(lines, node.code)


def _maybe_unbound(layout: Layout, node: Node) -> list[str]:
    return sorted(layout.liveness.live[node] - layout.liveness.bound[node])


class Step:
    def __init__(self, layout: Layout, origin: Node, start: Start) -> None:
        self.layout, self.origin, self.start = layout, origin, start
        self._labels: dict[Node, int] = {}
        arrivals = Counter[Node]()
        waiting = origin.successors()
        while waiting:
            arrivals[node := waiting.pop()] += 1
            if arrivals[node] == 1 and not self._is_exit(node):
                waiting += node.successors()
        self._has_loop = any(node.kind == "endless loop" for node in arrivals)
        for node, count in arrivals.items():
            # A handler's code runs outside the `except`, of which Python allows few levels.
            if node.kind == "catch" or (count > 1 and not self._is_exit(node)):
                self._labels[node] = len(self._labels) + 1

    def body(self) -> list[ast.stmt]:
        blocks = self.blocks()
        if self._labels:
            blocks = statements("while True: BODY", self.origin.code, BODY=blocks)
        return unpacking(self.layout, self.origin) + self.prologue() + blocks

    def prologue(self) -> list[ast.stmt]:
        lines = [f"_ed_fuel = {_FUEL}"] * self._has_loop + ["_ed_at = 0"] * bool(self._labels)
        return syntax.parsed(lines, self.origin.code)

    def blocks(self) -> list[ast.stmt]:
        """Give the body of a loop, in which `continue` goes to the block that `_ed_at` names."""
        origin, at = self.origin, self.origin.code
        first: list[ast.stmt] = []
        if origin.kind == "call":
            text = {"value": "T = _ed_value", "raise": "raise _ed_value", "call": "T = X"}
            first = statements(text[self.start], at, T=at.target, X=at.whole)
        if self.start != "value":
            first = self.guarded(first, origin)
        if self.start != "raise":
            first += self._from(origin.next)
        if not self._labels:
            return first
        blocks = []
        for node, label in [(None, 0), *self._labels.items()]:
            code = first if node is None else self._from(node, is_label=True)
            blocks += statements(f"if _ed_at == {label}: BODY", at, BODY=code)
        return blocks

    def returning(self, node: Node) -> list[ast.stmt]:
        """Give the code for a return."""
        at, structures = node.code, constant(self.layout.counted(node), node.code)
        return self.guarded(statements(f"return [{RETURNS}, X, C]", at, X=at, C=structures), node)

    def leaving(self, node: Node, rewards: str) -> list[ast.stmt]:
        """Give the code for a cut, once its variables and the edge's rewards are ready."""
        values = "".join(f"{name}, " for name in self.layout.held(node))
        return syntax.parsed(
            [f"return [{self.layout.number(node)}, ({values}), {rewards}]"], node.code
        )

    def _is_exit(self, node: Node) -> bool:
        is_cut = node.kind == "call" and self.layout.is_cut(node)
        return is_cut or (node.kind == "return" and not node.handler)

    def _from(self, node: Node | None, is_label: bool = False) -> list[ast.stmt]:
        """Give the code from a node on, which never runs past its end."""
        body: list[ast.stmt] = []
        while node:
            at = node.code
            if node in self._labels and not is_label:
                return body + statements(f"_ed_at = {self._labels[node]}; continue", at)
            is_label = False
            match node.kind:
                case "return":
                    return body + self.returning(node)
                case "call" if self.layout.is_cut(node):
                    return body + self._exit(node)
                case "call":
                    body += self.guarded(statements("T = X", at, T=at.target, X=at.whole), node)
                case "branch":
                    test = at
                    if node.handler:
                        text = "_ed_test = True if X else False"
                        body += self.guarded(statements(text, at, X=at), node)
                        test = syntax.expression("_ed_test", at)
                    body += statements("if X: YES", at, X=test, YES=self._from(node.next))
                    node = node.other
                    continue
                case "loop" | "endless loop" if self.layout.is_cut(node):
                    body += statements(_LOOP_CUT[node.kind], at, EXIT=self._exit(node))
                case "do" | "catch":
                    body += self.guarded([*self._checks(node), at], node)
            node = node.next
        return body

    def _checks(self, node: Node) -> list[ast.stmt]:
        """Give the guards on a node's rewards.

        A counter may be added to a variable only if that is no array.
        """
        reach = self.layout.scope.survey.reach
        if isinstance(node.code, ast.AugAssign) and (reach.has_library or "numpy" in reach.homes):
            name, found = sums.assignment(node, self.layout.scope.variables) or ("", None)
            if found and any(
                self.layout.factors(node, x) is not None for x in found.factors if x != name
            ):
                return statements("_ed_unshared(X)", node.code, X=name)
        return []

    def guarded(self, code: list[ast.stmt], node: Node) -> list[ast.stmt]:
        if not node.handler:
            return code
        return statements(_GUARDED, node.code, BODY=code, HANDLER=self._from(node.handler))

    def _exit(self, node: Node) -> list[ast.stmt]:
        layout, lines = self.layout, list[str]()
        for name in _maybe_unbound(layout, node):
            lines += f"try: {name}", f"except _ed_NameError: {name} = _ed_UNBOUND"
        totals: dict[RewardStructure, str] = {}
        for name in sorted(layout.liveness.live[node]):
            if (factors := layout.factors(node, name)) is not None:
                adding = ""
                for structure, factor in factors:
                    if structure not in totals:
                        totals[structure] = f"_ed_reward{len(totals)}"
                        lines.append(f"{totals[structure]} = 0")
                    adding += f"{totals[structure]} += {f'{factor} * ' * (factor != 1)}{{0}}; "
                whole = f"_ed_type({name}) in _ed_WHOLE_TYPES"
                lines.append(f"if _ed_type({name}) is _ed_int: {adding.format(name)}{name} = 0")
                lines.append(f"elif {whole}: {adding.format(f'_ed_int({name})')}{name} = 0")
        pairs = "".join(f"({structure!r}, {total}), " for structure, total in totals.items())
        rewards = f"({pairs}) if {' or '.join(totals.values())} else ()" if totals else "()"
        return syntax.parsed(lines, node.code) + self.leaving(node, rewards)
