"""NumPy's reductions: within one trial they make a term, and over the trials a number."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from exactdelina.game.scripts.ideal.samples import Sample, count_of
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.real.number import Real


def plus(a: Any, b: Any) -> Any:
    return Term("{} + {}", a, b)


def _folded(template: str, start: Any = None) -> Callable[[list[Any]], Any]:
    """Take the items one at a time, so that the states only hold what has been found so far."""
    first = [] if start is None else [start]
    return lambda items: reduce(lambda a, b: Term(template, a, b), [*first, *items])


def in_order(items: list[Any]) -> list[Term]:
    row = Term.listing("sorted([*])", items)
    return [Term("{}[{}]", row, place) for place in range(len(items))]


WITHIN: dict[str, Callable[[list[Any]], Any]] = {
    "sum": _folded("{} + {}", 0),
    "prod": _folded("{} * {}", 1),
    "count_nonzero": _folded("{} + bool({})", 0),
    "max": _folded("max({}, {})"),
    "min": _folded("min({}, {})"),
    "any": _folded("{} | bool({})", False),
    "all": _folded("{} & bool({})", True),
    "mean": lambda items: Term("{} / {}", WITHIN["sum"](items), len(items)),
}
OVER: dict[str, Callable[[Sample], Any]] = {
    "sum": Sample.total,
    "mean": Sample.mean,
    "var": Sample.variance,
    "std": Sample.deviation,
    "median": lambda x: x.quantile(0.5),
    "count_nonzero": lambda x: count_of(x.size, x.law.chance(bool)),
    "max": lambda x: x.extreme(True),
    "min": lambda x: x.extreme(False),
    "any": lambda x: x.law.chance(bool) > 0,
    "all": lambda x: x.law.chance(operator.not_) == Real(0),
}
REDUCTIONS = {*WITHIN, *OVER, "argmax", "argmin", "ptp"}
