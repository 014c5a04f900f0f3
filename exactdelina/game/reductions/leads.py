"""Two rising counts that only matter by their gap once both are high, as in win by two.

Taking the same amount from both changes no use of them, if each use is their difference, a
remainder by a divisor of that amount, or a comparison of something rising with a limit that it
would still be above. Those stay above for good, since the counts never fall.
"""

import ast
from fractions import Fraction
from itertools import combinations, pairwise
from math import ceil, lcm
from typing import NamedTuple

from exactdelina.game.analysis.values import BOOL
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.syntax import Changes, expression, statements
from exactdelina.game.reductions.counts import counts_in, looks_at
from exactdelina.game.reductions.editing import Editor


class _UnevenError(Exception):
    """A use would show that the counts have been lowered."""


class _Effect(NamedTuple):
    """An expression falls by `slope` for each 1 that is taken. If it `rises`, it never falls."""

    slope: Fraction
    rises: bool
    is_steady: bool = False


class _Uses:
    def __init__(self, names: tuple[str, str], editor: Editor) -> None:
        self._names, self._editor = names, editor
        self.period, self.has_gap = 1, False
        self.limits: list[tuple[ast.expr, Fraction, ast.expr]] = []

    def effect(self, node: ast.expr) -> _Effect:
        editor, reads = self._editor, [x.id for x in syntax.reads(node)]
        if not any(name in self._names for name in reads):
            is_given = isinstance(node, ast.Name) and node.id in editor.scope.parameters
            is_steady = is_given and len(editor.usage.uses[reads[0]]) == len(
                list(editor.usage.loads(reads[0]))
            )
            is_steady = (is_steady and editor.is_integer(node)) or syntax.whole_constant(
                node
            ) is not None
            return _Effect(Fraction(0), is_steady, is_steady)
        match node:
            case ast.Name():
                return _Effect(Fraction(1), True)
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                first, second = self._of_numbers([left, right])
                if isinstance(op, ast.Add):
                    return _Effect(first.slope + second.slope, first.rises and second.rises)
                self.has_gap |= first.slope == second.slope != 0
                return _Effect(first.slope - second.slope, first.rises and second.is_steady)
            case ast.BinOp(left, ast.Mod() | ast.FloorDiv() as op, ast.Constant(int(k))) if k > 0:
                slope, rises, _ = self._of_numbers([left])[0]
                self.period = lcm(self.period, (slope / k).denominator)
                return (
                    _Effect(Fraction(0), False)
                    if isinstance(op, ast.Mod)
                    else _Effect(slope / k, rises)
                )
            case ast.Call(callee, [_, _] as args, []) if editor.scope.standard_name(callee) in (
                "max",
                "min",
            ):
                first, second = self._of_numbers(args)
                if first.slope == second.slope:
                    return _Effect(first.slope, first.rises and second.rises)
            case ast.Compare(left, ops, others) if not any(
                isinstance(x, _NOT_BY_SIZE) for x in ops
            ):
                for pair in pairwise([left, *others]):
                    self._compared(*pair)
                return _Effect(Fraction(0), False)
        for part in ast.iter_child_nodes(node):
            inner = [part] if isinstance(part, ast.expr) else ast.iter_child_nodes(part)
            if any(isinstance(x, ast.expr) and self.effect(x).slope for x in inner):
                raise _UnevenError
        return _Effect(Fraction(0), False)

    def _of_numbers(self, nodes: list[ast.expr]) -> list[_Effect]:
        """Floats would round in another way, so what stands beside a count must be an integer."""
        found = list(map(self.effect, nodes))
        others = (
            node for node, x in zip(nodes, found, strict=True) if not (x.slope or x.is_steady)
        )
        if any(x.slope for x in found) and not all(map(self._editor.is_integer, others)):
            raise _UnevenError
        return found

    def _compared(self, left: ast.expr, right: ast.expr) -> None:
        first, second = self._of_numbers([left, right])
        if first.slope == second.slope:
            self.has_gap |= first.slope != 0
        elif first.slope > 0 and first.rises and second.is_steady:
            self.limits.append((left, first.slope, right))
        elif second.slope > 0 and second.rises and first.is_steady:
            self.limits.append((right, second.slope, left))
        else:
            raise _UnevenError


_NOT_BY_SIZE = ast.In | ast.NotIn | ast.Is | ast.IsNot


def lowered_together(editor: Editor) -> Changes:
    """Take the same amount from both counts at each turn of their loop, where that goes unseen."""
    counts = counts_in(editor)
    for names in combinations(counts, 2):
        steps = [step for name in names for step in counts[name][1]]
        sizes = [
            syntax.whole_constant(x.value) or int(editor.kinds(x.value) == BOOL) for x in steps
        ]
        loops = [x for x in editor.nodes(ast.While) if set(steps) <= set(ast.walk(x))]
        if not loops or min(sizes) < 1 or not all(isinstance(x.op, ast.Add) for x in steps):
            continue
        if not (uses := _uses(names, editor)):
            continue
        loop, amount = loops[-1], uses.period * max(sizes)
        tests = [
            expression(
                f"X > LIMIT + {ceil(slope * amount)}",
                loop.test,
                X=syntax.copied(x),
                LIMIT=syntax.copied(limit),
            )
            for x, slope, limit in uses.limits
        ]
        tests += (expression(f"{name} >= {amount}", loop.test) for name in names)
        test = syntax.placed(ast.BoolOp(ast.And(), tests), loop.test)
        text = f"if TEST:\n {names[0]} -= {amount}\n {names[1]} -= {amount}"
        return {loop.body[0]: [*statements(text, loop.test, TEST=test), loop.body[0]]}
    return {}


def _uses(names: tuple[str, str], editor: Editor) -> _Uses | None:
    uses, tops = _Uses(names, editor), dict[ast.expr, None]()
    for look in (x for name in names for x in looks_at(name, editor)):
        top: ast.AST = look
        while not isinstance(around := editor.usage.parent[top], ast.stmt):
            top = around
        if not isinstance(top, ast.expr):
            return None
        tops[top] = None
    try:
        return uses if not any(uses.effect(top).slope for top in tops) and uses.has_gap else None
    except _UnevenError:
        return None
