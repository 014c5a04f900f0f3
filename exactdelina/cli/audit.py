"""Check a Python function, any program, a table or samples of dice against certified values.

The problem is a --game, some --dice, or else Delina's loop. An answer passes if it meets any one
of the tolerances given. The default is --abs 1e-9, or --rel 1e-9 where 0 would pass every input.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from exactdelina.audit.check import against, cross_check
from exactdelina.audit.dice import cross_check_dice
from exactdelina.audit.files import text
from exactdelina.audit.report import Report
from exactdelina.audit.running.candidates import Program, python_program
from exactdelina.audit.tables.dice import KINDS
from exactdelina.audit.verdicts import tolerance
from exactdelina.base.errors import InputError
from exactdelina.cli import game_flags, loop_options, options, plotting
from exactdelina.cli.endings import ending_cleanly
from exactdelina.dice.distribution import Distribution, distribution
from exactdelina.reports.audit import AuditReport
from exactdelina.reports.document import Document

if TYPE_CHECKING:
    from exactdelina.game.game import Game

EXAMPLES = (
    "audit --python exactdelina:float_forever",
    "audit --python solver.py:solve --ulps 500",
    "audit --batch -- ./solver",
    "audit --game examples/countdown.py n=1..1000 --python solver.py:throws",
    "audit --dice 4d6kh3 --table published.csv --printed",
    "audit --dice d20 --samples rolls.txt",
)
_TOLERANCES = "abs", "rel", "ulps", "printed"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("program", nargs="*", metavar="PROGRAM", help="after --, a program that reads an input")
    add("--python", metavar="FILE.py:NAME", help="a function or class, in a file or a module")
    add("--table", metavar="FILE", help="a table, a folder of cases, or - for standard input")
    add("--samples", metavar="FILE", help="a log or tally of rolls, or - for standard input")
    add("--risk", metavar="P", help="the chance that sound samples fail (default 0.001)")
    game_flags.add_reference(parser, "the problem is this game, at each of these inputs")
    add("--dice", metavar="EXPR", help="the problem is the chances of these dice")
    add("--kind", choices=KINDS, help="what a dice table holds, if its header does not say")
    add("--column", metavar="NAME", help="the column of answers or samples, if that is unclear")
    options.add_depth(parser)
    loop_options.add_ranges(parser)
    add("--abs", metavar="TOL", help="the largest absolute error")
    add("--rel", metavar="TOL", help="the largest relative error")
    add("--ulps", metavar="N", help="the largest error in units of the last place of a double")
    add("--printed", action="store_true", help="each printed digit, rounded or truncated, is right")
    add("--batch", action="store_true", help="one process of PROGRAM answers every line")
    add("--jobs", type=options.whole, metavar="N", help="processes at once (default: the cores)")
    add("--timeout", default="10", metavar="SECONDS", help="for each answer (default 10)")
    plotting.add_plot(parser, "the errors")


def run(args: Namespace) -> Document:
    _check_combination(args)
    if args.samples is not None:
        return _of_samples(args)
    with ending_cleanly(), text.reading_once():
        audit = _of_game if args.game else _of_dice if args.dice is not None else _of_delina
        report = audit(args)
    plotting.save(args, "plot_audit", report)
    return AuditReport(report)


def _check_combination(args: Namespace) -> None:
    files = args.python, args.table, args.samples
    if bool(args.program) + sum(x is not None for x in files) != 1:
        raise InputError(
            "give one candidate: --python FILE.py:NAME, --table FILE, --samples FILE or -- PROGRAM"
        )
    has_dice, is_sampled = args.dice is not None, args.samples is not None
    if has_dice and args.program:
        raise InputError(
            "--dice goes with --table, --samples or --python; pipe rolls to --samples -"
        )
    options.only_with(
        args, ("game", *game_flags.LOOP_FLAGS), not has_dice, "does not go with --dice"
    )
    game_flags.check_reference(args)
    options.only_with(args, ("column",), args.table or args.samples, "goes with --table")
    options.only_with(args, ("depth",), has_dice, "goes with --dice")
    options.only_with(args, ("kind",), has_dice or args.game, "goes with --dice")
    options.only_with(args, ("batch", "jobs"), args.program, "goes with -- PROGRAM")
    takes_input = args.program or (args.game and args.table)
    options.only_with(args, ("input",), takes_input, "goes with -- PROGRAM")
    options.only_with(args, ("risk",), is_sampled, "goes with --samples")
    options.only_with(args, ("samples",), has_dice or args.game, "needs --dice EXPR or --game")
    others = *_TOLERANCES, *game_flags.QUESTION_FLAGS, "mod", "kind", "plot"
    options.only_with(args, others, not is_sampled, "does not go with --samples")


def _tolerances(args: Namespace) -> dict[str, Any]:
    return {"abs_tol": args.abs, "rel_tol": args.rel, "ulps": args.ulps, "printed": args.printed}


def _candidate(args: Namespace) -> object:
    if args.python is not None:
        return python_program(args.python, args.timeout)
    if not args.program:
        return args.table
    shape = game_flags.template(args)
    return Program(
        args.program, batch=args.batch, timeout=args.timeout, jobs=args.jobs, input=shape
    )


def _roll(args: Namespace) -> "Distribution | Game":
    if not args.game:
        return distribution(args.dice, depth=args.depth)
    from exactdelina.cli import game_options  # on demand, for start-up

    return game_options.game(args.game[0].strip(), args.game[1:], args)


def _of_samples(args: Namespace) -> Document:
    from exactdelina.audit.samples.check import RISK, check_samples
    from exactdelina.reports.samples import SampleReport

    risk = RISK if args.risk is None else args.risk
    return SampleReport(check_samples(_roll(args), args.samples, risk=risk, column=args.column))


def _of_delina(args: Namespace) -> Report:
    return cross_check(
        _candidate(args),
        thresholds=loop_options.numbers_in(args.thresholds),
        guides=loop_options.numbers_in(args.guides),
        sides=args.sides,
        copies=args.copies,
        column=args.column,
        **_tolerances(args),
    )


def _of_dice(args: Namespace) -> Report:
    table = args.table
    if args.python is not None:  # a roller, whose chances come from its code
        from exactdelina.game.game import Game

        table = Game(args.python)
    return cross_check_dice(
        _roll(args), table, kind=args.kind, column=args.column, **_tolerances(args)
    )


def _of_game(args: Namespace) -> Report:
    from exactdelina.cli.game_values import GameValues

    source = GameValues(args)
    if args.table is not None and (args.kind or source.lists_outcomes(args)):
        return _of_dice(args)
    options.only_with(args, ("kind",), False, "goes with --table")
    allowed = tolerance(args.abs, args.rel, args.ulps, args.printed, args.mod)
    inputs = source.inputs
    if args.table is not None and not inputs.names:  # the table has its own
        inputs = inputs._replace(points=())
    report = against(_candidate(args), source.values, inputs, allowed, source.reading(args))
    note = f"Checked against {source.make}: the {source}."
    return replace(report, notes=(note, *source.notes, *report.notes))
