"""A user's value, such as a game's result, as text, as JSON and as a spreadsheet's cell."""

import math
import numbers
import re
from fractions import Fraction
from types import FunctionType
from typing import Any

from exactdelina.base.layout import clipped, printable, spreadsheet_text
from exactdelina.base.rationals import short_text, whole_text

WHOLE = 10**6  # a width that cuts nothing
_WIDEST = 40


def is_quantity(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and value == value


def label(value: Any, width: int = _WIDEST) -> str:
    if is_quantity(value) and isinstance(value, numbers.Rational):
        return short_text(Fraction(value), width)
    try:
        text = printable(_name_of(value) if isinstance(value, FunctionType) else repr(value))
    except Exception:  # it is the user's own
        text = ""
    if " object at 0x" in text and type(value) in (tuple, list):
        inner = ", ".join(label(x, WHOLE) for x in value)
        text = f"({inner})" if type(value) is tuple else f"[{inner}]"
    elif not text or " object at 0x" in text:
        text = f"{type(value).__name__}({printable(repr(getattr(value, '__dict__', '')))})"
    return clipped(text, width)


def range_label(low: Fraction, high: Fraction) -> str:
    """Give the ends of a range, each as a decimal if it is a short one."""
    texts = (f"{float(x):.12g}" for x in (low, high))
    pairs = zip(texts, (low, high), strict=True)
    return " to ".join(text if Fraction(text) == x else label(x) for text, x in pairs)


def _name_of(function: FunctionType) -> str:
    if function.__name__ != "<lambda>":
        return function.__name__
    places = [(x[0], x[2]) for x in function.__code__.co_positions() if x[0] and x[2]]
    line, column = min(places, default=(function.__code__.co_firstlineno, 0))
    return f"the lambda at {line}:{column + 1}"


def plain_label(value: Any) -> str:
    """A word without its quotes."""
    return printable(value) if type(value) is str else label(value)


def as_cell(value: Any) -> str:
    if type(value) in (int, float, bool) and value == value:
        return whole_text(value) if type(value) is int else str(value)
    is_word = type(value) is str and not re.fullmatch(r"[0-9]+|None|True|False", value)
    return spreadsheet_text(value if is_word else label(value, WHOLE))


def as_json(value: Any) -> object:
    """What JSON has no form for is given as its text."""
    if value is None or type(value) in (str, bool):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) is int and value.bit_length() < 10_000:
        return value
    if isinstance(value, list | tuple | range):
        return [as_json(x) for x in value]
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key: as_json(x) for key, x in value.items()}
    return label(value, WHOLE)
