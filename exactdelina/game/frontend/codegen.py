"""Python for one step: from a place, up to the next cut or return. CPython does the rest.

A step is called with a state `(place, *values)` and one value, and gives one of:

- `((place, *values), gains)`, where every value is an `int`;
- `[place, values, gains]`, for any other values;
- `[RETURNS, value, channels]`.

`rewards` has a `(channel, amount)` for each channel that was added to, or is empty.
"""

import ast
from collections import Counter
from typing import Literal, Protocol

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.liveness import Liveness
from exactdelina.game.frontend.lowering import Node
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import constant, statements
from exactdelina.game.reductions import rewards
from exactdelina.game.reductions.rewards import Rewards, RewardStructure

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
_OR_UNBOUND = "try: X\nexcept _ed_NameError: X = _ed_UNBOUND"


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
    for name in [] if keep_unbound else _maybe_unbound(layout, node):
        body += statements("if X is _ed_UNBOUND: del X", at, X=name)
    return body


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
        for node, count in arrivals.items():
            # A handler's code runs outside the `except`, of which Python allows few levels.
            if node.kind == "catch" or (count > 1 and not self._is_exit(node)):
                self._labels[node] = len(self._labels) + 1

    def body(self) -> list[ast.stmt]:
        origin, at = self.origin, self.origin.code
        first: list[ast.stmt] = []
        if origin.kind == "call":
            text = {"value": "T = _ed_value", "raise": "raise _ed_value", "call": "T = X"}
            first = statements(text[self.start], at, T=at.target, X=at.whole)
        if self.start != "value":
            first = self._guarded(first, origin)
        if self.start != "raise":
            first += self._from(origin.next)
        head = unpacking(self.layout, origin) + statements(f"_ed_fuel = {_FUEL}", at)
        if not self._labels:
            return head + first
        blocks = []
        for node, label in [(None, 0), *self._labels.items()]:
            code = first if node is None else self._from(node, is_label=True)
            blocks += statements(f"if _ed_at == {label}: BODY", at, BODY=code)
        return head + statements("_ed_at = 0\nwhile True: BODY", at, BODY=blocks)

    def _is_exit(self, node: Node) -> bool:
        is_cut = node.kind == "call" and self.layout.is_cut(node)
        return is_cut or (node.kind == "return" and not node.handler)

    def _from(self, node: Node | None, is_label: bool = False) -> list[ast.stmt]:
        """Code that never runs past its end."""
        body: list[ast.stmt] = []
        while node:
            at = node.code
            if node in self._labels and not is_label:
                return body + statements(f"_ed_at = {self._labels[node]}; continue", at)
            is_label = False
            match node.kind:
                case "return":
                    structures = constant(self.layout.counted(node), at)
                    end = statements(f"return [{RETURNS}, X, C]", at, X=at, C=structures)
                    return body + self._guarded(end, node)
                case "call" if self.layout.is_cut(node):
                    return body + self._exit(node)
                case "call":
                    body += self._guarded(statements("T = X", at, T=at.target, X=at.whole), node)
                case "branch":
                    test = at
                    if node.handler:
                        text = "_ed_test = True if X else False"
                        body += self._guarded(statements(text, at, X=at), node)
                        test = syntax.expression("_ed_test", at)
                    body += statements("if X: YES", at, X=test, YES=self._from(node.next))
                    node = node.other
                    continue
                case "loop" | "endless loop" if self.layout.is_cut(node):
                    body += statements(_LOOP_CUT[node.kind], at, EXIT=self._exit(node))
                case "do" | "catch":
                    body += self._guarded([*self._checks(node), at], node)
            node = node.next
        return body

    def _checks(self, node: Node) -> list[ast.stmt]:
        """A counter may be added to a variable only if that is no array."""
        reach = self.layout.scope.survey.reach
        if isinstance(node.code, ast.AugAssign) and (reach.has_library or "numpy" in reach.homes):
            name, found = rewards.assignment(node, self.layout.scope.variables) or ("", None)
            if found and any(
                self.layout.factors(node, x) is not None for x in found.factors if x != name
            ):
                return statements("_ed_unshared(X)", node.code, X=name)
        return []

    def _guarded(self, code: list[ast.stmt], node: Node) -> list[ast.stmt]:
        if not node.handler:
            return code
        return statements(_GUARDED, node.code, BODY=code, HANDLER=self._from(node.handler))

    def _exit(self, node: Node) -> list[ast.stmt]:
        layout, at = self.layout, node.code
        held, number = layout.held(node), layout.number(node)
        body: list[ast.stmt] = []
        for name in _maybe_unbound(layout, node):
            body += statements(_OR_UNBOUND, at, X=name)
        totals: dict[RewardStructure, str] = {}
        for name in sorted(layout.liveness.live[node]):
            if (factors := layout.factors(node, name)) is not None:
                adding = ""
                for structure, factor in factors:
                    if structure not in totals:
                        totals[structure] = f"_ed_gain{len(totals)}"
                        body += statements(f"{totals[structure]} = 0", at)
                    adding += f"{totals[structure]} += {factor} * _ed_int(X); "
                text = f"if _ed_type(X) in _ed_WHOLE_TYPES: {adding}X = 0"
                body += statements(text, at, X=name)
        pairs = "".join(f"({structure!r}, {total}), " for structure, total in totals.items())
        rewards = f"({pairs}) if {' or '.join(totals.values())} else ()" if totals else "()"
        values = "".join(f"{name}, " for name in held)
        plain = " and ".join(f"_ed_type({name}) is _ed_int" for name in held) or "True"
        text = f"if {plain}: return ({number}, {values}), {rewards}\n"
        return body + statements(f"{text}return [{number}, ({values}), {rewards}]", at)
