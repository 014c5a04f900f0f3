"""Histories: a list that is only appended to is kept as what is asked of it."""

import ast

from exactdelina.game.frontend import debug_info
from exactdelina.game.frontend.syntax import PREFIX, Changes, expression, statements
from exactdelina.game.frontend.usage import Usage


def as_totals(name: str, usage: Usage) -> Changes:
    """Give the changes that keep a list as its length, its sum, and its end or its members.

    There are none unless that is enough.
    """
    appends = list(usage.appends(name))
    made = [statement.value for statement in usage.assignments(name)]
    if not made or not all(isinstance(x, ast.List) and not x.elts for x in made):
        return {}
    parts = {"LIST": name, "LEN": f"{PREFIX}len_{name}", "SUM": f"{PREFIX}sum_{name}"}
    changes: Changes = {}
    kept, has_sum, has_members = 0, False, False
    for load in set(usage.loads(name)) - usage.printed - {load for load, _, _ in appends}:
        around, taker = usage.parent[load], usage.taken_by(load)
        if taker in ("len", "sum"):
            changes[around] = expression(taker.upper(), around, **parts)
            has_sum |= taker == "sum"
            continue
        if usage.only_looks_in(load):
            has_members = True
            continue
        match around:
            case ast.Subscript(value, ast.Slice(index, None, None) | index, ast.Load()):
                if value is load and (place := usage.whole_number(index) or 0) < 0:
                    kept = max(kept, -place)
                    continue
        return {}
    if not appends or (kept and has_members):
        return {}
    usage.scope.variables |= {parts["LEN"], parts["SUM"]}
    debug_info.of_history(usage.scope, parts, kept, has_members)
    for statement in usage.assignments(name):
        start = "LIST = []" if kept or has_members else "LIST = None"
        changes[statement] = statements(f"{start}; LEN = 0; SUM = 0", statement, **parts)
    text = "NEW = VALUE; LEN += 1" + "; SUM += _ed_whole(NEW)" * has_sum
    text += f"; LIST = [*LIST, NEW][-{kept}:]" * bool(kept)
    text += "; LIST = _ed_remember(LIST, NEW)" * has_members
    for _, line, value in appends:
        changes[line] = statements(text, line, NEW=usage.scope.temporary(), VALUE=value, **parts)
    return changes
