"""What a script does with its trials' results, which may show that each is only a part of one."""

import ast
from collections.abc import Iterator

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.calls import Trial, turn_of
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.lookup import Code, Lookup, parts_of
from exactdelina.game.scripts.loops import Loop, is_loop, loop_at
from exactdelina.game.scripts.sources import (
    arguments_for,
    is_call_of,
    last_name,
    locals_of,
    returns_a_value,
    root_name,
    scope_parts,
)

_WRAPPERS = words("array asarray list tuple iter Series DataFrame")
_SIZES = words("size shape")
_GROUPING = words("reshape zip groupby pairwise diff batched array_split")
_DEEPEST = 4


def combining(course: Course, loop: Loop, trial: Trial) -> Line | None:
    """Give a line at which the results feed further draws, or are used in their order."""
    code, lookup = course.places[0], course.run.lookup
    found = (
        *_stops(loop, trial),
        *_played_on(loop, trial, lookup),
        *_further_draws(course, loop),
        *_Lists(lookup).misused(loop, code),
    )
    return next((at.source.line(at.node) for at in found), None)


def _stops(loop: Loop, trial: Trial) -> Iterator[Code]:
    """Give each test of a turn's own result that ends the loop."""
    statement = loop.source.statement_of(trial.call) if trial.call in loop.source.parent else None
    results = syntax.writes(statement) & set(loop.fresh) if type(statement) is ast.Assign else set()
    for test in (x for x in loop.body if isinstance(x, ast.If)):
        is_own = trial.call in ast.walk(test.test) or _reads(test.test, results)
        if is_own and any(isinstance(x, ast.Break) for x in (*test.body, *test.orelse)):
            yield trial.code.at(test)


def _played_on(loop: Loop, trial: Trial, lookup: Lookup) -> Iterator[Code]:
    """Give the code by which a turn deals from its result, or has it judged and keeps only that."""
    place = next(n for n, x in enumerate(loop.body) if trial.call in ast.walk(x))
    own, later = loop.body[place], [x for x in loop.body[place + 1 :] if not totals.only_shows(x)]
    is_named = isinstance(own, ast.Assign) and own.value is trial.call
    results = syntax.writes(own) & set(loop.fresh) if is_named else set()
    derived, judging, is_totalled = set(results), list[Code](), False
    for statement in own, *later:
        count = len(judging)
        for node in parts_of(statement):
            match node:
                case ast.Subscript(base, ast.Slice()) | ast.Attribute(base, "pop"):
                    yield from [trial.code.at(node)] * (root_name(base) in results)
                case ast.Call(callee, args) if node is not trial.call:
                    given = [x for x in args if _reads(x, derived) or trial.call in ast.walk(x)]
                    pieces = lookup.run_by([trial.code.at(callee)])[1:2] if given else []
                    is_used = not isinstance(loop.source.parent.get(node), ast.Expr)
                    for function in (x.node for x in pieces):
                        yield from [trial.code.at(node)] * _deals_from(function, node, given)
                        judging += [trial.code.at(node)] * (is_used and returns_a_value(function))
        if isinstance(statement, ast.Assign) and _reads(statement.value, derived):
            derived |= syntax.writes(statement)
        elif len(judging) == count and not _reads(statement, derived - results):
            is_append = last_name(getattr(vars(statement).get("value"), "func", own)) == "append"
            is_adding = is_append or isinstance(statement, ast.AugAssign)
            is_totalled |= is_adding and _reads(statement, results)
    yield from () if is_totalled else judging


def _deals_from(function: ast.AST, call: ast.Call, given: list[ast.expr]) -> bool:
    if not isinstance(function, ast.FunctionDef):
        return False
    takers = (x for x in ast.walk(function) if isinstance(x, ast.Attribute) and x.attr == "pop")
    names = set(map(root_name, takers)).intersection(syntax.parameters(function.args))
    return any(x in given for name in names for x in arguments_for(name, function, call))


def _reads(node: ast.AST, names: set[str]) -> bool:
    return any(x.id in names for x in syntax.reads(node))


def _changed_by(statement: ast.AST) -> set[str]:
    return syntax.writes(statement) | {root_name(x.target) for x in mutations(statement)}


def _further_draws(course: Course, loop: Loop) -> Iterator[Code]:
    """Give each loop that draws, for as many turns or over such items as the results decide."""
    lookup, code = course.run.lookup, course.places[0]
    results = _changed_by(code.source.statement_of(loop.node)) - loop.all_indices - {*loop.fresh}
    if (
        not isinstance(loop.node, ast.While)
        and any(course.sweeps())
        and _reads(loop.count, results)
    ):
        yield code
    for at in course.places:
        if at.node is at.source.tree or isinstance(at.scope, ast.Lambda):
            continue
        statement = at.source.statement_of(at.node)
        names = results if at is code else syntax.writes(statement)
        for later in at.source.after(statement):
            for node in filter(is_loop, parts_of(later)):
                other = loop_at(node, at.source)
                is_fed = not isinstance(node, ast.While) and _reads(other.count, names)
                if is_fed and lookup.draws(turn_of(other, at)):
                    yield at.at(node)
            if isinstance(later, ast.Assign):
                assigned = syntax.writes(later)
                names = names | assigned if _reads(later.value, names) else names - assigned


def _is_printed(code: Code) -> bool:
    """Tell whether some text goes straight to the screen, with nothing looked for in it."""
    is_searched = isinstance(code.source.parent[code.node], ast.Attribute | ast.Compare)
    return not is_searched and totals.only_shows(code.source.statement_of(code.node))


