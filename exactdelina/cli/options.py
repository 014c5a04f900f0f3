"""Arguments that several commands share."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from exactdelina.base.errors import InputError

# The flags that take a target, and the method that each asks.
TARGET_METHODS = {"chance_of": "probability", "at_least": "at_least", "at_most": "at_most"}


def whole(text: str) -> int | str:
    """An integer, or the text as it is, so that the library's error can state the range."""
    if re.fullmatch(r"\s*[+-]?([0-9]{1,99}|[0-9]{1,3}([,_][0-9]{3}){1,30})\s*", text):
        return int(text.replace(",", ""))
    return text.strip()


def add_depth(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--depth",
        type=whole,
        metavar="N",
        help="cut each die after N explosions, for what has no exact method (default: no cut)",
    )


def only_with(args: Namespace, names: Sequence[str], allowed: object, rule: str) -> None:
    """Refuse options that would otherwise be ignored."""
    for name in names:
        if not allowed and getattr(args, name) is not None and getattr(args, name) is not False:
            raise InputError(f"--{name.replace('_', '-')} {rule}")
