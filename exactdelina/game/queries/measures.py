"""`Measure`: a sum over a game's absorbing states, as the source of a `Real`.

Where states remain unexplored, their chance F is known. They add between F·least and F·most,
for any bounds on what one result can add. For a chance those are 0 and 1.
"""

from collections import defaultdict
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import comb, inf
from typing import Any, Literal, NamedTuple, NoReturn, cast

from exactdelina.base.arguments import shown
from exactdelina.base.errors import (
    InputError,
    InputTypeError,
    LimitError,
    UndecidedError,
)
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import from_mpq
from exactdelina.base.spelling import Option
from exactdelina.bignum import mpq
from exactdelina.chains.scale import SHORT_BITS
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.checker import Checker, Terms
from exactdelina.game.checkers.results import Counted, Refine, fixed_part, plain
from exactdelina.game.queries import views
from exactdelina.game.queries.branches import Leaf, branches, node_and_share
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.parameters import Parameter
from exactdelina.game.runtime.uniform.joint import joint_of
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw
from exactdelina.game.runtime.uniform.refusals import OF_A_RESULT, NotExact
from exactdelina.game.unbounded.domination import DominatedChecker, Size
from exactdelina.polytopes.cumulative import Cumulative
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source

NEEDS_ITS_GAME = "this Real needs its game, so it cannot be pickled; keep .exact or .digits(n)"
_ZERO_BITS = 1000  # how far past the precision asked for a number that may be 0 is followed


class Bounds(NamedTuple):
    low: mpq
    high: mpq
    unexplored: mpq  # about the part of the width that is not rounding

    def enclosure(self, bits: int) -> Interval:
        low, high = (interval.ratio(x.numerator, x.denominator, bits) for x in self[:2])
        return interval.hull(low, high)