class _Lists:
    """It follows the list of all the results, through variables, returns and helpers."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._seen = lookup, set[ast.AST]()

    def misused(self, loop: Loop, code: Code) -> Iterator[Code]:
        if isinstance(loop.node, ast.ListComp | ast.GeneratorExp | ast.Call):
            yield from self._of_value(code.at(loop.node), _DEEPEST)
        elif any(isinstance(x, ast.Yield) for x in parts_of(loop.node)):
            yield from self._of_calls(loop.scope, _DEEPEST)
        for call in (x for line in loop.body for x in parts_of(line) if isinstance(x, ast.Call)):
            if last_name(call.func) == "append" and (name := root_name(call.func)) != "_kept":
                yield from self._of_variable(name, code, _DEEPEST, set(ast.walk(loop.node)))

    def _of_variable(
        self,
        name: str,
        code: Code,
        depth: int,
        but: frozenset[ast.AST] | set[ast.AST] = frozenset(),
    ) -> Iterator[Code]:
        for node in scope_parts(code.scope):
            is_read = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
            if is_read and node.id == name and node not in but:
                yield from self._of_value(code.at(node), depth)

    def _of_calls(self, function: ast.AST, depth: int) -> Iterator[Code]:
        for piece in self._lookup.pieces():
            for node in parts_of(piece.node):
                if is_call_of(function, node):
                    yield from self._of_value(piece.at(node), depth - 1)

    def _of_value(self, code: Code, depth: int) -> Iterator[Code]:
        node, source = code.node, code.source
        if node in self._seen or not depth:
            return
        self._seen.add(node)
        match around := source.parent[node]:
            case ast.Attribute(_, name) if name in _GROUPING - {"groupby"}:
                yield code
            case ast.Assign([ast.Name(name)]):
                yield from self._of_variable(name, code, depth)
            case ast.Assign([ast.Subscript(ast.Name(name))]):  # a column of a table
                yield from self._of_variable(name, code, depth)
            case ast.Dict() | ast.Subscript(_, ast.Constant(str()), ast.Load()):
                yield from self._of_value(code.at(around), depth)
            case ast.Attribute(_, name) if not isinstance(source.parent[around], ast.Call):
                yield from self._of_value(code.at(around), depth) if name not in _SIZES else ()
            case ast.BinOp(a, _, b) | ast.Compare(a, _, [b]):
                yield from [code] * self._is_drawn(code.at(b if a is node else a))
            case ast.Return():
                yield from self._of_calls(code.scope, depth)
            case ast.Subscript(value, ast.BinOp(ast.Name(), ast.Add() | ast.Sub())) if (
                value is node
            ):
                yield from [code] * self._has_a_neighbour(code)
            case ast.Subscript(value, ast.Slice(ast.Name(), ast.BinOp()), ast.Load()) if (
                value is node
            ):
                yield code
            case ast.Subscript(value, ast.Name(), ast.Load()) if value is node:
                match source.parent[around]:
                    case ast.BinOp(a, _, b) | ast.Compare(a, _, [b]):
                        other = b if a is around else a
                        is_item = isinstance(other, ast.Subscript) and ast.unparse(
                            other
                        ) != ast.unparse(around)
                        yield from [code] * (is_item and self._is_drawn(code.at(other)))
            case ast.For(_, items) if items is node and not loop_at(around, source).is_repetition:
                yield code
            case ast.Call(callee, args) if node in args:
                if (name := last_name(callee)) in _WRAPPERS:
                    yield from self._of_value(code.at(around), depth)
                elif (name in _GROUPING and not self._is_shown(code.at(around))) or (
                    name == "join" and not _is_printed(code.at(around))
                ):
                    yield code
                elif name in ("maximum", "minimum", "map"):
                    others = (x for x in args[name == "map" :] if x is not node)
                    yield from (code for x in others if self._is_drawn(code.at(x)))
                yield from self._of_argument(code, around, depth)

    def _of_argument(self, code: Code, call: ast.Call, depth: int) -> Iterator[Code]:
        for piece in self._lookup.pieces():
            if isinstance(function := piece.node, ast.FunctionDef) and is_call_of(function, call):
                for name in sorted(locals_of(function) & set(syntax.parameters(function.args))):
                    if code.node in arguments_for(name, function, call):
                        yield from self._of_variable(name, piece.at(function.body[0]), depth - 1)

    def _is_drawn(self, code: Code) -> bool:
        """Tell whether an operand is another list of draws, or a column of them."""
        node = code.node
        while isinstance(node, ast.Call) and last_name(node.func) in _WRAPPERS and node.args:
            node = node.args[0]
        if not isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
            return self._lookup.draws(code.at(node))
        lines = (x for x in scope_parts(code.scope) if isinstance(x, ast.Assign | ast.Expr))
        own = (x for x in lines if root_name(node) in _changed_by(x))
        return any(self._lookup.draws(code.at(x.value)) for x in own)

    def _has_a_neighbour(self, code: Code) -> bool:
        """Tell whether a neighbour's result is read beside a result of the same list."""
        statement = code.source.statement_of(code.node)
        heads = (x for x in ast.iter_child_nodes(statement) if isinstance(x, ast.expr))
        reads = (x for head in heads for x in ast.walk(head) if isinstance(x, ast.Subscript))
        return sum(ast.unparse(x.value) == ast.unparse(code.node) for x in reads) > 1

    def _is_shown(self, code: Code) -> bool:
        """Tell whether a `zip` only turns the results into columns, or puts labels on them."""
        call, around = code.node, code.source.parent[code.node]
        is_numbered = any(isinstance(x, ast.Call) for x in vars(call)["args"])
        is_printed = isinstance(around, ast.For) and all(map(totals.only_shows, around.body))
        return last_name(vars(call)["func"]) == "zip" and (is_numbered or is_printed)
