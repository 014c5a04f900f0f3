"""The exact answer for a Python function that plays one trial with `random`.

The script's trial loop, prompts and plots are left out. Its function is run, many times, with
your permissions: this is not a sandbox. Several values for a NAME make a table.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.cli import game_options, options, plotting, questions, sweeps
from exactdelina.cli.values import value
from exactdelina.game.game import Game, recycled
from exactdelina.reports import cells
from exactdelina.reports.cells import Cells
from exactdelina.reports.document import Document
from exactdelina.reports.game import GameReport
from exactdelina.reports.style import Asked, Style
from exactdelina.reports.words import plain_label

EXAMPLES = (
    "solve examples/craps.py",
    "solve examples/craps.py --part 1 --at-least 10 --mod 998244353",
    "solve examples/risk.py:battle attackers=20 defenders=18 --digits 30",
    "solve examples/risk.py attackers=1..6 defenders=2,4,8 --csv",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file", metavar="FILE.py[:NAME]", help="the script, and its function if that is not obvious"
    )
    add("values", metavar="NAME=VALUES", nargs="*", help="an argument of the function, or a global")
    add("--part", metavar="K", help="one part of a tuple, from 0, or of a dict")
    questions.add_questions(parser, with_for=False)
    game_options.add_memory(parser)
    plotting.add_plot(parser, "the results, or the table")


def run(args: Namespace) -> Document:
    asked, style = questions.asked(args, whole=False), questions.style(args)
    given = game_options.arguments(args.values)
    fixed = {name: values[0] for name, values in given.items() if len(values) == 1}
    part = () if args.part is None else (value(args.part),)
    if varied := {name: values for name, values in given.items() if name not in fixed}:
        words = [args.file, *(f"{k}={plain_label(x)}" for k, x in fixed.items())]
        title = " ".join(words + [f"part {x}" for x in part])
        row = _Rows(partial(_game, args.file, fixed, part), asked, style)
        return sweeps.table(args, title, varied, row, len(asked), style)
    options.only_with(args, ("jobs",), False, "is for a table; give a NAME several values")
    if args.csv and asked:
        raise InputError("--csv lists every result; leave out --chance-of and the like")
    game = _game(args.file, fixed, part, {})
    plotting.save(args, "plot_distribution", game)
    return GameReport(game, asked, style)


def _game(spec: str, fixed: dict[str, Any], part: tuple[Any, ...], point: dict[str, Any]) -> Game:
    game = Game(spec, **fixed, **point)
    return game[part[0]] if part else game


class _Rows:
    """Each row starts from the last one's game, where it can."""

    def __init__(self, make: Callable[[dict[str, Any]], Game], asked: Asked, style: Style) -> None:
        self.make, self.asked, self.style = make, asked, style
        self.last: Game | None = None

    def __call__(self, point: dict[str, Any]) -> Cells:
        last, self.last = self.last, None
        game = (last and recycled(last, point)) or self.make(point)
        found = cells.of_game(game, self.asked, self.style)
        self.last = game
        return found