@dataclass(frozen=True)
class Measure:
    """A measure is the chance of a `group`, an `error` and so on, or Σ chance·answer^detail.

    `up_to` is the chance of a number of at most `detail`, and `between` that of a continuous one in
    that range. With `is_complement`, it is 1 less the chance. `span` bounds what a result can add.
    Without one, an open level must be able to bound what is beyond its frontier.
    """

    partition: Partition
    kind: Literal[
        "group", "leaf", "rest", "kept", "error", "failed", "never", "power", "up_to", "between"
    ]
    detail: Hashable = None
    span: tuple[Fraction, Fraction] | None = (Fraction(0), Fraction(1))
    is_complement: bool = False

    def __deepcopy__(self, memo: object) -> "Measure":
        return self

    def __reduce__(self) -> NoReturn:
        raise InputTypeError(NEEDS_ITS_GAME)

    @property
    def is_of_whole_leaves(self) -> bool:
        return self.kind not in ("power", "up_to", "between")

    def real(self, most_work: float = 0) -> Real:
        """Give the measure as a `Real`. The graph alone settles a chance of 0 or 1."""
        checker = self.partition.refresh()
        if not checker.is_closed:
            series = self._series(checker)
            return of_source(self, None) if series is None else series
        if self.is_of_whole_leaves:
            count = len(self.nodes(checker))
            if count in (0, len(self.partition.leaves) + len(checker.never)):
                return Real(Fraction(bool(count)))
        if (value := checker.exact(self.terms(checker), SHORT_BITS, most_work)) is not None:
            return Real(from_mpq(value))
        if not self.is_of_whole_leaves:
            return of_source(self, None)
        other = Measure(self.partition, self.kind, self.detail, is_complement=True)
        return of_source(self, Fraction(0), Fraction(1), other)

    def _series(self, checker: Checker) -> Real | None:
        if not self.is_of_whole_leaves or self.partition.has_branches or not checker.absorbing:
            return None
        absorbing = set(checker.absorbing).intersection(self.nodes(checker))
        return checker.by_series(list(absorbing), self.kind in ("never", "failed"))

    def nodes(self, checker: Checker) -> list[Leaf]:
        partition, never = self.partition, list[Leaf](checker.never)
        match self.kind:
            case "group":
                found = partition.groups.get(self.detail, [])
            case "leaf":
                found = [cast(Leaf, self.detail)]
            case "rest":
                found = list(partition.rest)
            case "error":
                found = partition.errors.get(self.detail, [])  # type: ignore[call-overload]
            case "failed":
                found = [node for nodes in partition.errors.values() for node in nodes] + never
            case "never":
                found = never
            case _:
                found = partition.kept()
        if self.is_complement:
            return list({*partition.leaves, *never} - set(found))
        return found

    def terms(self, checker: Checker) -> Terms:
        """Give each absorbing state's factor, for each reward structure and order of moment."""
        by_leaf: Terms = (
            self._of_a_power() if self.kind == "power" else {(None, 0): self._shares(checker)}
        )
        if not self.partition.has_branches:
            return by_leaf
        terms: Terms = {key: defaultdict(int) for key in by_leaf}
        for key, factors in by_leaf.items():
            for leaf, factor in factors.items():
                node, share = node_and_share(leaf)
                terms[key][node] += share * factor
        return terms

    def _shares(self, checker: Checker) -> dict[Any, Any]:
        if self.is_of_whole_leaves:
            return dict.fromkeys(self.nodes(checker), 1)
        partition, detail = self.partition, cast(Any, self.detail)
        rising = cumulatives(partition).items()
        if self.kind == "between":
            return {leaf: x.up_to(detail[1]) - x.up_to(detail[0]) for leaf, x in rising}
        if partition.rest:
            raise UndecidedError("some results are continuous, and others count without a limit")
        below = (x for key, x in partition.groups.items() if _number(partition, key) <= detail)
        whole = {leaf: 1 for leaves in below for leaf in leaves}
        return whole | {leaf: x.up_to(detail) for leaf, x in rising}

    def _of_a_power(self) -> dict[Any, dict[Any, Any]]:
        partition, power = self.partition, self.detail
        assert isinstance(power, int)
        terms = defaultdict[Any, dict[Any, Any]](dict)
        for total in partition.rest.values():
            if type(total) is not Counted:
                raise _not_a_number("a tuple, list or dict")
        main = next((total.structure for total in partition.rest.values()), None)
        for key, nodes in partition.groups.items():
            terms[main, 0] |= dict.fromkeys(nodes, _number(partition, key) ** power)
        for leaf, joint in partition.continuous.items():
            if not joint:
                raise _not_a_number("a tuple, list or dict")
            terms[main, 0][leaf] = joint.moment(power)
        for node, total in partition.rest.items():
            shift = fixed_part(total)
            for order in range(power + 1):
                factor = comb(power, order) * total.scale**order * shift ** (power - order)
                terms[total.structure if order else main, order][node] = factor
        return terms

    def check(self) -> None:
        """Require that the answers so far are numbers."""
        self.terms(self.partition.refresh())

    def infinite_signs(self) -> set[int]:
        checker = self.partition.refresh()
        return checker.infinite_signs(self.terms(checker))

    def beyond(self, bits: int) -> mpq | None:
        """Bound the size of what a power still gets from unexplored states."""
        checker, partition = self.partition.refresh(), self.partition
        if isinstance(checker, DominatedChecker):
            return checker.beyond_by_size(partial(_size, partition), bits)
        if any(x.kind != "part" and x.detail for x in partition.view):
            return None
        return checker.beyond(
            lambda x: meant((partition.through_view([x]) or [None])[0], set()), bits
        )

    def bounds(self, bits: int) -> Bounds:
        """Bound the measure from the states that have been explored."""
        checker = self.partition.refresh()
        (low, high), unexplored = checker.bounds(self.terms(checker), bits), mpq(0)
        if not checker.is_closed and not self.span:
            if (beyond := self.beyond(bits)) is None:
                raise UndecidedError(f"the mean is not proved: {checker.why_open()}")
            low, high, unexplored = low - beyond, high + beyond, 2 * beyond
        elif not checker.is_closed and self.span:
            found, unsure = checker.unexplored(bits)
            least, most = mpq(min(self.span[0], 0)), mpq(max(self.span[1], 0))
            if self.kind in ("never", "failed") and checker.frontier_counts_as_never:
                least = mpq(-1)  # its frontier was counted as never ending
            low, high = low + (found + unsure) * least, high + (found + unsure) * most
            unexplored = max(found - unsure, 0) * (most - least)
        if self.kind != "power":
            low, high = max(low, mpq(0)), min(high, mpq(1))
        return Bounds(low, high, unexplored)

    def enclose(self, bits: int, progress: Progress) -> Interval:
        proved: list[Bounds] = []
        try:
            return self.partition.builder.ask(lambda: self._enclose(bits, proved))
        except LimitError as error:  # a solve overran the time that was kept for it
            if not proved:
                raise
            raise _only_bounds(proved[-1].enclosure(bits + 4), str(error)) from None

    def _enclose(self, bits: int, proved: list[Bounds]) -> Interval:
        places = bits + 8
        while True:
            low, high, unexplored = found = self.bounds(places)
            proved.append(found)
            checker, width = self.partition.refresh(), high - low
            if width * 2 ** (bits + 1) <= max(low, -high, 0):
                return found.enclosure(bits + 4)
            may_be_zero = low <= 0 <= high and not (self.is_of_whole_leaves and self.nodes(checker))
            if may_be_zero and checker.is_closed:
                return found.enclosure(bits + 4)  # the caller asks again, or tries the fraction
            if may_be_zero and width * 2 ** (bits + _ZERO_BITS) < 1:
                break
            if 2 * unexplored < width:
                places *= 2
            elif not checker.grow(places):
                break
        raise _only_bounds(found.enclosure(bits + 4), checker.why_open())

    def rational(self) -> Fraction | None:
        def work() -> Fraction | None:
            if not closed(self.partition):
                return None
            value = (checker := self.partition.refresh()).exact(self.terms(checker), inf)
            return None if value is None else from_mpq(value)

        return self.partition.builder.ask(work)


