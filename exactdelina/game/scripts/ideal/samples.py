"""`Sample`: the results of all the trials, in which each comes up exactly in proportion."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.checkers.results import by_value
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.heap.constants import is_fixed, is_immutable
from exactdelina.game.runtime.heap.snapshots import BY_IDENTITY
from exactdelina.game.scripts.ideal.laws import Law
from exactdelina.game.scripts.ideal.numbers import Ideal, real_of, share_spread
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.unknown import Unknown, stop
from exactdelina.real.number import Real, at_hand

Size = Any  # an `int`, or an `Ideal` if luck has a part in it
_ROOM = 10  # trials for each value
_FEW_VALUES = 20
BY_LUCK = "single results, and their order, are a matter of luck"
_ENDLESS = "this needs every result, and there are endlessly many"


def count_of(size: Size, share: Real) -> Size:
    """Give how many of some trials have an outcome with that chance."""
    if at_hand(share) in (0, 1):
        return size if share else 0
    value = (real_of(size) or 0) * share
    return Ideal(value, lambda: math.sqrt(float(value)), is_whole=True)


def total_of(size: Size, law: Law) -> Any:
    """Give the sum of that many values."""
    mean, is_whole = law.mean, all(type(x) in (int, bool) for x in law.examples)
    if (
        is_whole
        and len(law.examples) == 1
        and at_hand(mean) == law.examples[0]
        and not law.variance
    ):
        return size * law.examples[0]
    return Ideal((real_of(size) or 0) * mean, lambda: law.spread(size), is_whole)


class Sample:
    """It has `size` values of a term. One that `is_numbered` has been through `enumerate`."""

    def __init__(self, term: Term, size: Size, is_sorted: bool = False) -> None:
        self.term, self.size, self.is_sorted, self.is_numbered = term, size, is_sorted, False

    @property
    def law(self) -> Law:
        return self.term.law

    def as_list(self) -> list[Any]:
        return [Results(self)] if self.size else []

    def total(self) -> Any:
        return total_of(self.size, self.law)

    def mean(self) -> Ideal:
        return Ideal(self.law.mean, share_spread(lambda: self.law.spread(1 / float(self.size))))

    def variance(self) -> Ideal:
        return Ideal(self.law.variance)

    def deviation(self) -> Ideal:
        return Ideal(self.law.variance.sqrt())

    def count(self, value: Any) -> Size:
        key = by_value(value)
        if not is_immutable(value) and not hasattr(value, "tolist"):
            return count_of(self.size, self.law.chance(lambda x: x is value or x == value))
        return count_of(self.size, self.law.chance(lambda x: by_value(x) == key))

    def extreme(self, is_highest: bool) -> Any:
        if self.law.listed.is_complete:
            return (max if is_highest else min)(x for x, _ in self.law.pairs)
        with suppress(InputError):
            return self._at(Fraction(is_highest))
        stop(f"the results have no {'highest' if is_highest else 'lowest'}")

    def quantile(self, share: Any) -> Ideal:
        return Ideal(real_of(self._at(meant(share, set()))) or Real(0))

    def _at(self, share: Any) -> Any:
        """Give a quantile, unless real runs would fall on either side of a gap there."""
        questions = self.law.questions
        low = questions.quantile(share)
        end = at_hand(low) if type(low) is Real else low
        if 0 < share < 1 and end is not None and questions.asked("at_most", end)[0] == share:
            high = self.law.given(lambda x: x > end).questions.quantile(Fraction(0))
            if high != low:
                stop(f"this is {end} in some runs and the next result in others, by luck")
        return Ideal(low) if type(low) is Real else low

    def mode(self) -> Any:
        pairs = self.law.listed.pairs or stop(BY_LUCK)
        best, chance = max(pairs, key=lambda pair: pair[1])
        is_tied = sum(x == chance for _, x in pairs) > 1
        if is_tied or (not self.law.listed.is_complete and chance + sum(x for _, x in pairs) <= 1):
            stop("which result is the commonest is a matter of luck")
        return best

    def counts(self) -> Any:
        """Give a `Counter` of the values, or a stand-in if they are endlessly many."""
        if not self.law.listed.is_complete:
            return EndlessCounts(self)
        self.require_room_to_count()
        return Counter({x: count_of(self.size, chance) for x, chance in self.law.pairs})

    def where(self, test: Callable[[Any], Any]) -> "Sample":
        size = count_of(self.size, self.law.chance(test))
        return Sample(Term.of_law(self.law.given(test)), size, self.is_sorted)

    def members(self) -> list[Any]:
        """Give the values, if they are so few that the trials are likely to show them."""
        self._require_keys()
        if _ROOM * len(pairs := self.law.pairs) > float(self.size):
            stop("which values come up in so few trials is a matter of luck")
        return [value for value, _ in pairs]

    def require_room_to_count(self) -> None:
        """Require that the trials are not spread over so many values that each gets only a few."""
        self._require_keys()
        if len(self.law.pairs) > _FEW_VALUES:
            self.members()

    def _require_keys(self) -> None:
        """Require that no value is a new object of its trial's, which would equal no other."""
        for value in self.law.examples:
            for x in value if isinstance(value, tuple) else [value]:
                cls: Any = type(x)
                is_apart = cls.__eq__ is object.__eq__ and not (is_fixed(x) or callable(x))
                if is_apart and x is not None and id(x) not in BY_IDENTITY:
                    stop("each trial makes an object of its own, so they cannot be counted by kind")

    def in_order(self) -> "Sample":
        return Sample(Term.of_law(self.law.reordered()), self.size, is_sorted=True)

    def has_any(self, value: Any) -> bool:
        return is_immutable(value) and bool(self.count(value))

    def __contains__(self, value: Any) -> bool:
        return bool(self.count(value))

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return self.as_list() if place == slice(None) else Unknown(BY_LUCK)
        if not self.is_sorted:
            return Unknown(BY_LUCK)
        if place in (0, -1) or place == self.size - 1:
            return self.extreme(bool(place))
        share = Fraction(place % (size := int(self.size)), size)
        # An index such as `n // 2 - 1` stands for the round share beside it, where a gap may be.
        near = share.limit_denominator(100)
        return self._at(near if 0 < near < 1 and abs(near - share) * size < 2 else share)

    def __setitem__(self, *_: object) -> None:
        stop(BY_LUCK)

    __delitem__ = __setitem__

    def __format__(self, _: str) -> str:
        stop(BY_LUCK)


