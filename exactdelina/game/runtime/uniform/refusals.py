"""What has no exact answer, among the things that can be done with continuous draws."""

from typing import NoReturn

from exactdelina.base.errors import ContinuousError
from exactdelina.game.runtime.context import Refusal, refuse

PRODUCT = (
    "this compares or rounds a product of uniform draws, and only their sums and multiples have "
    "chances that are sure to be fractions"
)
OF_A_RESULT = (
    "the result has a product of uniform draws, so its mean and variance are exact, but its tails "
    "are not sure to be fractions"
)
QUOTIENT = "this divides by a uniform draw, and only its sums, multiples and products are followed"
POWER = "this takes a root or an exponential of a uniform draw, and only whole powers are followed"
AS_FLOAT = (
    "this needs a uniform draw as one float, as `sqrt`, `float` or an ordinary NumPy array does, "
    "and only its sums, multiples and products are followed"
)
AS_KEY = "this makes a uniform draw a key or a member of a set, and it has no one value to hash"
AS_WEIGHT = "a uniform draw is a weight here, and is only followed as a chance in `random() < p`"
AS_TEXT = "this makes text of a uniform draw, which has endlessly many digits"


class NotExact(Refusal):
    error = ContinuousError


def not_exact(reason: str) -> NoReturn:
    refuse(reason, NotExact)


def of_a_function(name: str) -> str:
    return f"`{name}` of a uniform draw is not followed, as only sums, multiples and products are"


def of_a_distribution(name: str) -> str:
    return (
        f"`{name}` has neither finitely many outcomes with rational chances nor a uniform density"
    )
