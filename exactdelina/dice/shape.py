"""`Shape`: the outline of a finite distribution."""

from typing import NamedTuple

HUGE = 10**30  # sizes are cut here, far past every limit, so that they fit a float


class Shape(NamedTuple):
    """Exact for a `Table`; for a result not yet worked out, bounds on it.

    The outcomes differ by multiples of `step`, which is 0 if there is only one.
    """

    low: int
    high: int
    step: int
    size: int  # the number of outcomes
    bits: float  # of the common denominator
    uniform: bool = False  # every step from `low` to `high` has weight 1


def slots(low: int, high: int, step: int) -> int:
    return min((high - low) // step + 1, HUGE) if step else 1