class Results(Unknown):
    """This is the one item of a real list that stands for a sample.

    So the list is seen to be that under any name, and is of no use to code that is not followed.
    """

    def __init__(self, sample: Sample) -> None:
        super().__init__(BY_LUCK)
        self.sample = sample

    def _computed(self, *_: object, **__: object) -> Any:
        return Unknown(self.why)._computed()

    def __deepcopy__(self, _: object) -> "Results":
        return self


class Unzipped(tuple[Any, ...]):
    """These are the columns that `zip` is to give."""

    __slots__ = ()


def commonest(counts: Any, size: int) -> list[tuple[Any, Any]]:
    found = counts.most_common(size + 1)
    if 0 < size < len(found) and type(found[-1][1]) is Ideal and found[-1][1].ties(found[-2][1]):
        stop("which results are the commonest is a matter of luck")
    return list(found[:size])


def zipped(samples: Sequence[Sample]) -> Sample:
    sizes = [real_of(x.size) for x in samples]
    if any(x.is_sorted or x.is_numbered for x in samples) or any(x != sizes[0] for x in sizes):
        stop(BY_LUCK)
    return Sample(Term.listing("(*)", [x.term for x in samples]), samples[0].size)


class Endless(Unknown):
    """It gives the first of endlessly many items, and then ends the run."""

    def __init__(self, first: Sequence[Any], total: Size | None = None) -> None:
        super().__init__(_ENDLESS)
        self.first, self.total = first, total

    def __iter__(self) -> Iterator[Any]:
        yield from self.first
        stop("the results go on without end")

    def _computed(self, *_: object, **__: object) -> Any:
        return Unknown(self.why)._computed()


class EndlessCounts(Endless):
    """It stands for a dict that counts endlessly many results."""

    def __init__(self, sample: Sample) -> None:
        pairs = sample.law.listed.pairs
        self._sample, self._counts = sample, {x: count_of(sample.size, p) for x, p in pairs}
        super().__init__(list(self._counts))

    def __getitem__(self, key: Any) -> Any:
        return self._counts[key] if key in self._counts else self._sample.count(key)

    def __bool__(self) -> bool:
        return bool(self._sample.size)

    def __contains__(self, key: Any) -> bool:
        return bool(self[key])

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] or default

    def most_common(self, count: int) -> Any:
        found = commonest(Counter(self._counts), count)
        rest = self._sample.size - sum(self._counts.values())
        return (
            found
            if len(found) == count and float(found[-1][1]) > float(rest)
            else Unknown(self.why)
        )

    def keys(self) -> Endless:
        return Endless(self.first)

    def items(self) -> Endless:
        return Endless(list(self._counts.items()))

    def values(self) -> Endless:
        return Endless(list(self._counts.values()), self._sample.size)