def closed(partition: Partition) -> bool:
    """Look for the end of the states. A limit that the user chose is used up for that."""
    while not (checker := partition.refresh()).is_closed:
        if checker.is_endless() or not checker.close():
            return False
    return True


def cumulatives(partition: Partition) -> dict[Leaf, Cumulative]:
    """Give the distribution function of each continuous answer."""
    found = {leaf: joint and joint.cumulative for leaf, joint in partition.continuous.items()}
    if None in partition.continuous.values():
        raise _not_a_number("a tuple, list or dict")
    if None in found.values():
        raise partition.builder.refused(NotExact(OF_A_RESULT), partition.view)
    return cast(dict[Leaf, Cumulative], found)


def _number(partition: Partition, key: Hashable) -> Any:
    if type(partition.answers[key]) is Parameter:
        return partition.answers[key]
    if (number := meant(partition.answers[key], partition.builder.context.notes)) is None:
        raise _not_a_number(shown(partition.answers[key]))
    return number


def _size(partition: Partition, terminal: Absorbing) -> Size | None:
    """Bound the answers for a state that the game may end in, or give None if one is no number."""
    builder, checker = partition.builder, partition.refresh()
    if terminal.kind == "error":
        is_known = terminal in partition.errors or views.is_conditional(partition.view)
        return Size(mpq(0), mpq(0)) if is_known else None

    def size() -> Size | None:
        (value,) = views.seen_through(partition.view, [checker.result_of(terminal, {})])
        if type(value) is Counted:
            return Size(abs(mpq(fixed_part(value))), abs(mpq(value.scale)), value.structure)
        if type(value) is ContinuousDraw:
            return Size(joint_of([value.terms]).magnitude, mpq(0))
        number = 0 if value is views.DROPPED else meant(plain(value), set())
        return None if number is None else Size(abs(mpq(number)), mpq(0))

    with following(builder.context), suppress(Refine, InputError):
        return Size.of_all(found for _, found in branches(builder, partition.view, 0, size))
    return None


def _only_bounds(enclosure: Interval, why: str) -> UndecidedError:
    low, high = interval.outward_text(enclosure, 12)
    return UndecidedError(f"it is proved to be between {low} and {high}: {why}", enclosure)


def _not_a_number(what: str) -> InputError:
    return InputError(
        f"a mean needs every result to be a number, and one is {what}; take one part of it with "
        f"{Option.PART}, make it a number with map(...), or ask for probability(...)"
    )
