"""`Real` numbers made from other numbers."""

from fractions import Fraction

from gmpy2 import is_square, isqrt

from exactdelina.base.progress import Progress
from exactdelina.base.rationals import coprime_fraction, difference
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real


def remembering(x: Real, bits: int) -> Real:
    """The same number, with one enclosure made in advance to serve many questions."""
    if x._exact is not None:
        return x
    return Real((_enclose_again, (x._enclose(bits), bits, x)), x._ceiling, x._complement)


def distance(x: Real, other: Fraction) -> Real:
    """|x − other|. Unless x is exact, `other` must differ from it."""
    if x._exact is not None:
        return Real(abs(difference(x._exact, other)))
    if other == 1 and x._complement:
        return Real(x._complement)
    return Real((_enclose_distance, (x, other)))


def square_root(value: Fraction) -> Real:
    top, bottom = value.as_integer_ratio()
    if is_square(top) and is_square(bottom):
        return Real(coprime_fraction(isqrt(top), isqrt(bottom)))
    return Real((_enclose_root, value))


def _enclose_again(subject: tuple[Interval, int, Real], bits: int, progress: Progress) -> Interval:
    enclosure, known_bits, x = subject
    return enclosure if bits <= known_bits else x._enclose(bits, progress)


def _enclose_distance(subject: tuple[Real, Fraction], bits: int, _: Progress) -> Interval:
    x, other = subject
    gap = x._enclose(bits + 80) - interval.ratio(other.numerator, other.denominator, bits + 80)
    return -gap if interval.ends(gap)[0][0] < 0 else gap


def _enclose_root(value: Fraction, bits: int, _: Progress) -> Interval:
    return interval.sqrt(interval.ratio(value.numerator, value.denominator, bits + 5))
