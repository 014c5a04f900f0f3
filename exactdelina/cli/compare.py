"""Which roll is best: by mean, for each target "N or better", and head to head."""

import re
from argparse import ArgumentParser, Namespace

from exactdelina.cli import options, plotting
from exactdelina.dice.comparison import compare
from exactdelina.dice.distribution import Roll, distribution
from exactdelina.reports.comparison import ComparisonReport

EXAMPLES = ("compare d20 'adv(dis(d20))' 'dis(adv(d20))'", "compare 2d6 d12 'd10!' --json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "expressions",
        metavar="EXPR",
        nargs="+",
        help="two or more rolls, each notation or 'FILE.py:NAME NAME=VALUE…'",
    )
    options.add_depth(parser)
    plotting.add_plot(parser, "the distributions and their curves")


def run(args: Namespace) -> ComparisonReport:
    result = compare(*(_roll(text, args.depth) for text in args.expressions))
    plotting.save(args, "plot_distributions plot_at_least", *result.distributions)
    return ComparisonReport(result)


def _roll(text: str, depth: int | None) -> Roll:
    if not re.search(r"\.py(:[\w.]+)?(\s|$)", text):
        return distribution(text, depth=depth)
    from exactdelina.cli import game_options  # on demand, for start-up

    spec, *words = re.split(r"\s+(?=\w+=)", text.strip())
    return game_options.game(spec, words)
