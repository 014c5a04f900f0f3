"""What has been found of a game so far, by which a report chooses what to show."""

from fractions import Fraction
from numbers import Real
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.game.checkers.explicit import FRONTIER_BITS
from exactdelina.game.checkers.results import Counted
from exactdelina.game.queries import views
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.questions import Questions
from exactdelina.game.runtime.floats import meant


def unexplored(questions: Questions) -> mpq:
    """Bound the chance of reaching the frontier."""
    return mpq(sum(questions.totals.refresh().unexplored(FRONTIER_BITS)))


def forever_so_far(questions: Questions) -> tuple[mpq, mpq]:
    """Bound the chance of never ending."""
    if views.is_conditional(questions.view):
        return mpq(0), mpq(0)
    return Measure(questions.failures, "never").bounds(FRONTIER_BITS)[:2]


def mean_so_far(questions: Questions) -> tuple[mpq, mpq]:
    """Bound the mean over the absorbing states that have been found."""
    nothing = Fraction(0), Fraction(0)
    top = Measure(questions.totals, "power", 1, nothing).bounds(FRONTIER_BITS)
    bottom = Measure(questions.totals, "kept", None, nothing).bounds(FRONTIER_BITS)
    corners = [a / b for a in top[:2] for b in bottom[:2]]
    return min(corners), max(corners)


def _samples(questions: Questions) -> list[Any]:
    questions.is_closed()
    return [*questions.totals.answers.values(), *questions.totals.other_answers]


def is_not_numeric(questions: Questions) -> bool:
    samples = _samples(questions)
    values = (x for x in samples if type(x) is not Counted)
    return not samples or any(meant(x, set()) is None for x in values)


def are_all_true_or_false(questions: Questions) -> bool:
    return set(map(type, _samples(questions))) == {bool}


def has_few_results(questions: Questions, most: int) -> bool:
    partition = questions.totals
    return questions.is_closed() and not partition.other_answers and len(partition.groups) <= most


def parts(questions: Questions) -> list[Any]:
    """Give the indices or keys, if all results are tuples, lists or dicts of one shape."""
    shapes = set(map(_keys, _samples(questions)))
    return list(shapes.pop()) if len(shapes) == 1 else []


def _keys(result: Any) -> tuple[Any, ...]:
    if isinstance(result, tuple | list):
        return tuple(range(len(result)))
    return tuple(result) if type(result) is dict else ()


def rest_is_above(questions: Questions) -> bool:
    """Tell whether every result that was not listed is higher than those that were."""
    partition = questions.results
    if not partition.refresh().is_closed or not partition.groups or partition.continuous:
        return False
    if not all(isinstance(x, Real) for x in partition.answers.values()):
        return False
    top = max(partition.answers.values())
    return all(
        type(x) is Counted and x.scale > 0 and x.low > (top - x.shift) // x.scale
        for x in partition.rest.values()
    )
