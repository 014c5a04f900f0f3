"""The certificate: a claim about a loop, in the format that docs/certificates.md describes."""

from exactdelina.loop.model import Loop, method_name
from exactdelina.real.number import certified_digits
from exactdelina.real.rounding import Rounding


def certificate(loop: Loop, digits: int, rounding: Rounding, stops: bool) -> dict[str, object]:
    number = loop.stops() if stops else loop.forever()
    value, lower, upper = certified_digits(number, digits, (rounding, "down", "up"))
    return {
        "format": "exactdelina-certificate",
        "version": 1,
        "problem": problem(loop),
        "quantity": "stops" if stops else "forever",
        "digits": digits,
        "rounding": rounding,
        "value": value,
        "lower": lower,
        "upper": upper,
        "method": method_name(loop, digits, stops),
    }


def problem(loop: Loop) -> dict[str, int]:
    return {name: getattr(loop, name) for name in ("threshold", "guides", "sides", "copies")}
