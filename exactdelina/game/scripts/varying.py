"""Which variables may have other values in a script's next experiment than in this one."""

import ast
from collections.abc import Collection, Iterable, Iterator

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import changes
from exactdelina.game.scripts.course import Course, picked_turn
from exactdelina.game.scripts.lookup import Code, parts_of
from exactdelina.game.scripts.sources import (
    arguments_for,
    first_line,
    is_call_of,
    locals_of,
    root_name,
)

Varied = dict[str, int]  # with a line that varies each
Altered = dict[tuple[int, str | None], int]  # likewise, by the key of each change


def varied_at(course: Course) -> Varied:
    """Give those of the innermost frame, by following them in from the outermost."""
    run, places = course.run, course.places
    between = [*course.before_later_trials(), *course.meanwhile]
    pieces = run.lookup.run_by(between)
    shared = {
        change.text: first_line(code.node)
        for code in between
        for change in changes.possible_changes(run.lookup.run_by([code]), ())
        if change.holder is code.shared and change.name
    }
    altered = _altered(course, [*between, *course.around()])
    varied: Varied = {}
    for depth, at in reversed(list(enumerate(places))):
        caller = places[depth + 1] if depth + 1 < len(places) else at
        if caller.scope is not at.scope:  # else this is a comprehension of the same scope
            varied = _passed_on(course, varied, caller, at, pieces, altered)
        varied |= {name: line for name, line in shared.items() if name not in locals_of(at.scope)}
        for code in (x for x in between if x.scope is at.scope):
            varied |= dict.fromkeys(syntax.writes(code.node), first_line(code.node))
        for loop in (x for place, x in course.sweeps() if place is at):
            names = syntax.writes(loop.node) | loop.all_indices
            if course.is_pinned(loop):  # only what its earlier turns would have passed on
                names -= picked_turn(at, loop).settled
            varied |= dict.fromkeys(names, loop.node.lineno)
        varied = _derived(varied, at, run.pinned_names, altered)
    return varied


def _altered(course: Course, codes: Iterable[Code]) -> Altered:
    """Find what the code may change in place, so that what was read out of it goes stale."""
    found: Altered = {}
    for code in codes:
        pieces = course.run.lookup.run_by([code])
        for change in changes.possible_changes(pieces, pieces):
            if change.text not in course.run.pinned_names:
                found.setdefault(change.key, first_line(code.node))
    return found


def _stale(code: Code, altered: Altered) -> Iterator[int]:
    """A bare name passes on the object itself, whose changes the game is checked for."""
    if altered and not isinstance(code.node, ast.Name | ast.FunctionDef):
        yield from (altered[key] for key in changes.places_read(code) if key in altered)


def _passed_on(
    course: Course,
    varied: Varied,
    caller: Code,
    callee: Code,
    later: Collection[Code],
    altered: Altered,
) -> Varied:
    function, call = callee.scope, caller.node
    if not isinstance(function, ast.FunctionDef | ast.Lambda):
        return {}
    found = {name: line for name, line in varied.items() if name not in locals_of(function)}
    others = [x.at(y) for x in later for y in parts_of(x.node) if is_call_of(function, y)]
    for name in syntax.parameters(function.args):
        if isinstance(function, ast.FunctionDef) and is_call_of(function, call):
            lines = list(_differences(name, function, caller, others, varied))
            given = arguments_for(name, function, call)
            lines += (line for x in given for line in _stale(caller.at(x), altered))
        else:
            comes_again = any(code.node is function for code in later)
            lines = [first_line(caller.node)] * (
                comes_again or course.is_called_back(caller, callee)
            )
            lines += (varied[x.id] for x in syntax.reads(call) if x.id in varied)
        found |= {name: lines[0]} if lines else {}
    return found


def _differences(
    name: str, function: ast.FunctionDef, call: Code, others: list[Code], varied: Varied
) -> Iterator[int]:
    """Give the lines at which a parameter may get another argument than in this call."""
    given = arguments_for(name, function, call.node)
    read = {x.id for arg in given for x in syntax.reads(arg)}
    yield from (varied[x] for x in sorted(read & varied.keys()))
    for other in others:
        theirs = arguments_for(name, function, other.node)
        is_shadowed = other.scope is not call.scope and read & {
            *locals_of(other.scope),
            *locals_of(call.scope),
        }
        if is_shadowed or list(map(ast.unparse, theirs)) != list(map(ast.unparse, given)):
            yield first_line(other.node)


def _derived(varied: Varied, at: Code, pinned: Collection[str], altered: Altered) -> Varied:
    """Add the locals that are worked out from varied ones, before the place that the code is at."""
    varied = {name: line for name, line in varied.items() if name not in pinned}
    around = [at.node, *at.source.ancestors(at.node)]
    blocks = (part for node in around[:0:-1] for part in ast.iter_child_nodes(node))
    for part in blocks if isinstance(at.scope, ast.FunctionDef) else ():
        if part in around or getattr(part, "lineno", 0) > getattr(at.node, "lineno", 0):
            continue
        lines = [varied[x.id] for x in syntax.reads(part) if x.id in varied]
        lines += (varied[x.id] for x in _tested(part, at) if x.id in varied)
        lines += _stale(at.at(part), altered)
        changed = {root_name(x.target) for x in changes.mutations(part)}
        if isinstance(part, ast.Expr) and isinstance(part.value, ast.Call):
            changed.add(root_name(part.value.func) * isinstance(part.value.func, ast.Attribute))
        own = syntax.writes(part) | changed & locals_of(at.scope)
        for name in own - set(pinned) if lines else ():
            varied.setdefault(name, lines[0])
    return varied


def _tested(node: ast.AST, at: Code) -> Iterator[ast.Name]:
    """Give the names in the tests on which it depends whether the node runs."""
    for around in at.source.ancestors(node):
        yield from syntax.reads(around.test) if isinstance(around, ast.If) else ()
