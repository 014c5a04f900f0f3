"""An audit asks many close questions of each true value. These share the work between them."""

from fractions import Fraction

from exactdelina.base.progress import Progress
from exactdelina.real import deciding, interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed
from exactdelina.real.terms import ZERO, Term

_CANCELLED_BITS = 80  # a good double shares 53 with the truth, and a few more by luck


def remembering(x: Real, error_bits: int) -> Real:
    """The same number, with one enclosure made in advance: enough for that many bits of error."""
    term, bits = x._term, error_bits + _CANCELLED_BITS
    if term.exact is not None:
        return x
    source = Computed(_enclose_again, (deciding.enclosure(term, bits), bits, term))
    return of_source(source, term.floor, term.ceiling, term.complement)


def distance(x: Real, other: Fraction) -> Real:
    """|x − other|. Unless x is exact, `other` must differ from it."""
    if x._term.exact is not None or other == 1:
        return abs(other - x)
    return of_source(Computed(_enclose_distance, (x._term, other)), ZERO)


def _enclose_again(subject: tuple[Interval, int, Term], bits: int, progress: Progress) -> Interval:
    enclosure, known_bits, term = subject
    return enclosure if bits <= known_bits else deciding.enclosure(term, bits, progress)


def _enclose_distance(subject: tuple[Term, Fraction], bits: int, _: Progress) -> Interval:
    (term, other), bits = subject, bits + _CANCELLED_BITS
    gap = term.detail.enclose(bits, None) - interval.ratio(other.numerator, other.denominator, bits)
    return interval.absolute(gap)
