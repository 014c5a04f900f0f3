"""What a script does with its trials' results, which may show that each is only a part of one."""

import ast
from collections.abc import Iterator

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.calls import Trial, turn_of
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.lookup import Code, Lookup, parts_of
from exactdelina.game.scripts.loops import Loop, is_loop, loop_at
from exactdelina.game.scripts.result_lists import ResultLists, changed_by
from exactdelina.game.scripts.sources import (
    arguments_for,
    last_name,
    returns_a_value,
    root_name,
)


def combining(course: Course, loop: Loop, trial: Trial) -> Line | None:
    """Give a line at which the results feed further draws, or are used in their order."""
    code, lookup = course.places[0], course.run.lookup
    found = (
        *_stops(loop, trial),
        *_played_on(loop, trial, lookup),
        *_judged_totals(course, loop),
        *_further_draws(course, loop),
        *ResultLists(lookup).misused(loop, code),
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
    """Give the code by which a turn goes through or deals from its result, or has it judged."""
    place = next(n for n, x in enumerate(loop.body) if trial.call in ast.walk(x))
    own, later = loop.body[place], [x for x in loop.body[place + 1 :] if not totals.only_shows(x)]
    is_named = isinstance(own, ast.Assign) and own.value is trial.call
    results = syntax.writes(own) & set(loop.fresh) if is_named else set()
    derived, judging, is_totalled = set(results), list[Code](), False
    for statement in own, *later:
        count = len(judging)
        if isinstance(statement, ast.For | ast.While) and _reads(statement, results):
            yield from [trial.code.at(statement)] * loop_at(statement, loop.source).carries_state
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


def _further_draws(course: Course, loop: Loop) -> Iterator[Code]:
    """Give each loop that draws, for as many turns or over such items as the results decide."""
    lookup, code = course.run.lookup, course.places[0]
    results = changed_by(code.source.statement_of(loop.node)) - loop.all_indices - {*loop.fresh}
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


def _judged_totals(course: Course, loop: Loop) -> Iterator[Code]:
    """Give each test of the loop's total, unless that is averaged, and not by a loop around it."""
    code = course.places[0]
    statement = code.source.statement_of(loop.node)
    results = changed_by(statement) - loop.all_indices - {*loop.fresh}
    added = (x for x in loop.body if isinstance(x, ast.AugAssign) and type(x.value) is ast.Call)
    sums = {last_name(x.target) for x in added}
    if not (loop.names_trials or any(loop.is_averaged(at) for at in course.places)):
        for later in code.source.after(statement) if sums else ():
            for node in parts_of(later):
                is_size = last_name(getattr(node, "func", later)) == "abs"
                parts = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
                parts += vars(node)["args"] if is_size else ()
                yield from (code.at(node) for x in parts if last_name(x) in results & sums)
    for at, outer in course.sweeps():
        if at is code and outer.is_averaged() and not outer.uses_index and statement in outer.body:
            for later in outer.body[outer.body.index(statement) + 1 :]:
                tests = (x for x in parts_of(later) if isinstance(x, ast.Compare))
                if not totals.only_shows(later) and any(_reads(x, results) for x in tests):
                    yield code.at(later)
