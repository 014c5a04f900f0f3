"""Answering a question about a term, by raising the precision until the answer is clear."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TypeVar

from exactdelina.base import budget
from exactdelina.base.errors import LimitError, OutOfTimeError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.bignum import mpz, sign
from exactdelina.real import gathering, interval, program, rounding, terms
from exactdelina.real.decimals import Rounded
from exactdelina.real.formatting import MAX_DIGITS
from exactdelina.real.interval import Interval
from exactdelina.real.rounding import Rounding, Value
from exactdelina.real.sources import Scientific
from exactdelina.real.terms import Term

_Answer = TypeVar("_Answer")

MAX_BITS = 4 * MAX_DIGITS
# How far past the precision asked for a rounding or a comparison may look.
EXTRA_BITS = 2**21
# Two equal numbers from different sources never separate, so give up on them sooner.
EXTRA_BITS_BETWEEN_REALS = 2**13
# This far out, a tie is likelier than bad luck, and the fraction is tried.
_EXTRA_BITS_BEFORE_EXACT = 2**10
_RETRY_COST = 3  # each doubling of the precision takes about this much longer
_FIRST_BITS = 64
_LEAST_DOUBLE_PLACE, _DOUBLE_BITS = 1074, 53


def settle(
    term: Term,
    bits: int,
    attempt: Callable[[Value], _Answer | None],
    patience: int = EXTRA_BITS,
    progress: Progress = None,
) -> _Answer:
    """The first answer that `attempt` gives. Given a Fraction, it must give one."""
    if term.exact is not None:
        answer = attempt(term.exact)
        assert answer is not None
        return answer
    return _search(term, bits, attempt, patience, progress)


@budget.one_request
def _search(
    term: Term,
    bits: int,
    attempt: Callable[[Value], _Answer | None],
    patience: int,
    progress: Progress,
) -> _Answer:
    steps = program.flattened(term) if term.operands else []
    extra, tried_exact = 0, False
    to_gather = {False, True} if steps else set()  # before and after it is seen to have a value
    enclosure = stuck = None
    first = began = 0.0  # the clock is a system call, so only a second try reads it
    while True:
        try:
            if steps:
                enclosure = program.enclosed(steps, bits + extra, progress)
            else:
                enclosure = term.detail.enclose(bits + extra, progress)
        except UndecidedError as error:
            enclosure, stuck = error.enclosure, error
        except LimitError:
            if not extra:  # the question itself is too large, and not just its answer too close
                raise
            break
        if enclosure is not None and (answer := attempt(enclosure)) is not None:
            return answer
        if (has_value := enclosure is not None) in to_gather and (extra or stuck):
            to_gather -= {False, has_value}
            term, stuck = gathering.gathered(steps, has_value), None
            if term.exact is not None:
                return settle(term, bits, attempt)
            steps = program.flattened(term)
            continue
        if not tried_exact and (extra >= _EXTRA_BITS_BEFORE_EXACT or stuck):
            tried_exact = True
            with suppress(OutOfTimeError):
                if (value := program.rational(steps or program.flattened(term))) is not None:
                    return settle(terms.exact(value), bits, attempt)
        if stuck:
            raise UndecidedError(str(stuck), enclosure)
        last, began = began, budget.own_time()()
        first = first or began
        late = extra and began - first + _RETRY_COST * (began - last) > budget.step_seconds()
        if late or 2 * extra + 64 > bits + patience:
            break
        extra = 2 * extra + 64
    cause = "the number may lie exactly on a boundary, or be exactly 0"
    if enclosure is None:
        cause = "a divisor, or a number under a square root, may be exactly 0"
    raise UndecidedError(f"undecided at {bits + extra:,} bits: {cause}", enclosure)


@budget.one_request
def rational(term: Term) -> Fraction | None:
    """The value, if its parts are rational or the others cancel."""
    if not term.operands:
        return term.detail.rational()  # type: ignore[no-any-return]
    steps = program.flattened(term)
    if (value := program.rational(steps)) is None:
        return program.rational(program.flattened(gathered(term)))
    return value


def gathered(term: Term) -> Term:
    """The term with its like parts gathered."""
    steps, has_value = program.flattened(term), True
    if any(gathering.may_have_no_value(x) for x, _ in steps):
        try:
            settle(term, _FIRST_BITS, lambda _: True, EXTRA_BITS_BETWEEN_REALS)
        except UndecidedError:
            has_value = False
    return gathering.gathered(steps, has_value)


def enclosure(term: Term, bits: int, progress: Progress = None) -> Interval:
    def attempt(value: Value) -> Interval | None:
        if not isinstance(value, Interval):
            return interval.ratio(value.numerator, value.denominator, bits + 3)
        return value if interval.is_narrow(value, bits) or interval.is_zero(value) else None

    return settle(term, bits, attempt, progress=progress)


def digits_to_bits(digits: int) -> int:
    """The precision to try first. The longer a retry would take, the rarer it is made."""
    return digits * 3322 // 1000 + 10 + digits.bit_length()


def to_digits(
    term: Term, base: int, digits: int, modes: tuple[Rounding, ...], progress: Progress = None
) -> list[Rounded]:
    source = term.detail
    if type(source) is Scientific and source.base == base:
        near_one = to_digits(terms.exact(Fraction(int(source.mantissa))), base, digits, modes)
        return [(whole, places - source.exponent) for whole, places in near_one]
    bounds = term.floor, term.ceiling

    def attempt(value: Value) -> list[Rounded] | None:
        results = [rounding.to_digits(value, base, digits, mode, bounds) for mode in modes]
        return None if None in results else results  # type: ignore[return-value]

    bits = digits + 16 if base == 2 else digits_to_bits(digits)
    return settle(term, bits, attempt, progress=progress)


def to_places(term: Term, base: int, places: int, mode: Rounding) -> Rounded:
    bits = math.ceil(places * math.log2(base))
    if term.exact is None:
        bits += settle(term, 8, _rough_size)
        if bits > MAX_BITS:
            raise LimitError(f"that is over {MAX_DIGITS:,} digits; use an exponent, as in '.5e'")

    def attempt(value: Value) -> Rounded | None:
        if isinstance(value, Interval) and interval.magnitude(value) > 2 * MAX_BITS:
            return None
        return rounding.to_places(value, base, places, mode, (term.floor, term.ceiling))

    return settle(term, max(bits, 0) + 16, attempt)


def _rough_size(value: Value) -> int | None:
    size = rounding.magnitude(value)
    clear = size <= 0 or not isinstance(value, Interval) or interval.is_narrow(value, 1)
    return size if clear else None


def to_float(term: Term, mode: Rounding) -> float:
    bounds = term.floor, term.ceiling

    def attempt(value: Value) -> Rounded | None:
        # Below 2^−1021 the doubles are evenly spaced.
        if rounding.magnitude(value) <= _DOUBLE_BITS - _LEAST_DOUBLE_PLACE:
            return rounding.to_places(value, 2, _LEAST_DOUBLE_PLACE, mode, bounds)
        return rounding.to_digits(value, 2, _DOUBLE_BITS, mode, bounds)

    whole, places = settle(term, _DOUBLE_BITS + 16, attempt)
    try:
        return math.ldexp(int(whole), -places)
    except OverflowError:
        inward = mode == ("down" if whole > 0 else "up")
        return math.copysign(sys.float_info.max if inward else math.inf, whole)


def against_ratio(term: Term, top: int, bottom: int) -> int:
    """The sign of term − top/bottom, for bottom > 0."""
    if term.exact is not None:
        return _against(term.exact, top, bottom)
    if term.floor is not None and _against(term.floor, top, bottom) >= 0:
        return 1
    if term.ceiling is not None and _against(term.ceiling, top, bottom) <= 0:
        return -1

    def attempt(value: Value) -> int | None:
        if not isinstance(value, Interval):
            return _against(value, top, bottom)
        side = interval.side(value, top, bottom)
        return side if side or interval.is_point(value) else None

    return settle(term, _FIRST_BITS, attempt, EXTRA_BITS + 2 * bottom.bit_length())


def _against(value: Fraction, top: int, bottom: int) -> int:
    return int(sign(value.numerator * mpz(bottom) - mpz(top) * value.denominator))


def compared(a: Term, b: Term, patience: int) -> int:
    """The sign of a − b."""
    if b.exact is not None:
        return against_ratio(a, b.exact.numerator, b.exact.denominator)
    if a.exact is not None:
        return -compared(b, a, patience)
    if a.kind == b.kind == "source" and a.detail == b.detail:
        return 0
    gap = terms.operation("-", (a, b))

    def attempt(value: Value) -> int | None:
        if not isinstance(value, Interval):
            return _against(value, 0, 1)
        return interval.side(value, 0, 1) or (0 if interval.is_zero(value) else None)

    return gap.sign() or settle(gap, _FIRST_BITS, attempt, patience)
