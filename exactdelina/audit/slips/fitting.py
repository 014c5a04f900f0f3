"""Whether a model reproduces an answer. Floats do: a likely cause is a hint, and no verdict."""

from exactdelina.audit.answers import Answer

_LARGEST = 10**300


def fits(answer: Answer, modelled: float, slack: int = 1, noise: float = 1e-11) -> bool:
    """Up to a relative `noise`, and the digits printed. Whole numbers are taken as exact."""
    if answer.value is None or abs(answer.value) > _LARGEST or not abs(modelled) < _LARGEST:
        return False
    place = answer.place or 0
    allowed = noise * abs(modelled) + 1e-15 + (10.0**place if place < 0 else 0)
    return abs(float(answer.value) - modelled) <= slack * allowed
