"""Naming a game on the command line: FILE.py[:NAME] and NAME=VALUE words."""

import ast
import re
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactdelina.base.errors import InputError
from exactdelina.cli import options

if TYPE_CHECKING:
    from exactdelina.game.game import Game


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--megabytes", type=options.whole, metavar="N", help="for a game's states (default 2,000)"
    )


def value(text: str) -> Any:
    """A Python literal, a fraction or a bare word."""
    text = text.strip()
    if found := re.fullmatch(r"([+-]?[0-9]{1,999})/([0-9]{1,999})", text):
        if not int(found[2]):
            raise InputError(f"{text} divides by 0; give another value")
        return Fraction(int(found[1]), int(found[2]))
    if re.fullmatch(r"[+-]?[0-9]{1,3}(,[0-9]{3})+", text):
        raise InputError(
            f"{text} may be one number or several; leave the commas out, or add brackets"
        )
    if text in ("true", "false", "TRUE", "FALSE"):  # as text, both would count as true
        raise InputError(
            f"write {text.capitalize()} for Python's value, or \"'{text}'\" for the word"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if text[:1] in tuple("[({'\"") or re.fullmatch(r"[-+*/.0-9e ]*[0-9][-+*/.0-9e ]*", text):
            raise InputError(
                f"{text} is not a Python literal; write it as in [1,2], 0.5 or \"['a','b']\""
            ) from None
        return text


def values(words: Sequence[str]) -> dict[str, Any]:
    found = {}
    for word in words:
        name, sign, text = word.strip().partition("=")
        if not sign or not name.isidentifier():
            raise InputError(f"give the game's arguments as NAME=VALUE, not as {word.strip()}")
        if name in found:
            raise InputError(f"{name} is given twice; give it once")
        found[name] = value(text)
    return found


def game(spec: str, words: Sequence[str]) -> "Game":
    from exactdelina.game.game import Game

    return Game(spec, **values(words))
