"""`Law`: what every distribution answers, whether it has an end or not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Protocol

from exactdelina.base.errors import NoExactMethodError
from exactdelina.base.rationals import short_text
from exactdelina.base.spelling import Option

Poly = Sequence[int]  # coefficients, the constant term first
Factors = Mapping[tuple[int, ...], int]  # polynomials, each with its power


class Law(Protocol):
    """Its generating function is x^offset·N(y) / (R(y)·F(1/y)) with y = x^step, up to a constant.

    The factors of R are `rising`, and give a tail upward. Those of F are `falling`. A finite law
    has neither, and a constant has step 0.
    """

    @property
    def low(self) -> int | None: ...
    @property
    def high(self) -> int | None: ...
    @property
    def offset(self) -> int: ...
    @property
    def step(self) -> int: ...
    @property
    def rising(self) -> Factors: ...
    @property
    def falling(self) -> Factors: ...
    @property
    def numerator_factors(self) -> Factors | None:
        """N as a product, if it is known as one."""

    def terms(self, step: int) -> int:
        """The length of `dense(step)`."""

    def dense(self, step: int) -> Poly:
        """N in powers of x^step, for a `step` that divides the law's own."""

    def affine(self, factor: int, shift: int) -> Law:
        """factor·X + shift, for a factor other than 0."""

    def between(self, low: int, high: int) -> Sequence[int]:
        """The outcomes from `low` to `high`."""

    def bits_at(self, outcome: int) -> float:
        """About the length of the denominators of the chances out to there."""

    def items(self) -> Iterable[tuple[int, Fraction]]: ...
    def probability(self, outcome: int) -> Fraction: ...
    def at_most(self, outcome: int) -> Fraction: ...
    def at_least(self, outcome: int) -> Fraction: ...
    def quantile(self, p: Fraction) -> int: ...
    def mode(self) -> int: ...
    def mean(self) -> Fraction: ...
    def variance(self) -> Fraction: ...


def has_no_end(law: Law) -> bool:
    return law.low is None or law.high is None


def extent(low: int | None, high: int | None) -> str:
    if low is None:
        return "no end either way" if high is None else f"{short_text(high)} and down"
    return (
        f"{short_text(low)} and up" if high is None else f"{short_text(low)} to {short_text(high)}"
    )


def cut_note(depth: int | None) -> str:
    """What follows the name of a roll whose explosions were cut."""
    return "" if depth is None else f" (cut at depth {depth})"


def window(law: Law, tail: Fraction) -> tuple[int, int]:
    """The whole range, but that an endless side stops where at most `tail` remains."""
    low = law.quantile(tail) if law.low is None else law.low
    return low, law.quantile(1 - tail) if law.high is None else law.high


def no_method(what: str) -> NoExactMethodError:
    return NoExactMethodError(
        f"there is no exact method here for {what}; cap an exploding roll, as in min(d6!, 30), "
        f"which is exact, or cut the explosions off with {Option.DEPTH}"
    )
