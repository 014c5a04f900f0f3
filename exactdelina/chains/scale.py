"""One common denominator, found as the work goes."""

from math import inf

from exactdelina.bignum import mpz

SHORT_BITS = 4000  # a fraction with a longer denominator is worked out only on request


class TooLongError(Exception):
    """The fraction is longer than the caller wants to wait for."""


class Scale:
    """Values are kept as integers over `value`. When a division would not be exact, it grows."""

    def __init__(self, most_bits: float = inf) -> None:
        self.value, self.most_bits = mpz(1), most_bits
        self._powers: dict[int, int] = {}

    def grow(self, missing: int) -> int:
        """Give a multiple of `missing`, by which the caller must multiply all that it holds.

        A factor that keeps coming up is taken in rising powers, so that this is rarely needed.
        """
        used = self._powers.get(missing, 0)
        power = 1 + used // 3
        self._powers[missing] = used + power
        factor: int = mpz(missing) ** power
        self.value *= factor
        if self.value.bit_length() > self.most_bits:
            raise TooLongError
        return factor
