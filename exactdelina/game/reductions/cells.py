"""Cells: counts that are kept in attributes, dicts and lists.

An addition to a cell that is never read is left out. A cell that is read through one variable
becomes a variable itself, and so can be a reward, a cap or a difference.
"""

import ast
from typing import Any

from exactdelina.game.analysis.statements import Addition, as_addition
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo
from exactdelina.game.frontend.syntax import Changes, expression, statements
from exactdelina.game.reductions.editing import Editor


def unread_dropped(editor: Editor) -> Changes:
    changes: Changes = {}
    for line in editor.nodes(ast.AugAssign, ast.Assign):
        addition = as_addition(line)
        if addition and (read := editor.facts.keys_read(editor.at(line))) is not None:
            changes |= _if_read(line, addition, read, editor)
    return changes


def _if_read(
    line: ast.stmt, addition: Addition, read: frozenset[object], editor: Editor
) -> Changes:
    """Give the change by which a statement only adds to the cells that are read.

    For any other cell it still evaluates its parts, for their draws and their errors.
    """
    target, key = addition.target, _key(addition.target)
    if key is not None and key in read:
        return {}
    before = list[ast.stmt]()
    if isinstance(line, ast.AugAssign) and isinstance(target, ast.Subscript) and read:
        for part in "value", "slice":
            if not isinstance(old := getattr(target, part), ast.Name | ast.Constant):
                name = editor.scope.temporary(old)
                before += statements("T = X", old, T=name, X=old)
                setattr(target, part, expression("T", old, T=name))
    look: ast.expr = syntax.copied(target)
    vars(look)["ctx"] = ast.Load()
    if isinstance(look, ast.Subscript) and editor.facts.needs_no_entry(editor.at(line)):
        look = expression("(BOX, _ed_hash(KEY))", look, BOX=look.value, KEY=look.slice)
    dropped = statements("LOOK; X", line, LOOK=look, X=syntax.copied(addition.amount))
    if isinstance(target, ast.Attribute) or not read or key is not None:
        return {line: before + dropped}
    parts = {"KEY": syntax.copied(target.slice), "READ": syntax.constant(read, line)}
    text = "if _ed_is_read(KEY, READ): ADD\nelse: DROP"
    return {line: before + statements(text, line, ADD=[line], DROP=dropped, **parts)}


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
    for statement in usage.root.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Dict() | ast.List() | ast.BinOp() | ast.Call()):
                if usage.assignments(name) == [statement]:
                    parts = (usage.parent[x] for x in usage.loads(name))
                    for key in dict.fromkeys(map(_key, parts)).keys() - {None}:
                        _as_variable(statement, name, key, editor, changes)
    return changes


def _as_variable(start: ast.Assign, name: str, key: Any, editor: Editor, changes: Changes) -> None:
    usage, cell = editor.usage, editor.facts.cell(editor.at(start.value), key)
    if not cell or not cell.additions:
        return
    places = [usage.parent[x] for x in usage.loads(name) if _key(usage.parent[x]) == key]
    additions = {
        line: found
        for line in editor.nodes(ast.AugAssign, ast.Assign)
        if (found := as_addition(line))
        and found.target in places
        and editor.facts.adds_integers(editor.at(line))
    }
    inside = {x for line, found in additions.items() for x in ast.walk(line)} - {
        x for found in additions.values() for x in ast.walk(found.amount)
    }
    reads = [x for x in places if x not in inside]
    if not usage.inner.isdisjoint(places) or not cell.reads <= set(map(editor.at, reads)):
        return
    if not reads or not all(isinstance(vars(x)["ctx"], ast.Load) for x in reads):
        return
    is_direct = cell.additions <= set(map(editor.at, additions))
    returned = {x for line in editor.nodes(ast.Return) for x in ast.walk(line)}
    if not is_direct and not returned.issuperset(reads):
        return
    count, label = editor.scope.temporary(), ast.unparse(reads[0])
    editor.scope.origins[count] = None
    editor.scope.debug_info[count] = DebugInfo(label, name, lambda x: x[count], None)
    take = f"_ed_take(BOX, {key!r}, {isinstance(reads[0], ast.Attribute)})"
    changes[start] = [
        *changes.get(start, [start]),
        *statements(f"N = {take}", start, N=count, BOX=name),
    ]
    for read in reads:
        changes[read] = expression("N" if is_direct else "N + REST", read, N=count, REST=read)
    for line, found in additions.items():
        sign = "-" if isinstance(getattr(line, "op", None), ast.Sub) else "+"
        changes[line] = statements(f"N {sign}= X", line, N=count, X=found.amount)
    later = usage.root.body[usage.root.body.index(start) :]
    for loop in () if is_direct else editor.nodes(ast.For, ast.While):
        if any(loop in ast.walk(x) for x in later):
            loop.body[:0] = statements(f"N += {take}", loop.body[0], N=count, BOX=name)
