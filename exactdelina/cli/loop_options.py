"""The arguments that name loops. They stand apart so that dice commands never load the series."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.cli.options import whole
from exactdelina.loop.contest import MAX_INPUTS
from exactdelina.loop.model import Loop

_WHOLE = r"\s*([0-9]{1,18})\s*"


def add_loop(parser: ArgumentParser) -> None:
    parser.add_argument("T", type=whole, help="the least face that rolls again (15 on the card)")
    parser.add_argument("G", type=whole, help="the Guides at the start; each adds a die")
    add_die(parser)


def add_die(parser: ArgumentParser) -> None:
    parser.add_argument("--sides", type=whole, metavar="S", help="faces on a die (default 20)")
    parser.add_argument(
        "--copies", type=whole, metavar="C", help="dice that each success adds (default 1)"
    )


def add_ranges(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--thresholds", "-T", metavar="LIST", help="such as 15 or 2..10,20 (default 1 to the sides)"
    )
    parser.add_argument("--guides", "-G", metavar="LIST", help="likewise (default 1-100)")
    add_die(parser)


def numbers_in(text: str | None) -> list[int] | None:
    """The integers in a list such as `1-5,10` or `0..100..5`."""
    if text is None:
        return None
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(rf"{_WHOLE}(?:(?:-|–|\.\.){_WHOLE}(?:\.\.{_WHOLE})?)?", part)
        step = match and int(match[3] or 1)
        span = match and step and range(int(match[1]), int(match[2] or match[1]) + 1, step)
        if not span:
            raise InputError(f"{shown(part)} is not a number or a rising range such as 1-20")
        if len(numbers) + len(span) > MAX_INPUTS:
            raise LimitError(f"a list may have at most {MAX_INPUTS:,} numbers")
        numbers += span
    return numbers


def die_of(args: Namespace) -> dict[str, int]:
    return {
        "sides": 20 if args.sides is None else args.sides,
        "copies": 1 if args.copies is None else args.copies,
    }


def loop_of(args: Namespace, numbers: Sequence[int] | None = None) -> Loop:
    threshold, guides = numbers or (args.T, args.G)
    return Loop(threshold, guides, **die_of(args))
