"""Which roll is best: by mean, for each target "N or better", and head to head."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.rationals import whole_text
from exactdelina.cli import options, plotting
from exactdelina.cli.terminal import say, say_json
from exactdelina.dice.comparison import compare
from exactdelina.dice.distribution import distribution

EXAMPLES = ("compare d20 'adv(dis(d20))' 'dis(adv(d20))'", "compare 2d6 d12 'd10!' --json")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expressions", metavar="EXPR", nargs="+", help="two or more rolls")
    options.add_depth(parser)
    plotting.add_plot(parser, "the distributions and their curves")


def run(args: Namespace) -> None:
    result = compare(*(distribution(text, depth=args.depth) for text in args.expressions))
    plotting.save(args, "plot_distributions plot_at_least", *result.distributions)
    if not args.json:
        return say(str(result))
    names = result.names
    say_json(
        {
            "rolls": names,
            "means": dict(zip(names, map(whole_text, result.means), strict=True)),
            "best_mean": result.best_mean,
            "best_by_target": [run._asdict() for run in result.best_by_target],
            "complete": result.complete,
            "beats": {
                name: {other: whole_text(p) for other, p in zip(names, row, strict=True)}
                for name, row in zip(names, result.beats, strict=True)
            },
        }
    )
