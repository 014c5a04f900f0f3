"""The exact answer for a Python function that plays one trial with `random`.

The script's trial loop, prompts and plots are left out. Its function is run, many times, with
your permissions: this is not a sandbox.
"""

from argparse import ArgumentParser, Namespace

from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError
from exactdelina.cli import game_options, options, plotting
from exactdelina.real.formatting import MAX_DIGITS
from exactdelina.reports.game import GameReport
from exactdelina.reports.results import Precision

EXAMPLES = (
    "solve examples/craps.py",
    "solve examples/risk.py:battle attackers=20 defenders=18 --digits 30",
    "solve examples/craps.py --part 1 --at-least 10 --json",
)
_QUESTIONS = {"chance_of": "probability", "at_least": "at_least", "at_most": "at_most"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file", metavar="FILE.py[:NAME]", help="the script, and its function if that is not obvious"
    )
    add("values", metavar="NAME=VALUE", nargs="*", help="an argument of the function, or a global")
    add("--chance-of", action="append", metavar="VALUE", help="the chance of that result")
    add("--at-least", action="append", metavar="N", help="the chance of N or more")
    add("--at-most", action="append", metavar="N", help="the chance of N or less")
    add("--part", metavar="K", help="one part of a tuple, from 0, or of a dict")
    add("--digits", type=options.whole, metavar="N", help="proved digits (default 20)")
    add("--exact", action="store_true", help="work out the fractions, however long they are")
    add("--csv", action="store_true", help="print every result as CSV")
    game_options.add_memory(parser)
    plotting.add_plot(parser, "the results")


def run(args: Namespace) -> GameReport:
    asked = [
        (method, game_options.value(text))
        for flag, method in _QUESTIONS.items()
        for text in getattr(args, flag) or ()
    ]
    if args.csv and (args.json or asked):
        raise InputError("--csv lists every result; leave out --json, --chance-of and the like")
    digits = None if args.digits is None else integer("digits", args.digits, 1, MAX_DIGITS)
    game = game_options.game(args.file, args.values)
    if args.part is not None:
        game = game[game_options.value(args.part)]
    plotting.save(args, "plot_distribution", game)
    return GameReport(game, asked, Precision(digits, args.exact))
