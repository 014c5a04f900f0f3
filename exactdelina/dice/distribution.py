"""`Distribution`, the public face of both engines, and the two ways to get one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction

from exactdelina.base.arguments import RationalLike, integer, probability, rational, shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.rationals import short_text
from exactdelina.dice import algebra, limits, listing
from exactdelina.dice.endless import arithmetic as endless
from exactdelina.dice.endless.arithmetic import Law
from exactdelina.dice.endless.function import Endless
from exactdelina.dice.endless.pools import no_method
from exactdelina.dice.evaluate import evaluate
from exactdelina.dice.explosions import MAX_DEPTH, Exploding
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.real.number import Real


class Distribution:
    """The exact chances of the integer outcomes of a roll. It is immutable and hashable.

    Get one from `d` or `distribution`, or from a mapping of outcomes to weights. In arithmetic
    every operand is a new, independent roll: `x + x` is `x.sum_of(2)`, not `x * 2`.
    """

    __slots__ = ("_depth", "_law", "_notation")
    _law: Law
    _notation: str | None
    _depth: int | None

    def __init__(self, weights: Mapping[int, RationalLike]) -> None:
        if not isinstance(weights, Mapping):
            raise InputTypeError(f"weights must map outcomes to weights, not be {shown(weights)}")
        chances = {_outcome(k): rational("a weight", weight) for k, weight in weights.items()}
        if not any(chances.values()) or min(chances.values()) < 0:
            raise InputError("weights must not be negative, and at least one must be positive")
        self._law, self._notation, self._depth = table.of_chances(chances).reduced(), None, None

    @property
    def notation(self) -> str | None:
        """The canonical notation, for a roll made from notation or from `d(sides)`."""
        return self._notation

    @property
    def depth(self) -> int | None:
        """The depth at which explosions were cut, on request. None means exact."""
        return self._depth

    @property
    def lowest(self) -> int | None:
        """The lowest outcome, or None if there is no end downward."""
        return self._law.low

    @property
    def highest(self) -> int | None:
        """The highest outcome, or None if there is no end upward."""
        return self._law.high

    def probability(self, k: int) -> Fraction:
        """The chance of exactly k."""
        return self._law.probability(integer("the outcome", k))

    def at_least(self, k: int) -> Fraction:
        """The chance of k or more."""
        return self._law.at_least(integer("the outcome", k))

    def at_most(self, k: int) -> Fraction:
        """The chance of k or less."""
        return self._law.at_most(integer("the outcome", k))

    def items(self) -> Iterable[tuple[int, Fraction]]:
        """(outcome, chance) pairs, lowest first: a list, or an endless iterator if dice explode."""
        law = self._law
        if isinstance(law, Table):
            return [(outcome, law.probability(outcome)) for outcome in law.outcomes]
        if law.low is None:
            raise InputError("this roll has no lowest outcome; ask for probability(k) instead")
        return _endless_items(law, law.low)

    def mean(self) -> Fraction:
        """The expected value."""
        return self._law.mean()

    def variance(self) -> Fraction:
        """The mean squared distance from the mean."""
        return self._law.variance()

    def standard_deviation(self) -> Real:
        """The square root of the variance."""
        return Real(self.variance()).sqrt()

    def quantile(self, p: RationalLike) -> int:
        """The lowest outcome k with `at_most(k)` ≥ p."""
        return self._law.quantile(probability("p", p))

    def median(self) -> int:
        """`quantile(1/2)`: the lower of the two middle outcomes, where there are two."""
        return self.quantile(Fraction(1, 2))

    def mode(self) -> int:
        """The likeliest outcome; the lowest of them, where several tie."""
        return listing.mode(self._law)

    def beats(self, other: Distribution | int) -> Fraction:
        """The chance that this roll is strictly higher than the other."""
        return algebra.chance(self._law, ">", _operand(other)._law)

    def advantage(self) -> Distribution:
        """The higher of two rolls."""
        return self._best_of_two("adv")

    def disadvantage(self) -> Distribution:
        """The lower of two rolls."""
        return self._best_of_two("dis")

    def sum_of(self, n: int) -> Distribution:
        """The total of n rolls."""
        return self._then(algebra.sum_of(self._law, integer("n", n, 0)))

    def keep_highest(self, n: int, k: int) -> Distribution:
        """The total of the k highest of n rolls."""
        return self._keep(n, k, True)

    def keep_lowest(self, n: int, k: int) -> Distribution:
        """The total of the k lowest of n rolls."""
        return self._keep(n, k, False)

    def map(self, function: Callable[[int], int]) -> Distribution:
        """The distribution of `function(outcome)`, an integer or a `bool`. Finite rolls only."""

        def checked(outcome: int) -> int:
            result = function(outcome)
            return int(result) if isinstance(result, bool) else _outcome(result)

        return self._then(self._finite("map").mapped(checked))

    def given(self, predicate: Callable[[int], object]) -> Distribution:
        """The roll on condition that `predicate(outcome)` holds. Finite rolls only."""
        part = self._finite("given").where(predicate)
        if part is None:
            raise InputError("no outcome meets the condition, so it is impossible; loosen it")
        return self._then(part)

    def explode(
        self, on: Callable[[int], object] | int | None = None, *, depth: int | None = None
    ) -> Distribution:
        """Roll again and add, without end, on the highest outcome or on those that `on` picks.

        `on` is an outcome or a predicate. `depth` cuts the roll after that many explosions.
        """
        die, depth = self._finite("exploding again"), _checked_depth(depth)
        test = on if callable(on) else integer("on", die.high if on is None else on).__eq__
        return _made(Exploding(die, test, depth).total(), None, _shallower(depth, self._depth))

    def __add__(self, other: Distribution | int) -> Distribution:
        other = _operand(other)
        return self._then(algebra.total([self._law, other._law]), other)

    def __sub__(self, other: Distribution | int) -> Distribution:
        return self + -_operand(other)

    def __mul__(self, other: Distribution | int) -> Distribution:
        other = _operand(other)
        return self._then(algebra.product(self._law, other._law), other)

    def __floordiv__(self, other: Distribution | int) -> Distribution:
        other = _operand(other)
        return self._then(algebra.product(self._law, other._law, divide=True), other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: int) -> Distribution:
        return -self + other

    def __rfloordiv__(self, other: int) -> Distribution:
        return _operand(other) // self

    def __neg__(self) -> Distribution:
        return self._then(self._law.affine(-1, 0))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        a, b = self._law, other._law
        if isinstance(a, Table) and isinstance(b, Table):
            return list(a.reduced().pairs()) == list(b.reduced().pairs())
        return isinstance(a, Endless) and isinstance(b, Endless) and endless.equal(a, b)

    def __hash__(self) -> int:
        return hash((self.mean(), self.variance()))

    def __repr__(self) -> str:
        name = f" {label(self)}" if self._notation or self._depth is not None else ""
        return f"<Distribution{name}: {listing.extent(self._law)}, mean {short_text(self.mean())}>"

    def _repr_html_(self) -> str:
        return listing.html(self._law, label(self))

    def _then(self, law: Law, other: Distribution | None = None) -> Distribution:
        return _made(law, None, _shallower(self._depth, other._depth if other else None))

    def _keep(self, n: int, k: int, highest: bool) -> Distribution:
        n = integer("n", n, 0)
        return self._then(algebra.keep([(self._law, n)], integer("k", k, 0, n), highest))

    def _best_of_two(self, name: str) -> Distribution:
        law = algebra.keep([(self._law, 2)], 1, name == "adv")
        return _made(law, self._notation and f"{name}({self._notation})", self._depth)

    def _finite(self, what: str) -> Table:
        if not isinstance(self._law, Table):
            raise no_method(f"{what} on exploding dice")
        return self._law


def d(sides: int | Mapping[int, RationalLike]) -> Distribution:
    """A fair die numbered from 1, or a die from a mapping of faces to weights."""
    if isinstance(sides, Mapping):
        return Distribution(sides)
    sides = integer("sides", sides, 1, limits.MAX_OUTCOMES)
    return _made(table.die(sides), f"d{sides}", None)


def distribution(text: str, *, depth: int | None = None) -> Distribution:
    """The exact distribution of dice notation such as "4d6kh3" or "adv(d20) + 5".

    Explosions have no limit, unless `depth` asks to cut each die after that many.
    """
    node, depth = parse(text), _checked_depth(depth)
    notation = spell(node)
    explodes = "!" in notation.replace(" != ", "")
    return _made(evaluate(node, depth), notation, depth if explodes else None)


def as_distribution(roll: Distribution | str) -> Distribution:
    return roll if isinstance(roll, Distribution) else distribution(roll)


def law_of(roll: Distribution) -> Law:
    return roll._law


def label(roll: Distribution, fallback: str = "the roll") -> str:
    """A roll's name wherever it is shown. A cut is always part of it."""
    cut = "" if roll.depth is None else f" (cut at depth {roll.depth})"
    return (roll.notation or fallback) + cut


