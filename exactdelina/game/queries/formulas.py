"""A game with symbols, as a finite chain whose chances are ratios of polynomials in them."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError
from exactdelina.base.rationals import cleared
from exactdelina.base.spelling import Option
from exactdelina.bignum import mpq
from exactdelina.chains import graph, parametric
from exactdelina.chains.model import RewardStructure, both_rewards
from exactdelina.chains.parametric import Polynomial
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.checker import Checker
from exactdelina.game.checkers.results import order
from exactdelina.game.queries import measures, overview, views
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.queries.questions import Questions, test_for
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.parameters import RATIO, Parameter, Symbols, as_mpq, misused
from exactdelina.game.unbounded.recursive_checker import RecursiveChecker
from exactdelina.game.unbounded.walks import leaves_for_good

Edges = Sequence[tuple[int, int, Any]]  # a target, a weight at the point, and rewards
_TRIED = [mpq(37, 101), mpq(23, 97)], [mpq(1, 103), mpq(1, 139)]
_MOST_RESULTS = 12
_NUDGES = mpq(1008, 1009), mpq(1012, 1013)  # off a default, which may be just on a boundary


class Found(NamedTuple):
    """This element of the symbols' field holds where the conditions do, and no divisor is 0."""

    element: Any
    symbols: Symbols
    conditions: dict[Any, bool]
    divisors: list[Any]


def formulas(questions: Questions, asked: Sequence[tuple[str, Any]]) -> list[Found]:
    """Give the formula for each name of a method of `Game`, with any target."""
    builder = _parametric(questions.builder)
    assert builder.symbols
    finder = _Finder(Questions(builder, questions.view), builder.symbols)
    tested = list(builder.symbols.conditions)
    found = builder.ask(lambda: [finder.answer(*x) for x in asked])
    builder.ask(lambda: finder.require_each_symbol_to_count(tested))
    questions.builder.context.notes |= builder.context.notes
    return [
        Found(x, builder.symbols, dict(builder.symbols.conditions), finder.divisors) for x in found
    ]


def usual_questions(questions: Questions) -> list[tuple[str, Any]]:
    """Give the chance of True, or the moments, or else the chance of each of a few results."""
    own = Questions(_parametric(questions.builder), questions.view)

    def work() -> list[tuple[str, Any]]:
        own.is_closed()
        checker, results = own.totals.refresh(), list(own.totals.answers.values())
        never = [("forever", None)] * bool(checker.never and not views.is_conditional(own.view))
        if overview.are_all_true_or_false(own):
            return [("probability", True), *never]
        is_numeric = Parameter in map(type, results) or not overview.is_not_numeric(own)
        if is_numeric and not own.may_fail():
            return [("mean", None), ("variance", None)]
        if own.totals.other_answers or len(results) > _MOST_RESULTS:
            raise InputError(
                f"these results have no mean, and are too many to list; take one part with "
                f"{Option.PART}, or ask for the chance of one"
            )
        return [*(("probability", x) for x in sorted(results, key=order)), *never]

    return own.builder.ask(work)


def _parametric(old: Builder) -> Builder:
    """Give the game's builder at a point where it returns and no chance is cut off, if it can."""
    if not old.symbols:
        raise InputError(
            "no symbol reaches this game; give one for an argument or a global that it uses, as in "
            'Game(play, p=Symbol("p"))'
        )
    if old.aim or old.is_long_run:
        raise InputError("best play and the long run have no formulas; make a table with `solve`")
    return old.derived(_at_the_best_point)


def _at_the_best_point(old: Builder) -> Builder:
    symbols, fixed = old.symbols, old.setup_conditions
    assert symbols
    points = [symbols.point] if fixed else _points(old, symbols)
    for tries, point in enumerate([*points, points[0]] if points[1:] else points, 1):
        symbols.move_to(point)
        symbols.conditions |= fixed
        builder = Builder(old.call, old.line, old.heap, None, old.self_check, is_parametric=True)
        own, is_last = Questions(builder, ()), tries > len(points) or not points[1:]
        try:
            builder.ask(own.is_closed)
        except InputError:
            if is_last or not symbols.is_saturated:
                raise
        if not symbols.is_saturated and own.totals.answers:
            break
    return builder


