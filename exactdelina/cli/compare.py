"""Which roll is best: by mean, for each target "N or better", and head to head.

A roll is notation, or a game as 'FILE.py:NAME NAME=VALUE…'. Write NAME=ROLL to give it a name.
"""

import re
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.cli import game_flags, options, plotting, questions, sweeps
from exactdelina.cli.terminal import noted
from exactdelina.cli.values import name_and_roll
from exactdelina.dice.comparison import compare
from exactdelina.dice.distribution import Distribution, distribution, named
from exactdelina.dice.law import cut_note
from exactdelina.reports import cells
from exactdelina.reports.cells import Cells
from exactdelina.reports.comparison import ComparisonReport
from exactdelina.reports.document import Document
from exactdelina.reports.style import Asked, Style

_GAME = re.compile(r"\.(?:py|ipynb)(:[\w.]+)?(\s|$)")
EXAMPLES = (
    "compare d20 'adv(dis(d20))' 'dis(adv(d20))'",
    "compare greatsword=2d6 greataxe=d12 'd10!' --json",
    "compare '{n}d6' '{n}d4 + {n}' --for n=1..4",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expressions", metavar="ROLL", nargs="+", help="two or more rolls")
    questions.add_questions(parser, with_for=True, with_quantile=False)
    options.add_depth(parser)
    game_flags.add_view(parser)
    game_flags.add_memory(parser)
    plotting.add_plot(parser, "the distributions and their curves, or the table")


def run(args: Namespace) -> Document:
    asked, style = questions.asked(args, whole=True), questions.style(args)
    rolls = [name_and_roll(text.strip()) for text in args.expressions]
    has_game = any(_GAME.search(text) for _, text in rolls)
    options.only_with(args, (*game_flags.VIEW_FLAGS, "megabytes"), has_game, "goes with a game")
    if parameters := sweeps.templated(args.sweep or [], args.expressions):
        texts = {name or text: text for name, text in rolls}
        if len(texts) < max(len(rolls), 2):
            raise InputError("give at least two rolls to compare, each with a name of its own")
        title = " v ".join(texts) + cut_note(args.depth)
        row = partial(_row, texts, args, asked, style)
        return sweeps.table(args, title, parameters, row, len(texts) * len(asked or texts), style)
    options.only_with(args, ("jobs",), False, "goes with --for")
    result = compare(*(noted(named(_roll(text, args), name)) for name, text in rolls))
    plotting.save(args, "plot_distributions plot_at_least", *result.distributions)
    return ComparisonReport(result, asked, style)


def _roll(text: str, args: Namespace) -> Distribution:
    if not _GAME.search(text):
        return distribution(text, depth=args.depth)
    from exactdelina.cli import game_options  # on demand, for start-up

    spec, *words = re.split(r"\s+(?=\w+=)", text)
    return game_options.game(spec, words, args).distribution()


def _row(
    texts: dict[str, str], args: Namespace, asked: Asked, style: Style, point: dict[str, Any]
) -> Cells:
    rolls = {name: _roll(sweeps.filled(text, point), args) for name, text in texts.items()}
    return cells.of_rolls(rolls, asked, style)
