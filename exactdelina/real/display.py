"""Chances as people read them: never 0% for a tiny one, nor 100% for a near-certainty."""

from decimal import Decimal
from fractions import Fraction

from exactdelina.real.number import Real, at_hand, gap_below_one

_TINY = Fraction(1, 10_000)
_ROUNDS_TO_ALL = Fraction(19_999, 20_000)


def percent(chance: Real | Fraction) -> str:
    x = chance if isinstance(chance, Real) else Real(chance)
    if at_hand(x) in (0, 1):
        return "100%" if x else "0%"
    if x >= _ROUNDS_TO_ALL:
        return ">99.99%"
    if x >= _TINY:
        return format(x, ".2%")
    mantissa, exponent = format(x, ".1e").split("e")
    text = f"{mantissa}e{int(exponent) + 2}"
    return f"{Decimal(text):f}%" if int(exponent) >= -6 else f"{text}%"


def readable(x: Real, digits: int) -> str:
    """`x` to that many digits, or as `1 − 4.15e-132` where they would all be nines."""
    if (value := at_hand(x)) is not None and value.denominator == 1:
        return str(x)
    gap = gap_below_one(x)
    return x.digits(digits) if gap is None else f"1 − {gap.digits(3)}"


def decimal(value: Fraction, places: int = 4) -> str:
    """A signed rational to a few places, or to three digits if it is tiny. It may be rounded."""
    size = Real(abs(value))
    if 0 < size < Fraction(100, 10**places):
        text = format(size, ".3g")
    else:
        text = format(size, f".{places}f")
        if 10**places % value.denominator == 0:
            text = text.rstrip("0").rstrip(".")
    return "-" * (value < 0) + text
