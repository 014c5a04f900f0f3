"""Cells: counts that are kept in attributes, dicts and lists.

An addition to a cell that is never read is left out, and a tally that is only compared with
constants stops above them. A cell that is read through one variable becomes a variable itself, and
so can be a reward, a cap or a difference.
"""

import ast
from typing import Any

from exactdelina.game.analysis.assignments import Addition, as_addition
from exactdelina.game.analysis.facts.cells import Cell
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo
from exactdelina.game.frontend.syntax import Changes, expression, statements
from exactdelina.game.reductions.editing import Editor


def coarsened(editor: Editor) -> Changes:
    changes: Changes = {}
    for line in editor.nodes(ast.AugAssign, ast.Assign):
        if addition := as_addition(line):
            read, top = (
                editor.facts.keys_read(editor.at(line)),
                editor.facts.ceiling(editor.at(line)),
            )
            if top is not None or (read is not None and _key(addition.target) not in read):
                changes[line] = _coarse(line, addition, read, top, editor)
    return changes


def _coarse(
    line: ast.stmt, addition: Addition, read: frozenset[Any] | None, top: int | None, editor: Editor
) -> list[ast.stmt]:
    """Give code that only adds to the cells that are `read`, and stops each at any `top`.

    For any other cell it still evaluates the statement's parts, for their draws and their errors.
    """
    target, before = addition.target, list[ast.stmt]()
    for part in ("value", "slice") if isinstance(line, ast.AugAssign) else ():
        if isinstance(old := getattr(target, part, None), ast.expr) and not isinstance(
            old, ast.Constant
        ):
            name = editor.scope.temporary(old)
            before += statements("T = X", old, T=name, X=old)
            setattr(target, part, expression("T", old, T=name))
    look: Any = syntax.copied(target)
    look.ctx, adding = ast.Load(), [line]
    if top is not None:
        parts = {"T": syntax.copied(target), "X": syntax.copied(look)}
        adding += statements(f"T = _ed_min(X, {top})", line, **parts)
    if read is None:
        return before + adding
    if isinstance(look, ast.Subscript) and editor.facts.needs_no_entry(editor.at(line)):
        look = expression("(BOX, _ed_hash(KEY))", look, BOX=look.value, KEY=look.slice)
    dropped = statements("LOOK; X", line, LOOK=look, X=syntax.copied(addition.amount))
    if (reach := editor.scope.survey.reach).dropped is not None:
        parts = {"HOLDER": syntax.copied(target.value), "REACH": editor.constant(reach, line)}
        parts["NAME"] = syntax.constant(getattr(target, "attr", ""), line)
        dropped += statements("_ed_dropped(REACH, HOLDER, NAME)", line, **parts)
    if isinstance(target, ast.Attribute) or not read or _key(target) is not None:
        return before + (adding if _key(target) in read else dropped)
    parts = {"KEY": syntax.copied(target.slice), "READ": syntax.constant(read, line)}
    text = "if _ed_is_read(KEY, READ): ADD\nelse: DROP"
    return before + statements(text, line, ADD=adding, DROP=dropped, **parts)


def _key(node: ast.AST) -> str | int | None:
    match node:
        case ast.Attribute(_, name):
            return name
        case ast.Subscript(_, ast.Constant(key)) if type(key) is str or (
            type(key) is int and key >= 0
        ):
            return key
    return None


def counts_as_variables(editor: Editor) -> Changes:
    usage, changes = editor.usage, Changes()
    if editor.facts.keeps_values or not any(editor.nodes(ast.For, ast.While)):
        return changes
    body, facts = usage.root.body, editor.facts
    for name in sorted(editor.scope.variables & usage.uses.keys()):
        keys: set[Any] = {_key(usage.parent[x]) for x in usage.loads(name)} - {None}
        made, is_kept = usage.assignments(name), len(usage.loads(name)) == len(usage.uses[name])
        for key in sorted(keys, key=str):
            if len(made) == 1 and made[0] in body and isinstance(made[0].targets[0], ast.Name):
                cell, start = facts.cell(editor.at(made[0].value), key), made[0]
            elif is_kept and name in editor.scope.parameters and name not in editor.scope.hidden:
                cell, start = facts.cell_of_parameter(editor.function, name, key), None
            else:
                break
            if cell and cell.additions:
                _as_variable(start, name, key, cell, editor, changes)
    return changes


def _as_variable(
    start: ast.stmt | None, name: str, key: Any, cell: Cell, editor: Editor, changes: Changes
) -> None:
    """Keep a cell in a new variable, from the statement that makes its holder, or from the start.

    If other code adds to it too, then at each turn of a loop its value is moved to that variable.
    """
    usage = editor.usage
    places = [usage.parent[x] for x in usage.loads(name) if _key(usage.parent[x]) == key]
    additions = {
        line: found
        for line in editor.nodes(ast.AugAssign, ast.Assign)
        if (found := as_addition(line))
        and found.target in places
        and editor.facts.adds_integers(editor.at(line))
    }
    inside = {x for line in additions for x in ast.walk(line)}
    inside -= {x for found in additions.values() for x in ast.walk(found.amount)}
    reads = [x for x in places if x not in inside and isinstance(vars(x)["ctx"], ast.Load)]
    if not reads or not usage.inner.isdisjoint(places) or cell.reads != set(map(editor.at, reads)):
        return
    is_direct = not cell.is_assigned and cell.additions <= set(map(editor.at, additions))
    returned = {x for line in editor.nodes(ast.Return) for x in ast.walk(line)}
    if not is_direct and not returned.issuperset(reads):
        return
    count, label = editor.scope.temporary(), ast.unparse(reads[0])
    editor.scope.origins[count] = None
    editor.scope.debug_info[count] = DebugInfo(label, name, lambda x: x[count], None)
    take = f"_ed_take(BOX, {key!r}, {isinstance(reads[0], ast.Attribute)})"
    first = statements(f"N = {take if is_direct else 0}", start or reads[0], N=count, BOX=name)
    body = usage.root.body
    place = body.index(start) + 1 if start and is_direct else 0
    body[place:place] = first
    for read in reads:
        changes[read] = expression("N" if is_direct else "N + REST", read, N=count, REST=read)
    for line, found in additions.items() if is_direct else ():
        sign = "-" if isinstance(getattr(line, "op", None), ast.Sub) else "+"
        changes[line] = statements(f"N {sign}= X", line, N=count, X=found.amount)
    for loop in () if is_direct else editor.nodes(ast.For, ast.While):
        if editor.at(loop.iter if isinstance(loop, ast.For) else loop.test) in cell.loops:
            loop.body[:0] = statements(f"N += {take}", loop.body[0], N=count, BOX=name)
