"""What is known of a number without its digits, where it is only just true."""

from fractions import Fraction

from exactdelina import Loop, Real
from exactdelina.real import interval
from exactdelina.real.number import of_source
from exactdelina.real.sources import Computed


def test_the_size_of_an_interval_across_zero():
    for low, high in (-3, 1), (-1, 3):
        size = interval.absolute(interval.scaled(low, high, 0, 10))
        assert (size.lower, size.upper) == (0, 3)


def test_a_power_of_a_number_below_two_may_pass_one():
    x = 1 + Loop(15, 1).forever()
    assert x**2 > Fraction(5, 4)
    assert x.sqrt() > 1


def _just_above(floor, bits, progress):
    return interval.hull(
        Real(floor - Fraction(1, 2**bits)).enclose(bits),
        Real(floor + Fraction(1, 2**bits)).enclose(bits),
    )


def test_a_floor_decides_a_rounding_that_no_enclosure_can():
    x = of_source(Computed(_just_above, Fraction(1, 4)), Fraction(1, 4))
    assert [x.digits(2, mode) for mode in ("down", "nearest", "up")] == ["0.25", "0.25", "0.26"]
