"""What a game can return, as far as its source shows that."""

import ast
from typing import Any

from exactdelina.game.builder.program import ControlFlowGraph
from exactdelina.game.frontend.scope import WholeProgram
from exactdelina.game.frontend.usage import Usage


def possible_results(graph: ControlFlowGraph | None) -> list[Any] | None:
    """Give all that the function can return, where its `return` statements show that."""
    if not graph:
        return None
    scope = graph.scope
    usage, found = Usage(scope, scope.body), list[Any]()

    def add(node: ast.expr | None, names: frozenset[str]) -> bool:
        match node:
            case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
                found.append(ast.literal_eval(node))
            case ast.IfExp(_, yes, no):
                return add(yes, names) and add(no, names)
            case ast.Compare() | ast.UnaryOp(ast.Not()) if not _has_own_order(scope.survey):
                found.extend([False, True])
            case ast.Name(name) if name not in names and (sources := usage.assignments(name)):
                return all(add(x.value, names | {name}) for x in sources)
            case _:
                return False
        return True

    ends = [node.code for node in graph.nodes if node.kind == "return"]
    written = [x.value for x in usage.nodes if isinstance(x, ast.Return)]
    if any(isinstance(x, ast.Constant) and x.value is None for x in ends):
        found.append(None)
    return found if all(x is None or add(x, frozenset()) for x in written) else None


def _has_own_order(survey: WholeProgram) -> bool:
    """Tell whether a comparison may give something other than a `bool`."""
    reach, names = survey.reach, ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__")
    return reach.has_library or "numpy" in reach.homes or survey.defines(*names)
