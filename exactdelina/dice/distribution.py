"""`Distribution`, the public face of both engines, and the two ways to get one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import NoReturn, Protocol, runtime_checkable

from exactdelina.base import arguments
from exactdelina.base.arguments import RationalLike, integer, probability, rational, shown
from exactdelina.base.budget import one_request
from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.base.layout import printable
from exactdelina.base.rationals import short_text
from exactdelina.base.showing import Shown
from exactdelina.dice import algebra, origin, plan, prices
from exactdelina.dice.evaluate import evaluate
from exactdelina.dice.explosions import Exploding, checked_depth, shallower
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law, cut_note, extent
from exactdelina.dice.notation.parser import read
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tree import Call, Dice, Keep, Negate, Node, explodes
from exactdelina.dice.origin import Origin
from exactdelina.real.number import Real


class Distribution(Shown):
    """The exact chances of the integer outcomes of a roll. It is immutable and hashable.

    Get one from `d` or `distribution`, or from a mapping of outcomes to weights. In arithmetic
    every operand is a new, independent roll: `x + x` is `x.sum_of(2)`, not `x * 2`.
    """

    __slots__ = ("_depth", "_law", "_name", "_notes", "_origin")
    _law: Law
    _origin: Origin | None
    _depth: int | None
    _name: str  # only on one that was given a name
    _notes: tuple[str, ...]  # likewise

    def __init__(self, weights: Mapping[int, RationalLike]) -> None:
        if not isinstance(weights, Mapping):
            raise InputTypeError(f"weights must map outcomes to weights, not be {shown(weights)}")
        chances = {_outcome(k): rational("a weight", weight) for k, weight in weights.items()}
        if not any(chances.values()) or min(chances.values()) < 0:
            raise InputError("weights must not be negative, and at least one must be positive")
        die = table.of_chances(chances).reduced()
        self._law, self._origin, self._depth = die, origin.of_weights(die), None

    @property
    def notation(self) -> str | None:
        """The canonical notation, for a roll made from notation or from `d(sides)`."""
        return spell(self._origin.tree) if self._origin and self._origin.written else None

    @property
    def notes(self) -> tuple[str, ...]:
        """A line each on text that was passed over, and on how other rollers would read it."""
        return getattr(self, "_notes", self._origin.notes if self._origin else ())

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
        return self._law.items()

    def mean(self) -> Fraction:
        """The expected value."""
        return self._law.mean()

    def variance(self) -> Fraction:
        """The mean squared distance from the mean."""
        return self._law.variance()

    def standard_deviation(self) -> Real:
        """The square root of the variance."""
        return Real(self.variance()).sqrt()

    @one_request
    def quantile(self, p: RationalLike) -> int:
        """The lowest outcome k with `at_most(k)` ≥ p."""
        return self._law.quantile(probability("p", p))

    def median(self) -> int:
        """`quantile(1/2)`: the lower of the two middle outcomes, where there are two."""
        return self.quantile(Fraction(1, 2))

    @one_request
    def mode(self) -> int:
        """The likeliest outcome; the lowest of them, where several tie."""
        return self._law.mode()

    @one_request
    def beats(self, other: Distribution | int) -> Fraction:
        """The chance that this roll is strictly higher than the other."""
        return algebra.chance(self._law, ">", _operand(other)._law)

    def advantage(self) -> Distribution:
        """The higher of two rolls."""
        return self._best_of_two("adv")

    def disadvantage(self) -> Distribution:
        """The lower of two rolls."""
        return self._best_of_two("dis")

    @one_request
    def sum_of(self, n: int | Distribution) -> Distribution:
        """The total of n rolls, where n may itself be rolled."""
        if isinstance(n, Distribution):
            law = plan.rolled_sum(self._law, n._law, label(n))
            made = origin.counted(n._origin, self._origin) if self._depth == n._depth else None
            return _made(law, made, shallower(self._depth, n._depth))
        n = integer("n", n, 0)
        return self._then(algebra.sum_of(self._law, n), origin.pool(self._origin, n, None))

    def keep_highest(self, n: int, k: int) -> Distribution:
        """The total of the k highest of n rolls."""
        return self._keep(n, k, True)

    def keep_lowest(self, n: int, k: int) -> Distribution:
        """The total of the k lowest of n rolls."""
        return self._keep(n, k, False)

    def map(self, function: Callable[[int], int]) -> Distribution:
        """The distribution of `function(outcome)`, an integer or a `bool`. Finite rolls only."""
        arguments.function("the argument of map", function)

        def checked(outcome: int) -> int:
            result = function(outcome)
            return int(result) if isinstance(result, bool) else _outcome(result)

        return self._then(self._finite("map").mapped(checked), None)

    def given(self, predicate: Callable[[int], object]) -> Distribution:
        """The roll on condition that `predicate(outcome)` holds. Finite rolls only."""
        part = self._finite("given").where(arguments.function("the argument of given", predicate))
        if part is None:
            raise InputError("no outcome meets the condition, so it is impossible; loosen it")
        return self._then(part, None)

    @one_request
    def explode(
        self, on: Callable[[int], object] | int | None = None, *, depth: int | None = None
    ) -> Distribution:
        """Roll again and add, without end, on the highest outcome or on those that `on` picks.

        `on` is an outcome or a predicate. `depth` cuts the roll after that many explosions.
        """
        die, depth = self._finite("exploding again"), checked_depth(depth)
        made = None
        if not callable(on):
            face = integer("on", die.high if on is None else on)
            on, made = face.__eq__, origin.exploded(self._origin, face)
        return _made(Exploding(die, on, depth).total(), made, shallower(depth, self._depth))

    def __add__(self, other: Distribution | int) -> Distribution:
        return self._with("+", _operand(other))

    def __sub__(self, other: Distribution | int) -> Distribution:
        return self._with("-", _operand(other))

    def __mul__(self, other: Distribution | int) -> Distribution:
        return self._with("*", _operand(other))

    def __floordiv__(self, other: Distribution | int) -> Distribution:
        return self._with("/", _operand(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: int) -> Distribution:
        return _operand(other) - self

    def __rfloordiv__(self, other: int) -> Distribution:
        return _operand(other) // self

    def __neg__(self) -> Distribution:
        return self._then(self._law.affine(-1, 0), origin.wrapped(self._origin, Negate))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        return algebra.equal(self._law, other._law)

    def __ge__(self, other: object) -> NoReturn:
        raise InputTypeError(
            "rolls have no order; for a chance, write roll.at_least(15), roll.at_most(15) or "
            "roll.beats(other)"
        )

    __gt__ = __le__ = __lt__ = __ge__

    def __hash__(self) -> int:
        return hash((self.mean(), self.variance()))

    def __repr__(self) -> str:
        name = f" {label(self)}" if self.notation or self._depth is not None else ""
        span = extent(self.lowest, self.highest)
        return f"<Distribution{name}: {span}, mean {short_text(self.mean())}>"

    def _then(self, law: Law, made: Origin | None) -> Distribution:
        return _made(law, made, self._depth)

    @one_request
    def _with(self, sign: str, other: Distribution) -> Distribution:
        a, b = self._law, other._law
        if sign in "+-":
            law = algebra.total([a, b if sign == "+" else b.affine(-1, 0)])
        else:
            law = algebra.product(a, b, sign == "/")
        # One tree has one depth for all its explosions.
        depths = {x._depth for x in (self, other) if x._origin and x._origin.explodes}
        made = origin.joined(self._origin, sign, other._origin) if len(depths) < 2 else None
        return _made(law, made, shallower(self._depth, other._depth))

    @one_request
    def _keep(self, n: int, k: int, highest: bool) -> Distribution:
        n = integer("n", n, 0)
        k = integer("k", k, 0, n)
        law = algebra.keep([(self._law, n)], k, highest)
        return self._then(law, origin.pool(self._origin, n, Keep(False, highest, k)))

    @one_request
    def _best_of_two(self, name: str) -> Distribution:
        made = origin.wrapped(self._origin, lambda tree: Call(name, (tree,)))
        if made and self._origin:
            made = made._replace(written=self._origin.written)
        return self._then(algebra.keep([(self._law, 2)], 1, name == "adv"), made)

    def _finite(self, what: str) -> Table:
        return algebra.finite(self._law, f"{what} on exploding dice")


def d(sides: int | Mapping[int, RationalLike]) -> Distribution:
    """A fair die numbered from 1, or a die from a mapping of faces to weights."""
    if isinstance(sides, Mapping):
        return Distribution(sides)
    sides = integer("sides", sides, 1, prices.MAX_OUTCOMES)
    return _made(table.die(sides), Origin(Dice(1, sides), written=True), None)


@one_request
def distribution(text: str, *, depth: int | None = None) -> Distribution:
    """The exact distribution of dice notation such as "4d6kh3" or "adv(d20) + 5".

    Explosions have no limit, unless `depth` asks to cut each die after that many.
    """
    (node, notes), depth = read(text), checked_depth(depth)
    made = Origin(node, explodes(node), written=True, notes=notes)
    return _made(evaluate(node, depth), made, depth if made.explodes else None)


@runtime_checkable
class Distributed(Protocol):
    """A `Game`, which lies above this layer."""

    def distribution(self) -> Distribution: ...


Roll = Distribution | Distributed | str


def as_distribution(roll: Roll) -> Distribution:
    if isinstance(roll, Distribution):
        return roll
    return roll.distribution() if isinstance(roll, Distributed) else distribution(roll)


def law_of(roll: Distribution) -> Law:
    return roll._law


def tree_of(roll: Distribution, purpose: str) -> Node:
    if roll._origin is None:
        raise InputError(
            f"{purpose} needs the dice behind a roll, which map, given and a predicate hide; "
            "give the roll as notation, or build it from d() with operators"
        )
    return roll._origin.tree


def label(roll: Distribution, fallback: str = "the roll") -> str:
    """A roll's name wherever it is shown. A cut is always part of it."""
    return (getattr(roll, "_name", "") or roll.notation or fallback) + cut_note(roll.depth)


def named(roll: Distribution, name: str, notes: Iterable[str] = ()) -> Distribution:
    if not name:
        return roll
    made = _made(roll._law, roll._origin, roll._depth)
    made._name, made._notes = printable(name), (*roll.notes, *notes)
    return made


def _made(law: Law, made: Origin | None, depth: int | None) -> Distribution:
    roll = object.__new__(Distribution)
    roll._law, roll._origin, roll._depth = law, made, depth
    return roll


def _operand(other: Distribution | int) -> Distribution:
    if isinstance(other, Distribution):
        return other
    value = _outcome(other)
    return _made(table.constant(value), origin.constant(value), None)


def _outcome(value: object) -> int:
    outcome = integer("an outcome", value)
    prices.allow_value(abs(outcome))
    return outcome
