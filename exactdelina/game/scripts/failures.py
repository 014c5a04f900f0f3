"""A script that exits or raises before any trials begin."""

import ast
from types import TracebackType

from exactdelina.base.errors import InputError
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import changes
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.execution import Execution, Stop
from exactdelina.game.scripts.flow import header_of
from exactdelina.game.scripts.lookup import Code, block
from exactdelina.game.scripts.marks import Taint
from exactdelina.game.scripts.request import Request, pin
from exactdelina.game.scripts.sources import last_name

_MOST_WORDS = 4
_OF_PYTHON_2 = "xrange", "raw_input", "unicode", "long", "reduce", "cmp"


def recover(run: Execution, request: Request, error: BaseException) -> None:
    """Return if the script only exited, or may have failed over something that we made up for it.

    In the second case, whatever the code that did not get to run may change is tainted.
    """
    is_success = isinstance(error, SystemExit) and not error.code
    course = Course(run, [(x.tb_frame, x.tb_lasti) for x in _steps(run, error)], None)
    if _may_lack_words(run, course, error) and run.plan.words < _MOST_WORDS:
        raise Stop(run.plan._replace(words=run.plan.words + 1))
    pin(run, request.values.keys() & run.source.assigned_globals)
    if not run.made_up and not run.plan.words:
        if is_success:
            return
        raise explained(run, error)
    cause = run.made_up or Taint("comes from the command line")
    for code in *map(_unfinished, course.places), *course.remaining:
        for change in changes.possible_changes([code], [code]):
            run.taint.mark(change, cause)
        run.taint.taint_callees(code, cause)


def _may_lack_words(run: Execution, course: Course, error: BaseException) -> bool:
    """Tell whether the script may have stopped for want of arguments on its command line."""
    nodes: list[ast.AST] = run.source.nodes
    if not isinstance(error, IndexError):
        around = (x for at in course.places for x in (at.node, *at.source.ancestors(at.node)))
        heads = (x for x in around if isinstance(x, ast.stmt) and not isinstance(x, syntax.Scoped))
        nodes = [part for x in heads for head in header_of(x) for part in ast.walk(head)]
    return any(last_name(node) in ("argv", "parse_args") for node in nodes)


def _unfinished(place: Code) -> Code:
    """Give the statement that a frame was at, or the outermost loop around that."""
    around = (place.node, *place.source.ancestors(place.node))
    statements = [x for x in around if isinstance(x, ast.stmt) and x is not place.scope]
    loops = [x for x in statements if isinstance(x, ast.For | ast.While)]
    return place.at(block(loops[-1:] or statements[:1]))


def _steps(run: Execution, error: BaseException) -> list[TracebackType]:
    """Give the script's part of the traceback, from the inside out."""
    steps, step = list[TracebackType](), error.__traceback__
    while step:
        steps[:0] = [step] * (step.tb_frame.f_code.co_filename in run.lookup.modules)
        step = step.tb_next
    return steps


def explained(run: Execution, error: BaseException) -> InputError:
    causes = (x for _, found in run.taint.marks for x in found if x.origin)
    if cause := min(causes, key=lambda x: x.origin, default=None):
        return InputError(f"`{cause.origin}` {cause.reason}; give {cause.origin}=VALUE")
    blame = f", perhaps as a value {run.made_up.reason}" if run.made_up else ""
    where, what = line_of(run, error), what_happened(error)
    return InputError(f"{where}: {what}{blame}; the script must run as far as its trials")


def line_of(run: Execution, error: BaseException) -> Line:
    step = _steps(run, error)[0]
    return Line(step.tb_frame.f_code.co_filename, step.tb_lineno)


def what_happened(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "the script exits here"
    is_old = isinstance(error, NameError) and error.name in _OF_PYTHON_2
    return f"{type(error).__name__}: {error}" + ", as it is written for Python 2" * is_old
