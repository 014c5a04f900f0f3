"""Which names a run of statements reads before it assigns them."""

import ast
from collections.abc import Sequence

from exactdelina.game.frontend import syntax


def header_of(statement: ast.AST) -> list[ast.AST]:
    """Give the parts of a statement that are not in one of its blocks."""
    inner = ast.stmt | ast.ExceptHandler | ast.match_case
    return [x for x in ast.iter_child_nodes(statement) if not isinstance(x, inner)]


def exposed_names(body: Sequence[ast.stmt]) -> set[str]:
    """Give the names that the statements may read before they have assigned them."""
    return _exposed(body, set())


def settled_names(body: Sequence[ast.stmt]) -> set[str]:
    """Give the names that the statements are sure to assign, without first reading them."""
    assigned = set[str]()
    exposed = _exposed(body, assigned)
    return assigned - exposed


def _exposed(body: Sequence[ast.stmt], assigned: set[str]) -> set[str]:
    """It adds to `assigned` what the statements are sure to assign."""
    found = set[str]()
    for statement in body:
        heads = header_of(statement)
        own = syntax.writes_in(heads) if not isinstance(statement, ast.AugAssign) else set()
        reads = (
            syntax.reads(statement)
            if type(statement) is ast.AugAssign
            else [x for head in heads for x in syntax.reads(head)]
        )
        walrus = {x.target.id for head in heads for x in ast.walk(head) if type(x) is ast.NamedExpr}
        found |= {x.id for x in reads} - assigned - walrus
        inside = []
        for field in "body", "orelse", "finalbody":
            inside.append(sure := assigned | own)
            found |= _exposed(getattr(statement, field, ()), sure)
        for branch in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
            found |= _exposed(branch.body, assigned | syntax.writes(branch))
        is_choice = isinstance(statement, ast.If)
        is_loop = isinstance(statement, ast.For | ast.While)
        assigned |= inside[0] & inside[1] if is_choice else set() if is_loop else inside[0]
        assigned |= (
            syntax.writes(statement) if isinstance(statement, syntax.Scoped | ast.Match) else set()
        )
    return found
