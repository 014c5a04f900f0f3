"""Other libraries' numbers as terms, and NumPy's view of a `Real`."""

import numbers
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from exactdelina.base.arguments import binary_parts
from exactdelina.base.rationals import decimal_parts, fraction
from exactdelina.real import terms
from exactdelina.real.terms import Term

# NumPy has these for any objects with the operators. For the rest, a Real is its nearest double.
_EXACT_UFUNCS = {
    *("add", "subtract", "multiply", "divide", "true_divide", "negative", "positive", "absolute"),
    *("less", "less_equal", "equal", "not_equal", "greater_equal", "greater"),
    *("sqrt", "square", "power", "maximum", "minimum", "floor", "ceil", "trunc"),
    *("floor_divide", "remainder"),
}


def term_of(value: Any) -> Term | float | None:
    """A number at its exact value; a float for ±∞ and NaN; None for anything else."""
    if isinstance(value, numbers.Rational):
        return terms.exact(fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Decimal):
        if not value.is_finite():
            return float("nan") if value.is_nan() else float(value)
        mantissa, exponent = decimal_parts(value)
        return terms.scientific(mantissa, 10, exponent)
    binary = binary_parts(value)
    if isinstance(binary, tuple):
        return terms.scientific(binary[0], 2, binary[1])
    value = value if binary is None else binary
    if not isinstance(value, numbers.Real) or not hasattr(value, "as_integer_ratio"):
        return None
    try:
        return terms.exact(fraction(*value.as_integer_ratio()))
    except (OverflowError, ValueError):
        return float(value)


def as_array(value: object, dtype: Any) -> Any:
    import numpy

    array = numpy.empty((), dtype or float)
    array.fill(value)
    return array


def through_numpy(kind: type, ufunc: Any, method: str, inputs: Sequence[Any], options: Any) -> Any:
    """A ufunc on operands of which some are of `kind`. Without this, NumPy would round them."""

    def operand(value: Any) -> Any:
        if not isinstance(value, kind):
            return value
        return as_array(value, object) if ufunc.__name__ in _EXACT_UFUNCS else float(value)  # type: ignore[arg-type]

    return getattr(ufunc, method)(*map(operand, inputs), **options)
