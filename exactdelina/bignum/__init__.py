"""The one adapter for big numbers: GMP's where gmpy2 can be imported, and Python's own elsewhere.

Both give the same names, which are gmpy2's. Code above may use only what the two have in common:
an `mpz` may be a plain `int`, so `/` does not divide it and `str` may refuse it, and an `mpq` may
be a `Fraction`, so it meets an `mpfr` through `as_integer_ratio`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactdelina.bignum.gmp import *  # noqa: F403
else:
    try:
        from exactdelina.bignum.gmp import *  # noqa: F403
    except ImportError:
        from exactdelina.bignum.floats import *  # noqa: F403
        from exactdelina.bignum.functions import *  # noqa: F403
        from exactdelina.bignum.integers import *  # noqa: F403