def _points(builder: Builder, symbols: Symbols) -> list[Sequence[mpq]]:
    """Give the points to try, with the function's own defaults first."""
    defaults: Mapping[str, Any] = {}
    with suppress(TypeError, ValueError):
        defaults = {
            k: x.default for k, x in inspect.signature(builder.call.callee).parameters.items()
        }
    own = [meant(defaults.get(name), set()) for name in symbols.names]
    near = [
        mpq(x) * nudge if x else y for x, nudge, y in zip(own, _NUDGES, _TRIED[0], strict=False)
    ]
    return [near, *_TRIED] if any(own) else list(_TRIED)


class _Finder:
    def __init__(self, questions: Questions, symbols: Symbols) -> None:
        self.questions, self._symbols, self._field = questions, symbols, symbols.field
        self.divisors: list[Any] = []
        self._rows: dict[Any, tuple[Polynomial, list[Polynomial]]] = {}
        self._met: set[int] = set()  # the places of the symbols that are in a chance or a payoff

    def answer(self, name: str, target: Any) -> Any:
        questions, builder = self.questions, self.questions.builder
        if name == "forever":
            if views.is_conditional(questions.view):
                return self._field(0)
            return self._of(Measure(questions.failures, "never", is_complement=True)) * -1 + 1
        if name not in ("mean", "variance"):
            partition = Partition(builder, questions.view, _test_for(name, target))
            partition.needs_chain = True
            return self._share(Measure(partition, "group", True))
        if questions.may_fail():
            raise InputError(
                "the game may raise or never end, so it has no mean; game.given() is the game on "
                "condition that it returns"
            )
        mean = self._share(Measure(questions.totals, "power", 1))
        return (
            mean if name == "mean" else self._share(Measure(questions.totals, "power", 2)) - mean**2
        )

    def _share(self, measure: Measure) -> Any:
        found = self._of(measure)
        if not views.is_conditional(self.questions.view):
            return found
        if not (kept := self._of(Measure(measure.partition, "kept"))):
            raise InputError("no result meets the condition, so it is impossible; loosen it")
        self.divisors.append(kept.numer)
        return found / kept

    def _of(self, measure: Measure) -> Any:
        measures.closed(measure.partition)
        checker, total = measure.partition.refresh(), self._field(0)
        chain = _contracted(_edges(checker), set(checker.absorbing))
        for (structure, power), factors in measure.terms(checker).items():
            rows = {
                node: self._row(edges, structure if power else None)
                for node, edges in chain.items()
            }
            payoffs = {node: self._ratio(self._symbols.element(x)) for node, x in factors.items()}
            numerator, below = parametric.mean(rows, payoffs, power)
            divisors = [(self._polynomial(x), n) for x, n in below]
            self.divisors += (x for x, _ in divisors)
            denominator = prod((x**n for x, n in divisors), start=self._field.ring.one)
            total += self._field.new(self._polynomial(numerator), denominator)
        return total

    def _row(self, edges: Edges, structure: RewardStructure | None) -> parametric.Row:
        if (key := tuple(edge[1:] for edge in edges)) not in self._rows:
            shares = [
                prod(
                    (x[1] ** n for x, n in label if x[:1] == (RATIO,) and x[1:]),
                    start=self._field(int(weight)),
                )
                for weight, label in key
            ]
            shares = [x / int(sum(weight for weight, _ in key)) for x in shares]
            common = self._field.ring.one
            for share in shares:
                common = common.lcm(share.denom)
            total, *weights = self._whole(
                [common, *(x.numer * common.exquo(x.denom) for x in shares)]
            )
            self._rows[key] = total, weights
        total, weights = self._rows[key]
        pairs = zip(edges, weights, strict=True)
        return parametric.Row(
            total, [(x, w, dict(label).get(structure, 0)) for (x, _, label), w in pairs]
        )

    def _ratio(self, element: Any) -> tuple[Polynomial, Polynomial]:
        numerator, denominator = self._whole([element.numer, element.denom])
        return numerator, denominator

    def _whole(self, polynomials: Sequence[Any]) -> list[Polynomial]:
        """Give one multiple of some polynomials that has integer coefficients."""
        scale = cleared([as_mpq(x) for polynomial in polynomials for x in polynomial.values()])[1]
        self._met.update(
            i for x in polynomials for key in x for i, power in enumerate(key) if power
        )
        return [
            frozenset(((key[0], sum(key[1:])), int(as_mpq(x) * scale)) for key, x in y.items())
            for y in polynomials
        ]

    def _polynomial(self, terms: Polynomial) -> Any:
        return self._field.ring({key[: self._field.ngens]: x for key, x in terms})

    def require_each_symbol_to_count(self, tested: Sequence[Any]) -> None:
        """Refuse a symbol that was only compared, as a number of rounds would be."""
        symbols = self._symbols
        self.questions.totals.refresh()
        results = self.questions.totals.answers.values()
        payoffs = (x.element for x in results if type(x) is Parameter)
        for element in *payoffs, *(x for weights in symbols.picks for x in weights):
            self._whole([element.numer, element.denom])
        for place, name in enumerate(symbols.names):
            is_tested = any(x.numer.degree(place) > 0 for x in tested)
            if is_tested and place not in self._met and not symbols.is_saturated:
                line = symbols.first_test or self.questions.builder.line
                raise InputError(f"{line}: {misused([name])}")


