"""Which roll is best: by mean, for each target "N or better", and head to head."""

from argparse import ArgumentParser, Namespace

from exactdelina.cli import options, plotting
from exactdelina.dice.comparison import compare
from exactdelina.dice.distribution import distribution
from exactdelina.reports.comparison import ComparisonReport

EXAMPLES = ("compare d20 'adv(dis(d20))' 'dis(adv(d20))'", "compare 2d6 d12 'd10!' --json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expressions", metavar="EXPR", nargs="+", help="two or more rolls")
    options.add_depth(parser)
    plotting.add_plot(parser, "the distributions and their curves")


def run(args: Namespace) -> ComparisonReport:
    result = compare(*(distribution(text, depth=args.depth) for text in args.expressions))
    plotting.save(args, "plot_distributions plot_at_least", *result.distributions)
    return ComparisonReport(result)
