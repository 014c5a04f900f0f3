"""A candidate's answer, at its exact value."""

import math
import numbers
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from exactdelina.base.arguments import (
    DECIMAL,
    MAX_EXPONENT,
    binary_parts,
    exponent_too_large,
    shown,
)
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.rationals import decimal_parts, fraction, from_decimal, short_text
from exactdelina.bignum import integer_of

MAX_LENGTH = 100_000
_DECIMAL = re.compile(DECIMAL)
_RATIO = re.compile(r"(-?[0-9]+) ?/ ?(0*[1-9][0-9]*)")
_NOT_FINITE = re.compile(r"(?i)[+-]?(nan(\(\w*\))?|inf(inity)?|∞)")


class Answer(NamedTuple):
    text: str  # as it was printed or, where there is no value, what went wrong
    value: Fraction | None = None
    place: int | None = None  # for decimal text, its last digit stands for 10^place
    binary: bool = False  # a float, of which `text` is only the shortest decimal
    timed_out: bool = False
    infinite: int = 0  # its sign

    @property
    def is_given(self) -> bool:
        return self.value is not None or bool(self.infinite)


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (_DECIMAL, _RATIO, _NOT_FINITE))


def read(text: str, percent: bool = False) -> Answer:
    """Decimal text at full length, or a fraction. Anything else raises."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"a number is past the limit of {MAX_LENGTH:,} characters")
    shift, mark = (-2, "%") if percent else (0, "")
    if match := _DECIMAL.fullmatch(text):
        if exponent_too_large(match):
            raise LimitError(f"{shown(text)} has an exponent past the limit of ±{MAX_EXPONENT:,}")
        number = Decimal(text)
        value = from_decimal(number)
        return Answer(
            text + mark, value / 100 if percent else value, decimal_parts(number)[1] + shift
        )
    if match := _RATIO.fullmatch(text):
        return Answer(
            text + mark, fraction(integer_of(match[1]), integer_of(match[2]) * 10**-shift)
        )
    if _NOT_FINITE.fullmatch(text):
        sign = 0 if "nan" in text.lower() else -1 if text.startswith("-") else 1
        return Answer(f"{text} is not a finite number", infinite=sign)
    raise InputError(f"{shown(text)} is not a number")


def held_to_column(column: Sequence[Answer], is_printed: bool) -> list[Answer]:
    """A bare 0 or 1 is a truncation of nearly any chance, so it gets its column's usual places.

    Where the column has no places, it must be exact. A float's are those of its shortest decimal.
    """

    def as_printed(answer: Answer) -> Answer:
        return of_text(answer.text) if answer.binary and is_printed else answer

    places = Counter(as_printed(x).place for x in column if x.value not in (None, 0, 1))
    places.pop(None, None)
    usual = min(places, key=lambda x: (-places[x], x), default=None)

    def held(answer: Answer) -> Answer:
        if (own := as_printed(answer)).place is None:
            return answer
        if usual is not None:
            return own._replace(place=min(own.place, usual))
        return own if own.place < 0 and not answer.binary else own._replace(place=None)

    return [held(x) if x.value in (0, 1) else x for x in column]


def of_text(text: str) -> Answer:
    try:
        return read(text.strip())
    except InputError as error:
        return Answer(str(error))


def of_result(result: Any) -> Answer:
    """What a Python function returned."""
    if isinstance(result, str | Decimal):
        return of_text(str(result))
    if isinstance(result, numbers.Rational) and not isinstance(result, bool):
        return _of_ratio(int(result.numerator), int(result.denominator), None)
    if isinstance(result, float):
        result = float(result)
        if not math.isfinite(result):
            return of_text(repr(result))
        return Answer(repr(result), Fraction(result), binary=True)
    if (binary := binary_parts(result)) is not None:
        if not isinstance(binary, tuple):
            return (
                Answer(str(result), Fraction(0), binary=True)
                if binary == 0
                else of_text(str(binary))
            )
        mantissa, exponent = binary
        if abs(exponent) > 3 * MAX_EXPONENT:
            return of_text(str(result))
        return _of_ratio(mantissa << max(exponent, 0), 1 << max(-exponent, 0), str(result))
    if isinstance(result, numbers.Real) and hasattr(result, "as_integer_ratio"):
        if not isinstance(result, bool) and math.isfinite(result):
            top, bottom = result.as_integer_ratio()
            return _of_ratio(top, bottom, str(result))
        return of_text(str(result))
    return Answer(f"returned a {type(result).__name__}, not a number")


def _of_ratio(top: int, bottom: int, text: str | None) -> Answer:
    if max(top.bit_length(), bottom.bit_length()) > 4 * MAX_EXPONENT:
        return Answer(f"returned a number past the limit of {4 * MAX_EXPONENT:,} bits")
    value = fraction(top, bottom)
    return Answer(text or short_text(value), value, binary=text is not None)
