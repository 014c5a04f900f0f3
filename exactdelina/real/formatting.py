"""The format mini-language of floats, over any source of correctly rounded digits."""

import re
from collections.abc import Callable

from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError
from exactdelina.bignum import integer_text
from exactdelina.real.decimals import Rounded, positional

MAX_DIGITS = 10**7
_SPEC = (
    r"(?:(?P<fill>.)?(?P<align>[<>=^]))?(?P<sign>[-+ ]?)z?(?P<point>#?)(?P<zero>0?)"
    r"(?P<width>[0-9]{0,8})(?P<group>[,_]?)(?:\.(?P<precision>[0-9]{1,18}))?(?P<kind>[eEfFgG%]?)"
)


def formatted(
    spec: str, to_digits: Callable[[int], Rounded], to_places: Callable[[int], Rounded]
) -> str:
    parts = re.fullmatch(_SPEC, spec, re.DOTALL)
    if not parts:
        raise InputError(f"cannot format a Real as {spec!r}; use a float format such as '.30f'")
    kind = parts["kind"].lower() or "g"
    precision = integer("the precision", int(parts["precision"] or 6), 0, MAX_DIGITS)
    if kind in "f%":
        whole, _ = to_places(precision + 2 * (kind == "%"))
        body, suffix = positional(integer_text(abs(whole)), precision), kind.strip("f")
    else:
        count = precision + 1 if kind == "e" else max(precision, 1)
        whole, places = to_digits(count)
        digits, leading = integer_text(abs(whole)).zfill(count), count - 1 - places
        if kind == "g" and -4 <= leading < count:
            body, suffix = positional(digits, places), ""
        else:
            body, suffix = (
                positional(digits, count - 1),
                f"e{'+-'[leading < 0]}{integer_text(abs(leading)):0>2}",
            )
        if kind == "g" and "." in body and not parts["point"]:
            body = body.rstrip("0").rstrip(".")
    sign = "-" if whole < 0 else parts["sign"].strip("-")
    return _laid_out(sign, body, suffix.upper() if parts["kind"].isupper() else suffix, parts)


def _laid_out(sign: str, body: str, suffix: str, parts: re.Match[str]) -> str:
    whole, point, places = body.partition(".")
    if parts["group"]:
        whole = parts["group"].join(re.findall("..?.?", whole[::-1]))[::-1]
    text = whole + ("." if parts["point"] else point) + places + suffix
    width = int(parts["width"] or 0)
    fill = parts["fill"] or parts["zero"] or " "
    align = parts["align"] or ("=" if parts["zero"] else ">")
    if align == "=":
        return sign + text.rjust(width - len(sign), fill)
    return format(sign + text, f"{fill}{align}{width}")
