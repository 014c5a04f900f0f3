"""The chance that Delina rolls forever, to any number of proved digits."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.arguments import integer
from exactdelina.cli import loop_options, options, plotting
from exactdelina.loop.model import method_name
from exactdelina.real.formatting import MAX_DIGITS
from exactdelina.real.rounding import ROUNDINGS
from exactdelina.reports.loop import ForeverReport

EXAMPLES = ("forever 15 1", "forever 2 100 --stops --digits 10", "forever 15 1 --copies 2 --json")


def configure(parser: ArgumentParser) -> None:
    loop_options.add_loop(parser)
    parser.add_argument(
        "--digits",
        type=options.whole,
        default=50,
        metavar="N",
        help="significant digits, up to 10,000,000 (default 50)",
    )
    parser.add_argument("--round", choices=ROUNDINGS, default="nearest", help="(default nearest)")
    parser.add_argument("--stops", action="store_true", help="give the chance of stopping instead")
    plotting.add_plot(parser, "the chance of still going")


def run(args: Namespace) -> ForeverReport:
    loop, digits = loop_options.loop_of(args), integer("digits", args.digits, 1, MAX_DIGITS)
    method_name(loop, digits, args.stops)  # any refusal comes before the plot is written
    plotting.save(args, "plot_survival", loop)
    return ForeverReport(loop, digits, args.round, args.stops)
