"""A user's value as text: a Python literal, a fraction or a bare word."""

import re
from fractions import Fraction
from typing import Any

from exactdelina.base.errors import InputError

_KEYWORDS = "true", "false", "none"


class Word(str):
    """Text that was typed with no quotes, and so may have been meant as the name of a variable."""

    __slots__ = ()


def value(text: str, bare: type[str] = str) -> Any:
    import ast  # on demand, for start-up
    import warnings

    text = text.strip()
    if found := re.fullmatch(r"([+-]?[0-9]{1,999})/([0-9]{1,999})", text):
        if not int(found[2]):
            raise InputError(f"{text} divides by 0; give another value")
        return Fraction(int(found[1]), int(found[2]))
    if text in ("true", "false", "TRUE", "FALSE"):  # as text, both would count as true
        raise InputError(
            f"write {text.capitalize()} for Python's value, or \"'{text}'\" for the word"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if text[:1] in tuple("[({'\"") or re.fullmatch(r"[-+*/.e ]*[0-9][-+*/.0-9e ]*", text):
            raise InputError(
                f"{text} is not a Python literal; write it as in [1,2], 0.5 or \"['a','b']\""
            ) from None
        return bare(text)


def text(given: Any) -> str:
    """What `value` reads back."""
    if isinstance(given, str) and given.isidentifier() and given.lower() not in _KEYWORDS:
        return given
    return str(given) if isinstance(given, Fraction) else repr(given)
