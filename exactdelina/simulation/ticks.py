"""Counting the turns of a real trial, by giving its functions other code for a while."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import CodeType, FunctionType
from typing import Any

from exactdelina.game.frontend import source, syntax
from exactdelina.game.queries.cutting import Cutoff

_MARK = "_ed_clock"  # a constant, whose place the clock takes


class Endless(BaseException):
    """The trial has used up its ticks."""


class Clock:
    def __init__(self, ticks: int) -> None:
        self.ticks = self.left = ticks

    def tick(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise Endless

    def ticking(self, callee: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            self.tick()
            return callee(*args, **options)

        return call


@contextmanager
def counted(functions: Sequence[FunctionType], cutoff: Cutoff | None) -> Iterator[Clock]:
    clock = Clock(cutoff.ticks if cutoff else 0)
    with ExitStack() as stack:
        for function in functions:
            if cutoff and (code := _instrumented(function, cutoff, clock)):
                stack.callback(setattr, function, "__code__", function.__code__)
                function.__code__ = code
        yield clock


def _instrumented(function: FunctionType, cutoff: Cutoff, clock: Clock) -> CodeType | None:
    old, tree = function.__code__, source.definition(function)
    if tree is None:
        return None
    tree = syntax.copied(tree)
    for node in list(ast.walk(tree)):
        if not isinstance(node, ast.While | ast.For | ast.Call):
            continue
        if (old.co_filename, node.lineno, node.col_offset, node.end_col_offset) in cutoff.sites:
            if isinstance(node, ast.Call):
                node.func = syntax.expression(f"{_MARK!r}.ticking(F)", node, F=node.func)
            else:
                node.body[:0] = syntax.statements(f"{_MARK!r}.tick()", node)
    if isinstance(tree, ast.FunctionDef):  # under its own name, it would become a free variable
        tree.name, tree.decorator_list, tree.returns = "_ed_inner", [], None
    tree.args.defaults, tree.args.kw_defaults = [], [None] * len(tree.args.kwonlyargs)
    inner = [tree] if isinstance(tree, ast.FunctionDef) else tree
    outer = syntax.statements(f"def _ed_outer({', '.join(old.co_freevars)}): X", tree, X=inner)
    made = source.only_code(source.compiled(ast.Module(outer, []), old.co_filename, old.co_flags))
    new = [x for x in made.co_consts if isinstance(x, CodeType)][-1]
    # Outside its class, a private name would be spelled differently.
    is_same = new.co_freevars == old.co_freevars and set(old.co_names) <= set(new.co_names)
    return source.with_constant(new, _MARK, clock) if is_same else None
