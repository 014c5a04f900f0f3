"""Big numbers from GMP and MPFR."""

from typing import Any

import gmpy2
from gmpy2 import (
    bit_scan1,
    divexact,
    exp,
    fac,
    fsum,
    gcd,
    invert,
    is_finite,
    is_square,
    isqrt,
    lcm,
    lngamma,
    log,
    mpfr,
    mpq,
    mpz,
    pack,
    remove,
    sign,
    sqrt,
    t_div,
    unpack,
)

__all__ = ["HAS_GMP", "bit_scan1", "divexact", "fac", "gcd", "invert", "is_square", "isqrt", "lcm"]
__all__ += ["integer_of", "integer_text", "mpq", "mpz", "pack", "remove", "sign", "t_div", "unpack"]
__all__ += ["exp", "fsum", "is_finite", "lngamma", "log", "mpfr", "rounding", "sqrt"]
__all__ += ["exp_bounds", "log_bounds", "pi_bounds"]

HAS_GMP = True
_MODES = gmpy2.RoundToNearest, gmpy2.RoundUp, gmpy2.RoundDown


def integer_text(number: int) -> str:
    """Write an integer of any length in decimal."""
    return str(mpz(number))


def integer_of(text: str) -> int:
    """Read decimal digits of any length, after an optional minus sign."""
    return mpz(text, 10)  # type: ignore[no-any-return]


def rounding(precision: int, side: int = 0) -> Any:
    """Give a context that rounds down for a `side` of −1, up for 1, and to nearest for 0."""
    return gmpy2.context(precision=precision, round=_MODES[side])


def pi_bounds(bits: int) -> tuple[int, int, int]:
    """Give (low, high, e) with low·2^e ≤ π ≤ high·2^e, to about that many bits."""
    return _with_next(rounding(bits, -1).const_pi())


def exp_bounds(mantissa: int, exponent: int, bits: int) -> tuple[int, int, int]:
    """Bound exp(mantissa·2^exponent) likewise. That argument is at most 2^21 in size."""
    return _with_next(rounding(bits, -1).exp(_exactly(mantissa, exponent)))


def log_bounds(mantissa: int, exponent: int, bits: int) -> tuple[int, int, int]:
    """Bound log(mantissa·2^exponent) likewise. That argument is within 2^±(2^21)."""
    return _with_next(rounding(bits, -1).log(_exactly(mantissa, exponent)))


def _exactly(mantissa: int, exponent: int) -> Any:
    context = rounding(bits := max(mantissa.bit_length(), 2))
    scale = context.mul_2exp if exponent >= 0 else context.div_2exp
    return scale(mpfr(mpz(mantissa), bits, context), abs(exponent))


def _with_next(rounded_down: Any) -> tuple[int, int, int]:
    """MPFR rounds correctly, so its result and the next number up hold the truth between them."""
    low, exponent = rounded_down.as_mantissa_exp()
    return low, low + bool(low), int(exponent)
