"""The loop roll by roll, and when it is safe to shortcut."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.arguments import integer, probability
from exactdelina.cli import loop_options, options, plotting
from exactdelina.reports.loop import StagesReport

EXAMPLES = ("stages 15 1", "stages 15 1 --copies 2 --rolls 5 --risk 1e-9")

MAX_ROLLS = 1000


def configure(parser: ArgumentParser) -> None:
    loop_options.add_loop(parser)
    parser.add_argument(
        "--rolls", type=options.whole, default=10, metavar="N", help="rolls to list (default 10)"
    )
    parser.add_argument(
        "--risk",
        default="1e-6",
        metavar="P",
        help="the chance of ever stopping that counts as safe (default 1e-6)",
    )
    plotting.add_plot(parser, "the chance of still going")


def run(args: Namespace) -> StagesReport:
    loop, rolls = loop_options.loop_of(args), integer("rolls", args.rolls, 1, MAX_ROLLS)
    report = StagesReport(loop, rolls, probability("risk", args.risk), args.risk)
    plotting.save(args, "plot_survival", loop, rolls=rolls)
    return report
