"""`Scaling`: the last step of a result such as `turns / 2`, put off until the count is known."""

from fractions import Fraction
from math import isfinite
from typing import Any

from exactdelina.game.runtime.floats import meant


class Scaling:
    """It multiplies or divides by a constant. `exact` is the factor that this stands for."""

    __slots__ = ("_constant", "_divides", "exact")

    def __init__(self, constant: float, divides: bool, exact: Fraction) -> None:
        self._constant, self._divides, self.exact = constant, divides, exact

    @staticmethod
    def of(constant: Any, divides: bool) -> "Scaling | None":
        """Give the scaling, if its result is a float and its constant is a short decimal."""
        is_number = type(constant) is float or (type(constant) is int and divides)
        if not (is_number and 1e-6 < abs(constant) < 1e6 and isfinite(constant)):
            return None
        exact = meant(constant, notes := set[str]())
        if notes or not exact or exact.numerator * exact.denominator > 10**6:
            return None
        return Scaling(constant, divides, 1 / exact if divides else exact)

    def applied(self, count: Any) -> Any:
        return count / self._constant if self._divides else count * self._constant
