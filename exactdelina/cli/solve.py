"""The exact answer for a simulation in Python: a function, a whole script or a notebook.

The script is run as if it had endlessly many trials. Its own lines come first, and then the game
that its trials play. It is kept from changing your files, but this is not a sandbox. Several values
for a NAME make a table.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from exactdelina.base.errors import ExactDelinaError, InputError
from exactdelina.base.files import check_target, replacing
from exactdelina.cli import game_flags, game_options, options, plotting, questions, sweeps
from exactdelina.cli.endings import ending_cleanly
from exactdelina.cli.game_sweeps import GameSweep
from exactdelina.cli.terminal import note
from exactdelina.game.game import Game
from exactdelina.game.scripts.loading import names_a_function
from exactdelina.game.whole_scripts import WholeScript
from exactdelina.reports import game_cells
from exactdelina.reports.cells import Cells
from exactdelina.reports.certificate import certificate_text
from exactdelina.reports.document import Document
from exactdelina.reports.game import GameReport
from exactdelina.reports.script import ScriptReport
from exactdelina.reports.style import Asked, Style

EXAMPLES = (
    "solve examples/craps.py",
    "solve examples/craps.py --part 1 --at-least 10 --mod 998244353",
    "solve examples/risk.py:battle attackers=20 defenders=18 --digits 30",
    "solve examples/countdown.py n=100 --quantile 0.5,0.9",
    "solve examples/risk.py attackers=1..6 defenders=2,4,8 --csv",
    "solve examples/keep_a_die.py --maximize --strategy",
    "solve examples/risk.py attackers=3 defenders=2 --certificate risk.json",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        metavar="FILE.py[:NAME]",
        help="the script or notebook, and a function if not that of its trials",
    )
    add("values", metavar="NAME=VALUES", nargs="*", help="an argument of the function, or a global")
    game_flags.add_view(parser)
    add("--strategy", action="store_true", help="show the best options; --csv lists them all")
    add("--certificate", metavar="FILE", help="write the solved chain there, for `verify`")
    questions.add_questions(parser, with_for=False)
    game_flags.add_memory(parser)
    plotting.add_plot(parser, "the results, or the table")


def run(args: Namespace) -> Document:
    asked, style = questions.asked(args, whole=False), questions.style(args)
    make, varied = game_options.recipe(args.file, args.values, args)
    options.only_with(args, ("strategy",), make.aim, "needs --maximize or --minimize")
    if varied:
        rule = "is for one game; give each NAME one value"
        options.only_with(args, ("strategy", "certificate"), False, rule)
        row = _Rows(make, varied, asked, style)
        return sweeps.table(args, str(make), varied, row, len(asked), style)
    options.only_with(args, ("jobs",), False, "is for a table; give a NAME several values")
    if args.csv and asked:
        raise InputError("--csv lists every result; leave out --chance-of and the like")
    report_of = partial(_report, args, asked, style)
    if make.aim or make.is_long_run or names_a_function(args.file):
        _write_files(args, game := make({}))
        return report_of(game)
    script, is_viewed = WholeScript(args.file, make.fixed), bool(make.part or make.conditions)
    if args.certificate is not None or args.plot is not None:
        write = partial(_write_files, args)
        script.with_its_game(lambda x: write(make.viewed(x)), True, args.certificate is None)
    needs_a_game = bool(asked or is_viewed or args.csv)
    return ScriptReport(script, lambda x: report_of(make.viewed(x)), style, needs_a_game)


def _report(args: Namespace, asked: Asked, style: Style, game: Game) -> Document:
    return GameReport(game, asked, style, with_strategy=args.strategy)


def _write_files(args: Namespace, game: Game) -> None:
    if args.certificate is not None:
        _certify(game, Path(args.certificate), args.force)
    plotting.save(args, "plot_distribution", game)


def _certify(game: Game, path: Path, force: bool) -> None:
    check_target(path, force)
    text = certificate_text(game)
    with ending_cleanly(), replacing(path, force) as scratch:
        scratch.write_text(text, encoding="ascii")
    note(f"Wrote {path}")


class _Rows:
    """It gives the cells for each point of a table, and can be sent to another process."""

    def __init__(
        self, make: game_options.Recipe, varied: sweeps.Parameters, asked: Asked, style: Style
    ) -> None:
        sweeps.require_few_cells(varied, len(asked))
        points = [dict(zip(varied, x, strict=True)) for x in product(*varied.values())]
        self._sweep, self._asked, self._style = GameSweep(make, points), asked, style
        self._columns = game_cells.Columns(asked, style)
        with suppress(ExactDelinaError):  # each row then meets that for itself
            shared = self._sweep.shared(self._columns.questions, must_return=True)
            self._known = {repr(points[place]): x for place, x in shared.items()}

    _known: Mapping[str, list[Fraction]] = {}

    def __call__(self, point: dict[str, Any]) -> Cells:
        if answers := self._known.get(repr(point)):
            return self._columns.filled(answers)
        return self._sweep.alone(
            point, lambda x: (game_cells.of_game(x, self._asked, self._style), True)
        )
