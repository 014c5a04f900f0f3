"""Counting the turns of a real trial, by giving its functions other code for a while."""

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any

from exactdelina.game.frontend import source, syntax
from exactdelina.game.frontend.recompiling import recompiled
from exactdelina.game.queries.cutting import Cutoff
from exactdelina.game.runtime.substitution import Substitution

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
    codes = {x: code for x in functions if cutoff and (code := _instrumented(x, cutoff, clock))}
    with Substitution().entered() as substitution:
        substitution.use(codes)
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
    new = recompiled(old, tree)
    return new and source.with_constants(new, {_MARK: clock})