def _made(law: Law, notation: str | None, depth: int | None) -> Distribution:
    made = object.__new__(Distribution)
    made._law, made._notation, made._depth = law, notation, depth
    return made


def _operand(other: Distribution | int) -> Distribution:
    if isinstance(other, Distribution):
        return other
    return _made(table.constant(_outcome(other)), None, None)


def _outcome(value: object) -> int:
    outcome = integer("an outcome", value)
    if abs(outcome) > limits.MAX_VALUE:
        raise limits.too_large("has an outcome beyond 1e300")
    return outcome


def _checked_depth(depth: int | None) -> int | None:
    return None if depth is None else integer("depth", depth, 0, MAX_DEPTH)


def _shallower(*depths: int | None) -> int | None:
    return min((depth for depth in depths if depth is not None), default=None)


def _endless_items(law: Endless, outcome: int) -> Iterator[tuple[int, Fraction]]:
    for count in range(listing.MAX_ENDLESS_ITEMS):
        if chance := law.probability(law.expand(outcome + count * law.step)):
            yield outcome + count * law.step, chance
    raise LimitError(
        f"this roll has no end, and items() lists at most {listing.MAX_ENDLESS_ITEMS:,} "
        "steps of it; stop earlier with itertools.islice, or ask for probability(k)"
    )
