"""`Law`: the distribution of one value of a trial, as a view of a solved game."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from exactdelina.base.errors import UndecidedError
from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.callees import Call
from exactdelina.game.checkers.results import Counted, by_value, order
from exactdelina.game.frontend import generated
from exactdelina.game.queries import self_check, views
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.questions import Listed, Questions
from exactdelina.game.queries.views import Stage
from exactdelina.game.runtime.context import playing
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import Line
from exactdelina.game.runtime.uniform.joint import Joint
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw
from exactdelina.game.scripts.ideal.unknown import NoIdealValue, stop
from exactdelina.real.number import Real

Pairs = Sequence[tuple[Any, Real]]
_SHORT_FRACTION_WORK = 400_000
_TAIL = Fraction(1, 1000)
_FLOAT_GAP = mpq(1, 2**40)
DRAW = "_values[_choices(_places, _weights)[0]]"


class Origin(NamedTuple):
    """This is one run of trials. `seedings` counts the seeds that the script had set before it.

    If the trials were drawn all at once, it has the `line` of that and their number.
    """

    number: int
    seedings: int
    line: Line | None = None
    trials: Any = 0


class Law:
    """It comes from the trials in `origins`, whose values may be independent of each other."""

    def __init__(
        self, questions: Questions, origins: frozenset[Origin], is_independent: bool = True
    ) -> None:
        self.questions = Questions(questions.builder, questions.view, _SHORT_FRACTION_WORK)
        self.origins, self.is_independent = origins, is_independent

    def _then(self, stage: Stage) -> "Law":
        view = Questions(self.questions.builder, (*self.questions.view, stage))
        return Law(view, self.origins, self.is_independent)

    def part(self, key: Any) -> "Law":
        return self._then(Stage("part", key))

    def map(self, function: Callable[[Any], Any], heap: Heap | None = None) -> "Law":
        """A function of the user's comes with its heap."""
        return self._then(Stage("map", function, heap))

    def given(self, test: Callable[[Any], Any]) -> "Law":
        return self._then(Stage("given", test))

    def reordered(self) -> "Law":
        """Give the same law for values in another order, which no longer go with their trials."""
        made = self.given(lambda _: True)
        made.is_independent = False
        return made

    def chance(self, test: Callable[[Any], Any]) -> Real:
        return self.map(lambda x: bool(test(x))).questions.asked("probability", True)[0]

    @cached_property
    def mean(self) -> Real:
        return _finite(self.questions.mean(), "mean")

    @cached_property
    def variance(self) -> Real:
        return _finite(self.questions.variance(), "variance")

    @cached_property
    def examples(self) -> list[Any]:
        """Give the values that have been found. A count that is a reward is one of its type."""

        def work() -> list[Any]:
            self.questions.is_closed()
            partition = self.questions.totals
            partition.refresh()
            return [*partition.answers.values(), *map(_example, partition.other_answers)]

        return self.questions.builder.ask(work)

    @property
    def has_mean(self) -> bool:
        with suppress(NoIdealValue, UndecidedError):
            return self.mean is not None
        return False

    def spread(self, trials: float) -> float:
        """Give the standard deviation of the sum of that many values, if they are independent."""
        variance = self.questions.variance()
        return math.sqrt(trials * float(variance)) if self.is_independent else math.inf

    @cached_property
    def listed(self) -> Listed:
        return self.questions.listed(_TAIL)

    @property
    def pairs(self) -> Pairs:
        """Give every value with its chance, lowest first."""
        if not self.listed.is_complete:
            stop("this needs every result, and there are endlessly many")
        return self.listed.pairs

    def names_for_a_draw(self) -> dict[str, Any]:
        """Give the variables with which the code in `DRAW` draws one value."""
        if not self.is_continuous:
            return _table(self.pairs)
        names = _table(self.questions.builder.ask(self._with_densities))
        return names | {"_values": _Continuous(names["_values"])}

    @property
    def is_continuous(self) -> bool:
        return not self.listed.is_complete and bool(self.questions.results.continuous)

    def _with_densities(self) -> Pairs:
        """Give the values that stand alone, and the distribution of each continuous one."""
        questions, partition = self.questions, self.questions.results
        if not partition.refresh().is_closed or partition.rest:
            stop("this needs every result, and there are endlessly many")
        if not all(x and x.cumulative for x in partition.continuous.values()):
            stop("these results are put together with others only if each is one sum of draws")
        leaves = partition.continuous.items()
        found = [(x, questions.share(Measure(partition, "leaf", leaf))) for leaf, x in leaves]
        return [*self.listed.pairs, *found]

    def flattened(self) -> "Law":
        """Give the law of one item among all that are in this law's lists."""
        items = merged((item, chance) for value, chance in self.pairs for item in value)
        body = [generated.line(f"return {DRAW}")]
        return law_of_code(body, _table(items), self.questions.builder.line, self.origins, False)


class _Continuous:
    """It is a table of values, in which a look at a `Joint` draws a new number from it."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = values

    def __getitem__(self, place: int) -> Any:
        if type(joint := self._values[place]) is not Joint:
            return joint
        if playing.context:
            playing.context.has_uniforms = True
            return ContinuousDraw(False, joint.fresh()[0])
        assert joint.cumulative
        return float(joint.cumulative.near_quantile(mpq(random.random()), mpq(1, 2), _FLOAT_GAP))


def _example(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_example, value))
    return value.__class__() if type(value) is Counted else value


def _finite(value: Real | float, name: str) -> Real:
    return stop(f"the {name} is infinite") if isinstance(value, float) else value


def merged(pairs: Iterable[tuple[Any, Real]]) -> list[tuple[Any, Real]]:
    """Add up the numbers that go with equal values, and sort by those values."""
    found: dict[Any, tuple[Any, Real]] = {}
    for value, number in pairs:
        first, total = found.get(key := by_value(value), (value, 0))
        found[key] = first, number + total
    return sorted(found.values(), key=lambda pair: order(pair[0]))


def _table(pairs: Pairs) -> dict[str, Any]:
    chances = [chance.exact or stop("these chances have no known fractions") for _, chance in pairs]
    return {
        "_values": tuple(map(itemgetter(0), pairs)),
        "_places": range(len(pairs)),
        "_weights": tuple(map(int, cleared(chances)[0])),
        "_choices": random.choices,
    }


def law_of_code(
    body: Any, names: dict[str, Any], line: Line, origins: frozenset[Origin], is_independent: bool
) -> Law:
    """Solve statements of our own, which see these names."""
    definition = generated.definition_of("trial", "", body)
    function = generated.function_from(definition, {"__name__": "__main__", **names}, {}, line)
    builder = Builder(Call(function, (), ()), line, self_check=self_check.check)
    builder.heap.constants.in_results = {}
    return Law(Questions(builder, ()), origins, is_independent)


def jointly(laws: Sequence[Law]) -> Law | None:
    """Give the law of a tuple of values, if they are all read off one and the same trial."""
    builder, every = laws[0].questions.builder, [x.questions.view for x in laws]
    size = min(map(len, every))
    common = next((n for n in range(size) if any(x[n] is not every[0][n] for x in every)), size)
    rests = [view[common:] for view in every]
    if any(x.questions.builder is not builder for x in laws) or any(
        map(views.is_conditional, rests)
    ):
        return None
    shared = Law(Questions(builder, every[0][:common]), laws[0].origins, laws[0].is_independent)
    return shared.map(lambda x: tuple(views.seen_through(rest, [x])[0] for rest in rests))
