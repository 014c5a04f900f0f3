"""What `game[k]`, `map` and `given` make of a result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, NamedTuple

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.game.checkers.results import by_value, has_draws, totals_in
from exactdelina.game.runtime.context import NewCut, NewDraw, Refusal, current
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.uniform.refusals import NotExact

DROPPED = object()  # for a result that fails a condition


class Stage(NamedTuple):
    """A stage is one index, `map` or `given`.

    `heap` is the function's, as it was when the stage was made.
    """

    kind: Literal["part", "map", "given"]
    detail: Any
    heap: Heap | None = None


View = tuple[Stage, ...]


def is_conditional(view: View) -> bool:
    return any(stage.kind == "given" for stage in view)


def seen_through(view: View, results: Sequence[Any]) -> list[Any]:
    """Give what the view makes of each result.

    Draws must be intercepted, so that one is refused.
    """
    values, context = list(results), current()
    context.is_viewing, before = True, context.is_viewing
    try:
        for stage in view:
            with _inside(stage) as function:
                values = [x if x is DROPPED else _applied(stage, function, x) for x in values]
    finally:
        context.is_viewing = before
    return values


@contextmanager
def _inside(stage: Stage) -> Iterator[Any]:
    with ExitStack() as stack:
        if stage.heap:
            stack.enter_context(stage.heap.entered())
        yield stage.heap.made_ideal([stage.detail])[0] if stage.heap else stage.detail


def _applied(stage: Stage, function: Callable[[Any], Any] | None, value: Any) -> Any:
    if stage.kind == "part":
        try:
            return value[stage.detail]
        except (LookupError, TypeError, AttributeError):
            if isinstance(stage.detail, str) and stage.detail in getattr(value, "_fields", ()):
                return getattr(value, stage.detail)
            raise InputError(
                f"the result {named(value)} has no part {stage.detail!r}; return the same shape "
                "every time, or keep some results with given(...)"
            ) from None
    if function is None:
        return value
    try:
        answer = function(value)
        answer = answer if stage.kind == "map" else value if answer else DROPPED
        if signal := current().signal:
            raise signal
    except (NewCut, NotExact):
        raise
    except (NewDraw, Refusal):
        raise InputError(
            f"the function given to {stage.kind} draws, or depends on more than the result; "
            "make that a part of the game"
        ) from None
    except Exception as error:
        if signal := current().signal:
            raise signal from None
        raise InputError(
            f"the function given to {stage.kind} raised {type(error).__name__} ({error}) "
            f"for the result {named(value)}"
        ) from error
    finally:
        if stage.heap:
            stage.heap.reset()
    return answer


def named(value: Any) -> str:
    if has_draws(by_value(value)):
        return "with a continuous number in it"
    return "with a count in it" if any(True for _ in totals_in(by_value(value))) else shown(value)
