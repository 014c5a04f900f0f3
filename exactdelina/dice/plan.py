"""Operations that are priced now and run later, so that a whole roll is refused before it starts.

These are `algebra`'s operations, on plans. A roll with no end has no shape to price it by, so
what is built on it pays step by step as it runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import gcd

from exactdelina.base import budget
from exactdelina.base.errors import InputError, LimitError
from exactdelina.dice import algebra, prices
from exactdelina.dice.finite import table
from exactdelina.dice.law import Law
from exactdelina.dice.notation.tree import Count, Keep
from exactdelina.dice.prices import Estimate
from exactdelina.dice.shape import Shape, slots

MAX_EXPLODING_COUNTS = 100
_YES_OR_NO = Shape(0, 1, 1, 2, 0)
_PRICE_OF_A_PLAN = 15


@dataclass(slots=True)
class Plan:
    make: Callable[..., Law]  # given the laws of the inputs
    inputs: Sequence["Plan"]
    shape: Shape | None
    price: float  # that of the inputs included
    at: int = 0  # the column to blame for an error


def step(make: Callable[..., Law], inputs: Sequence[Plan], estimate: Estimate | None) -> Plan:
    shape, price = estimate or (None, 0)
    price += sum(plan.price for plan in inputs)
    if shape:
        prices.allow(shape)
        prices.foresee(price)
    return Plan(make, inputs, shape, price)


def run(plan: Plan) -> Law:
    """With a stack of its own, as a long product is a deep plan."""
    laws: list[Law] = []
    pending = [(plan, False)]
    while pending:
        plan, ready = pending.pop()
        if not ready and plan.inputs:
            pending += [(plan, True), *((inner, False) for inner in reversed(plan.inputs))]
            continue
        first = len(laws) - len(plan.inputs)
        try:
            laws[first:] = [plan.make(*laws[first:])]
        except InputError as error:
            if plan.at and not isinstance(error, LimitError) and error.column is None:
                error.args, error.column = (f"column {plan.at + 1}: {error}",), plan.at + 1
            raise
    return laws[0]


def known(law: table.Table) -> Plan:
    return step(lambda: law, (), (law.shape, 0))


def negated(plan: Plan) -> Plan:
    shape = plan.shape
    estimate = shape and (shape._replace(low=-shape.high, high=-shape.low), shape.size * 0.1)
    return step(lambda law: law.affine(-1, 0), [plan], estimate)


def absolute(plan: Plan) -> Plan:
    estimate = None
    if shape := plan.shape:
        low, high = max(shape.low, -shape.high, 0), max(shape.high, -shape.low)
        spacing = gcd(shape.step, shape.low)
        estimate = (
            Shape(low - low % (spacing or 1), high, spacing, shape.size, shape.bits),
            shape.size,
        )
    return step(algebra.absolute, [plan], estimate)


def total(plans: Sequence[Plan]) -> Plan:
    if len(plans) == 1:
        return plans[0]
    estimate = _total([(plan.shape, 1) for plan in plans if plan.shape])
    whole = step(lambda *laws: algebra.total(laws), plans, estimate)
    whole.shape = whole.shape if all(plan.shape for plan in plans) else None
    return whole


def _total(groups: Sequence[tuple[Shape, int]]) -> Estimate | None:
    """In the order that `algebra.total` adds them."""
    steps = [prices.sum_of(shape, count) for shape, count in groups]
    for i in range(0, 2 * len(steps) - 2, 2):
        steps.append(prices.add(steps[i][0], steps[i + 1][0]))
    return (steps[-1][0], sum(price for _, price in steps)) if steps else None


def sum_of(plan: Plan, n: int) -> Plan:
    return plan if n == 1 else selected([(plan, n)], None, None)


def product(a: Plan, b: Plan, divide: bool) -> Plan:
    estimate = a.shape and b.shape and prices.product(a.shape, b.shape, divide)
    return step(lambda x, y: algebra.product(x, y, divide), [a, b], estimate)


def comparison(a: Plan, relation: str, b: Plan) -> Plan:
    """1 where the relation holds, else 0."""
    estimate = None
    if a.shape and b.shape:
        estimate = _YES_OR_NO._replace(bits=a.shape.bits + b.shape.bits), a.shape.size
    return step(lambda x, y: table.chance(algebra.chance(x, relation, y)), [a, b], estimate)


def selected(groups: Sequence[tuple[Plan, int]], keep: Keep | None, success: Count | None) -> Plan:
    counts = [count for _, count in groups]
    k, skip = (keep.kept(sum(counts)), keep.also) if keep else (sum(counts), 0)
    shapes = [(plan.shape, count) for plan, count in groups if plan.shape]
    estimate: Estimate | None = None
    if not k:
        estimate = Shape(0, 0, 0, 1, 0), 0
    elif len(shapes) == len(groups):
        if success:
            score = _YES_OR_NO._replace(low=-1, size=3) if success.miss else _YES_OR_NO
            shapes = [(score._replace(bits=shape.bits), count) for shape, count in shapes]
        estimate = _total(shapes) if k == sum(counts) else prices.keep(shapes, k)
        if skip:
            estimate = prices.keep_middle(shapes, k, skip)
        elif estimate and keep and k == 1 and not success:  # max and min are how rolls are capped
            (shape, price), pick = estimate, max if keep.keeps_highest() else min
            low, high = pick(x.low for x, _ in shapes), pick(x.high for x, _ in shapes)
            size = min(shape.size, slots(low, high, shape.step))
            estimate = shape._replace(low=low, high=high, size=size), price

    def make(*laws: Law) -> Law:
        return algebra.selected(list(zip(laws, counts, strict=True)), keep, success)

    return step(make, [plan for plan, _ in groups], estimate)


def for_each_count(number: Plan, die: Plan, pool: Callable[[Plan, int], Plan], name: str) -> Plan:
    """`pool(die, n)`, where n is the result of `number`, which is called `name`."""
    estimate = None
    if number.shape:
        most = pool(die, max(number.shape.high, 0))
        estimate = most.shape and _over_counts(number.shape, most.shape, most.price - die.price)

    def make(counts: Law, one: Law) -> Law:
        counts = algebra.finite(counts, "an exploding number of dice")
        ready = Plan(lambda: one, (), die.shape, 0)
        if counts.low < 0:
            raise InputError(f"the number of dice, {name}, can be negative; use max(0, ...)")
        if not pool(ready, counts.high).shape and len(counts.outcomes) > MAX_EXPLODING_COUNTS:
            raise prices.too_large(
                f"has over {MAX_EXPLODING_COUNTS} different numbers of exploding dice"
            )
        # The largest first, so that a refusal comes at once.
        pairs = budget.each(list(counts.pairs())[::-1], "Computing")
        return algebra.mixture([(weight, run(pool(ready, n))) for n, weight in pairs][::-1])

    return step(make, [number, die], estimate)


def rolled_sum(one: Law, number: Law, name: str) -> Law:
    """The total of as many rolls of `one` as `number`, which is called `name`, shows."""
    counts = known(algebra.finite(number, "an exploding number of dice"))
    die = known(one) if isinstance(one, table.Table) else Plan(lambda: one, (), None, 0)
    return run(for_each_count(counts, die, sum_of, name))


def _over_counts(number: Shape, most: Shape, price: float) -> Estimate:
    """From the largest pool. On average the others are about half as long, and as costly."""
    low, high = min(most.low, 0), max(most.high, 0)
    spacing = gcd(most.step, most.low // max(number.high, 1)) or 1
    size = min(slots(low, high, spacing), most.size * number.size)
    prices.allow_memory(most.size * number.size / 3, most.bits, copies=2)
    each = _PRICE_OF_A_PLAN + (price + most.size * (0.5 + most.bits / 500)) / 2
    return Shape(low, high, spacing, size, most.bits + number.bits), each * number.size
