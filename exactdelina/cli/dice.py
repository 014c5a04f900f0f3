"""The exact distribution of dice notation, such as 4d6kh3 or 10d6!, or a table of many."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from exactdelina.base.errors import InputError, LimitError, NoExactMethodError
from exactdelina.cli import options, plotting, questions
from exactdelina.cli.terminal import noted
from exactdelina.cli.values import name_and_roll
from exactdelina.dice.distribution import distribution, named
from exactdelina.dice.law import cut_note
from exactdelina.reports.dice import DiceReport
from exactdelina.reports.document import Document
from exactdelina.reports.style import Asked, Style

if TYPE_CHECKING:
    from exactdelina.reports.cells import Cells

EXAMPLES = (
    "dice 4d6kh3",
    "dice 'adv(d20) + 5' --at-least 15",
    "dice '6d10!!kh3' --json",
    "dice '{n}d10!cs>=8' --for n=1..10 --at-least 1..5",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR", nargs="+", help="dice notation, or NAME=ROLL")
    questions.add_questions(parser, with_for=True)
    options.add_depth(parser)
    plotting.add_plot(parser, "the distribution, or the table")


def run(args: Namespace) -> Document:
    asked, style = questions.asked(args, whole=True), questions.style(args)
    name, text = name_and_roll(" ".join(args.expression).strip())
    if args.sweep or "{" in text:
        from exactdelina.cli import sweeps  # on demand, for start-up

        if parameters := sweeps.templated(args.sweep or [], [text]):
            title = (name or text) + cut_note(args.depth)
            row = partial(_row, text, args.depth, asked, style)
            return sweeps.table(args, title, parameters, row, len(asked), style)
    options.only_with(args, ("jobs",), False, "goes with --for")
    if args.csv and asked:
        raise InputError("--csv lists every outcome; leave out --json, --at-least and --at-most")
    try:
        roll = noted(named(distribution(text, depth=args.depth), name))
    except LimitError as error:
        if asked or args.csv or args.plot:
            raise
        return _moments_alone(text, args.depth, style, error)
    report = DiceReport(roll, asked, style=style)
    plotting.save(args, "plot_distribution", roll)
    return report


def _moments_alone(text: str, depth: int | None, style: Style, error: LimitError) -> Document:
    from exactdelina.reports.moments import MomentsReport  # on demand, for start-up

    try:
        report = MomentsReport(text, depth, style, str(error))
    except (LimitError, NoExactMethodError):
        raise error from None
    return noted(report)


def _row(
    text: str, depth: int | None, asked: Asked, style: Style, point: dict[str, Any]
) -> "Cells":
    from exactdelina.cli.sweeps import filled
    from exactdelina.reports.cells import of_roll

    return of_roll(distribution(filled(text, point), depth=depth), asked, style)
