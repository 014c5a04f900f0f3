"""Judging against any true value: one that is negative, infinite, a residue, or known by bounds.

Unlike a loop's chance, such a value may equal the answer without being known to. So the answer is
judged at both ends of an enclosure. The true values that a tolerance accepts are an interval
around the answer: it passes if both ends do, and fails if both fail on the same side.
"""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactdelina.audit.answers import Answer
from exactdelina.audit.verdicts import Tolerance, Verdict, judge
from exactdelina.base.arguments import rational, shown
from exactdelina.base.errors import InputError, InputTypeError, UndecidedError
from exactdelina.base.rationals import residue, short_text, size
from exactdelina.real.number import Real, at_hand, best_enclosure

Truth = Real | float  # a float is infinite
_SPARE_BITS, _LONGEST_ANSWER = 80, 4000


def as_truth(value: Any) -> Truth:
    """What a reference returned."""
    if isinstance(value, Real) or (isinstance(value, float) and math.isinf(value)):
        return value
    if isinstance(value, numbers.Rational | Decimal | str):
        return Real(rational("the reference's value", value))
    if isinstance(value, float):
        raise InputTypeError(
            f"the reference returned the float {value!r}, which is not proved; return a Real or a "
            "Fraction, or Fraction(x) to trust the float"
        )
    raise InputTypeError(
        f"the reference returned {shown(value)}, not a number; return a Real or a Fraction, as in "
        "Game(play, n).mean()"
    )


def modulo(truth: Truth, modulus: int) -> int:
    if isinstance(truth, float) or (value := truth.exact) is None:
        raise InputError(f"the value is not a known fraction, so it has none mod {modulus}")
    if (found := residue(value, modulus)) is None:
        raise InputError(
            f"{short_text(value)} has no value mod {modulus}, as its denominator has no inverse; "
            "choose another modulus"
        )
    return found


def judged(answer: Answer, truth: Truth, allowed: Tolerance) -> tuple[Verdict, Truth]:
    """With the value that the answer should have been."""
    if allowed.modulus is not None:
        right = modulo(truth, allowed.modulus)
        return Verdict(answer.value == right), Real(right)
    if isinstance(truth, float):
        return Verdict(answer.infinite * truth > 0), truth
    if answer.value is None:
        return Verdict(False), truth
    if (value := at_hand(truth)) is not None:
        return _exactly(answer, value, allowed), truth
    bits = _SPARE_BITS + max(min(size(answer.value), _LONGEST_ANSWER), 64)
    low, high, is_final = _ends(truth, bits)
    ends = _exactly(answer, low, allowed), _exactly(answer, high, allowed)
    if not is_final and (low <= answer.value <= high or _differ(ends) or _binade(low, high)):
        if (value := truth.exact) is not None:
            return _exactly(answer, value, allowed), Real(value)
        low, high, _ = _ends(truth, 3 * bits)
        ends = _exactly(answer, low, allowed), _exactly(answer, high, allowed)
    return _between(answer, low, high, ends, allowed), truth


def _ends(truth: Real, bits: int) -> tuple[Fraction, Fraction, bool]:
    """The last says whether these are all that can be proved."""
    found, is_final = best_enclosure(truth, bits)
    return found.lower, found.upper, is_final


def _exactly(answer: Answer, truth: Fraction, allowed: Tolerance) -> Verdict:
    if truth < 0 and answer.value is not None:
        text = answer.text[1:] if answer.text.startswith("-") else f"-{answer.text}"
        answer, truth = answer._replace(text=text, value=-answer.value), -truth
    return judge(answer, Real(truth), allowed)


def _differ(ends: tuple[Verdict, Verdict]) -> bool:
    return ends[0]._replace(errors=()) != ends[1]._replace(errors=())


def _binade(low: Fraction, high: Fraction) -> bool:
    """Whether the spacing of doubles changes between them."""
    return len({math.ulp(Real(abs(x)).to_float("down")) for x in (low, high)}) > 1


def _between(
    answer: Answer, low: Fraction, high: Fraction, ends: tuple[Verdict, Verdict], allowed: Tolerance
) -> Verdict:
    assert answer.value is not None
    first, second = ends
    passed = first.passed and second.passed
    is_unsure = first.passed != second.passed or (not passed and low <= answer.value <= high)
    if low < 0 < high and allowed.relative is not None:  # its interval has a hole at 0
        is_unsure |= _exactly(answer, Fraction(0), allowed).passed != passed
    if is_unsure:
        raise UndecidedError(
            f"the true value is only proved to be from {Real(low).digits(12, 'down')} to "
            f"{Real(high).digits(12, 'up')}, which does not settle the answer {answer.text}; "
            "loosen the tolerance, or leave this input out"
        )
    pairs = zip(first.errors, second.errors, strict=True)
    errors = tuple(max(x, y, key=lambda error: error[:2]) for x, y in pairs)
    return Verdict(passed, errors, *(x and y for x, y in zip(first[2:], second[2:], strict=True)))