def _test_for(name: str, target: Any) -> Callable[[Any], bool]:
    """Give a test of a result. One that has a symbol is really compared, which limits the range."""
    test = test_for(name, target)
    if name != "probability":
        return test
    return lambda value: bool(value == target) if _has_a_symbol(value) else test(value)


def _has_a_symbol(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value
    is_compound = isinstance(value, dict | list | tuple)
    return type(value) is Parameter or (is_compound and any(map(_has_a_symbol, parts)))


def _edges(checker: Checker) -> dict[int, Edges]:
    """Give the edges of each state that is not absorbing, if the chain is finite in effect."""
    if explorer := checker.chain:
        return {
            node: list(
                zip(
                    row,
                    explorer.weights[node],
                    explorer.rewards.get(node) or [()] * len(row),
                    strict=True,
                )
            )
            for node, row in enumerate(explorer.targets)
            if row
        }
    if type(checker) is RecursiveChecker and (jumps := leaves_for_good(checker.solution.chain)):
        return {**checker.solution.chain.rows, **{x: [(y, 1, ())] for x, y in jumps.items()}}
    why = checker.why_open() if not checker.is_closed else "this question needs endlessly many"
    raise InputError(f"a formula needs finitely many states, and {why}; make a table with `solve`")


def _contracted(chain: dict[int, Edges], absorbing: set[int]) -> dict[int, Edges]:
    """Leave out the states from which the game cannot end, and pass over those with one edge."""
    sources = defaultdict[int, list[int]](list)
    for node, edges in chain.items():
        for target, *_ in edges:
            sources[target].append(node)
    live = graph.reached(absorbing, sources)

    def onward(edges: Edges) -> Iterator[tuple[int, int, Any]]:
        for target, weight, label in edges:
            while target in live and len(chain.get(target, ())) == 1:
                target, _, more = chain[target][0]
                label = both_rewards(label, more)
            yield target, weight, label

    kept = (x for x in chain if x in live and (len(chain[x]) > 1 or not x))
    return {node: list(onward(chain[node])) for node in kept}
