"""Texts: a string that only grows is kept as its end, the patterns in it, and a few counts."""

import ast

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo
from exactdelina.game.frontend.syntax import PREFIX, Changes, expression, statements
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.questions import GAP, Asked


def shortened(editor: Editor) -> Changes:
    changes: Changes = {}
    for line in editor.nodes(ast.Assign) if not editor.facts.keeps_values else ():
        match line:
            case ast.Assign([ast.Name(name)], ast.Constant("")) if line not in changes:
                changes |= _of_text(name, editor) if editor.usage.is_private(name) else {}
    return changes


def _of_text(name: str, editor: Editor) -> Changes:
    usage, length = editor.usage, f"{PREFIX}len_{name}"
    changes, steps = Changes(), dict[ast.AST, ast.expr]()
    last, patterns, starts, counts = 0, set[str](), list[ast.AST](), dict[str, str]()
    for use in set(usage.uses[name]) - usage.printed:
        around = usage.parent[use]
        match around:
            case ast.Assign([target], ast.Constant("")) if target is use:
                starts.append(around)
            case ast.AugAssign(target, ast.Add(), more) if target is use:
                steps[around] = more
            case ast.Assign([target], ast.BinOp(ast.Name(same), ast.Add(), more)) if same == name:
                steps[around] = more
            case ast.BinOp(left, ast.Add()) if left is use and _assigns(usage.parent[around], name):
                pass
            case ast.Compare(ast.Constant(str(text)), [ast.In() | ast.NotIn()], [_]) if (
                GAP not in text
            ):
                patterns.add(text)
            case ast.Call() if usage.taken_by(use) == "len":
                changes[around] = expression("N", around, N=length)
            case ast.Attribute(_, "count") if letter := _letter_counted(usage.parent[around]):
                count = counts.setdefault(letter, f"{length}_{ord(letter)}")
                changes[usage.parent[around]] = expression("N", around, N=count)
            case _ if (size := _end_read(use, editor)) is not None:
                last = max(last, size)
            case _:
                return {}
    if not steps or not usage.inner.isdisjoint(usage.uses[name]) or name in editor.scope.hidden:
        return {}
    if any(len(text) < last for text in patterns):  # the end could reach back into those found
        return {}
    totals = [length, *sorted(counts.values())]
    editor.scope.variables.update(totals)
    editor.scope.origins |= dict.fromkeys(totals)
    for start in starts:
        changes[start] = [start, *statements("; ".join(f"{x} = 0" for x in totals), start)]
    editor.scope.debug_info[length] = DebugInfo(f"len({name})", name, None, None)
    how = Asked(frozenset(), last, None, frozenset(patterns))
    for line, more in steps.items():
        parts = {"S": name, "N": length, "X": more, "HOW": editor.constant(how, line)}
        text = "T = X; S = _ed_text(S + T, HOW); N += _ed_len(T)"
        text += "".join(f"; {count} += T.count({x!r})" for x, count in sorted(counts.items()))
        changes[line] = statements(text, line, T=editor.scope.temporary(more), **parts)
    return changes


def _letter_counted(call: ast.AST) -> str:
    match call:
        case ast.Call(ast.Attribute(_, "count"), [ast.Constant(str(letter))], []):
            return letter * (len(letter) == 1)
    return ""


def _assigns(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Assign) and list(map(ast.unparse, node.targets)) == [name]


def _end_read(use: ast.Name, editor: Editor) -> int | None:
    """Give the number of characters that a use reads from the end, if it reads no others."""
    match editor.usage.method_call(use), editor.usage.parent[use]:
        case ("endswith", ast.Call(_, [end], [])), _:
            ends = end.elts if isinstance(end, ast.Tuple) else [end]
            texts = [getattr(x, "value", None) if type(x) is ast.Constant else None for x in ends]
            return max([0, *map(len, texts)]) if all(type(x) is str for x in texts) else None  # type: ignore[arg-type]
        case _, ast.Subscript(value, ast.Slice(index, None, None) | index, ast.Load()):
            place = syntax.whole_constant(index) or 0
            return -place if value is use and place < 0 else None
    return None
