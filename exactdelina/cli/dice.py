"""The exact distribution of dice notation, such as 4d6kh3 or 10d6!."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.errors import InputError
from exactdelina.cli import options, plotting
from exactdelina.dice.distribution import distribution
from exactdelina.reports.dice import DiceReport

EXAMPLES = ("dice 4d6kh3", "dice 'adv(d20) + 5' --at-least 15", "dice '6d10!!kh3' --json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR", nargs="+", help="dice notation")
    for end, word in (("least", "more"), ("most", "less")):
        parser.add_argument(
            f"--at-{end}", type=options.whole, metavar="N", help=f"the chance of N or {word}"
        )
    options.add_depth(parser)
    parser.add_argument("--csv", action="store_true", help="print every outcome as CSV")
    plotting.add_plot(parser, "the distribution")


def run(args: Namespace) -> DiceReport:
    targets = {
        name: k for name in ("at_least", "at_most") if (k := getattr(args, name)) is not None
    }
    if args.csv and (args.json or targets):
        raise InputError("--csv lists every outcome; leave out --json, --at-least and --at-most")
    roll = distribution(" ".join(args.expression), depth=args.depth)
    report = DiceReport(roll, targets)
    plotting.save(args, "plot_distribution", roll)
    return report
