"""Cards that the code cannot tell apart, because it only tests them."""

import ast

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.syntax import Changes, statements
from exactdelina.game.frontend.usage import Usage


def lumped(name: str, usage: Usage) -> Changes:
    """Give the changes by which one card stands for all like it, as a list is shuffled."""
    changes: Changes = {}
    tests = _tests_of_cards(name, usage) if usage.scope.survey.shuffles else None
    for load in usage.loads(name) if tests else ():
        if usage.taken_by(load) == "shuffle":
            line = usage.parent[usage.parent[load]]
            answers = syntax.placed(ast.Tuple(tests or [], ast.Load()), line)
            text = "_ed_lump(LIST, lambda _ed_value: ANSWERS); SHUFFLE"
            changes[line] = statements(text, line, LIST=name, ANSWERS=answers, SHUFFLE=[line])
    return changes


def _tests_of_cards(name: str, usage: Usage) -> list[ast.expr] | None:
    """Give all that is ever asked of a card of this list, as expressions in `_ed_value`.

    None if a card, or the list, may be seen in any other way.
    """
    tests: list[ast.expr] = []
    followed: set[str] = set()

    def follow(variable: str, as_card: bool) -> bool:
        if variable in followed:
            return variable != name
        followed.add(variable)
        is_private = variable in usage.scope.variables or variable not in usage.scope.locals
        is_private &= not any(type(usage.parent[x]) is ast.AugAssign for x in usage.uses[variable])
        check = card if as_card else deck
        return is_private and all(x in usage.printed or check(x) for x in usage.loads(variable))

    def deck(node: ast.AST) -> bool:
        around, called = usage.parent[node], usage.method_call(node)
        if called:
            return called[0] == "pop" and card(called[1])
        match around:
            case ast.Subscript(value, index, ast.Load()) if value is node:
                return deck(around) if isinstance(index, ast.Slice) else card(around)
            case ast.For(ast.Name(target)) if target in usage.scope.variables:
                return follow(target, as_card=True)
            case ast.comprehension(ast.Name(target), source) if source is node:
                return follow(target, as_card=True)
            case ast.While() | ast.If():
                return True
        is_dropped = isinstance(usage.parent.get(around), ast.Expr)
        return usage.taken_by(node) == "len" or (usage.taken_by(node) == "shuffle" and is_dropped)

    def card(node: ast.AST) -> bool:
        top, around = node, usage.parent[node]
        match around:
            case ast.Expr():
                return True
            case ast.Assign([ast.Name(target)]) if target in usage.scope.variables:
                return follow(target, as_card=True)
        while isinstance(around, ast.Subscript | ast.BinOp) and _has_only(around, top):
            top, around = around, usage.parent[around]
        if not isinstance(around, ast.Compare) or not _has_only(around, top):
            return False
        value = syntax.expression("_ed_value", around)
        tests.append(syntax.copied(around, lambda x: value if x is node else None))
        return True

    made = [statement.value for statement in usage.assignments(name)]
    return tests if made and all(map(_is_new_list, made)) and follow(name, False) else None


def _has_only(node: ast.expr, operand: ast.AST) -> bool:
    """Tell whether all in the node but that operand is a literal."""
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return False
    parts = [x for x in ast.iter_child_nodes(node) if x is not operand]
    if any(isinstance(x, ast.Is | ast.IsNot) for x in parts):
        return False
    return all(syntax.is_literal(x) for x in parts if isinstance(x, ast.expr))


def _is_new_list(node: ast.expr) -> bool:
    return isinstance(node, ast.List | ast.ListComp | ast.BinOp) or (
        isinstance(node, ast.Call) and ast.unparse(node.func) == "list"
    )
