"""The options that `dice`, `compare` and `solve` share."""

from argparse import ArgumentParser, Namespace
from fractions import Fraction
from typing import Any

from exactdelina.base.arguments import integer, rational
from exactdelina.base.errors import InputError
from exactdelina.cli import options
from exactdelina.cli.values import several
from exactdelina.real.formatting import MAX_DIGITS
from exactdelina.reports.style import Style


def add_targets(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--chance-of", action="append", metavar="VALUES", help="the chance of exactly that")
    add("--at-least", action="append", metavar="VALUES", help="of that or more: 8, 2,4,8 or 1..5")
    add("--at-most", action="append", metavar="VALUES", help="of that or less")


def add_questions(parser: ArgumentParser, with_for: bool, with_quantile: bool = True) -> None:
    add_targets(parser)
    add = parser.add_argument
    if with_quantile:
        text = "the lowest result that is enough with that chance: 0.9, 90% or 0.5,0.99"
        add("--quantile", action="append", metavar="P", help=text.replace("%", "%%"))
    if with_for:
        text = "a table, with each value in the place of {NAME}"
        add("--for", action="append", dest="sweep", metavar="NAME=VALUES", help=text)
    add("--jobs", type=options.whole, metavar="N", help="processes for a table (default 1)")
    add("--digits", type=options.whole, metavar="N", help="that many proved, significant digits")
    add("--exact", action="store_true", help="fractions, however long they are")
    add("--mod", type=options.whole, metavar="P", help="each fraction modulo P, as contests ask")
    add("--csv", action="store_true", help="print CSV")


def asked(args: Namespace, whole: bool) -> list[tuple[str, Any]]:
    found = [
        (method, integer("the outcome", target) if whole else target)
        for flag, method in options.TARGET_METHODS.items()
        for text in getattr(args, flag) or ()
        for target in several(text, as_text=whole)
    ]
    shares = (x.strip() for text in getattr(args, "quantile", None) or () for x in text.split(","))
    found += (("quantile", _share(text)) for text in shares)
    return list({(method, repr(target)): (method, target) for method, target in found}.values())


def number(flag: str, text: str) -> Fraction:
    return rational(flag, text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def _share(text: str) -> Fraction:
    if not 0 <= (share := number("--quantile", text)) <= 1:
        raise InputError(f"--quantile takes a chance from 0 to 1, such as 0.9 or 90%, not {text}")
    return share


def style(args: Namespace) -> Style:
    options.only_with(args, ("csv",), not args.json, "and --json are two forms; give one")
    return Style(
        None if args.digits is None else integer("digits", args.digits, 1, MAX_DIGITS),
        args.exact,
        None if args.mod is None else integer("the modulus", args.mod, 2),
    )
