"""Calls nest without limit here, so a game must not count on the error at Python's limit."""

import ast
from collections.abc import Iterator
from types import FunctionType

from exactdelina.chains.graph import reached
from exactdelina.game.frontend import source
from exactdelina.game.frontend.scope import WholeProgram
from exactdelina.game.runtime.context import Refusal, current
from exactdelina.game.runtime.heap.names import names_of
from exactdelina.game.runtime.origins import Line

_SAFE_DEPTH = 300  # well within Python's usual limit of 1,000
_WIDER = "RuntimeError", "Exception", "BaseException"


class Overflow:
    """It refuses a game that may catch a RecursionError, unless its calls are proved shallow."""

    def __init__(self, survey: WholeProgram) -> None:
        functions = [x for x in survey.reach.functions if survey.may_draw(x)]
        called = {x: [y for y in functions if _names(x, y)] for x in functions}
        self.recursive = {x for x in functions if x in reached(called[x], called)}
        callers = survey.reach.functions if self.recursive else ()
        self.catcher = next((x for f in callers for x in self._catchers(f, called)), None)
        self._solved = 0

    def _catchers(
        self, function: FunctionType, called: dict[FunctionType, list[FunctionType]]
    ) -> Iterator[Line]:
        code, tree = function.__code__, source.definition(function)
        if line := names_of(code).globals.get("RecursionError"):
            yield Line(code.co_filename, line)
        if tree and not self.recursive.isdisjoint(reached(called.get(function, []), called)):
            for node in ast.walk(tree):
                if isinstance(node, ast.Try) and _may_call(node.body, list(called)):
                    yield from (Line(code.co_filename, x.lineno) for x in _wide_handlers(node))

    def note_solved(self, function: FunctionType) -> None:
        """Note a function whose calls are summarised.

        Calls that are solved by themselves form no cycle, so they are no deeper than many.
        """
        self._solved += function in self.recursive
        if self._solved > _SAFE_DEPTH:
            self.note_framed(function)

    def note_framed(self, function: FunctionType) -> None:
        """Note a function that is pushed on the stack.

        Nothing bounds the depth of calls that run as a part of their caller.
        """
        if self.catcher and function in self.recursive:
            reason = (
                f"this may catch the RecursionError of `{function.__name__}`, which depends on "
                "how deep Python's stack is; catch a narrower error, or count the depth yourself"
            )
            current().stop(Refusal(reason, self.catcher))


def _names(caller: FunctionType, callee: FunctionType) -> bool:
    names = names_of(caller.__code__)
    return callee.__name__ in (*names.globals, *names.attributes, *caller.__code__.co_freevars)


def _may_call(body: list[ast.stmt], functions: list[FunctionType]) -> bool:
    parts = (part for statement in body for part in ast.walk(statement))
    spelled = {getattr(part, "id", None) or getattr(part, "attr", None) for part in parts}
    return any(function.__name__ in spelled for function in functions)


def _wide_handlers(node: ast.Try) -> Iterator[ast.ExceptHandler]:
    for handler in node.handlers:
        if not handler.type or any(getattr(x, "id", "") in _WIDER for x in ast.walk(handler.type)):
            yield handler
