"""Check a Python function, any program or a table against certified values.

An answer passes if it meets any one of the tolerances given. The default is --abs 1e-9.
"""

from argparse import ArgumentParser, Namespace

from exactdelina.audit.candidates import Program, python_program
from exactdelina.audit.check import cross_check, cross_check_dice
from exactdelina.audit.report import Report
from exactdelina.audit.tables import KINDS
from exactdelina.base.errors import InputError
from exactdelina.cli import loop_options, options, plotting
from exactdelina.cli.terminal import ending_cleanly
from exactdelina.dice.distribution import distribution
from exactdelina.reports.audit import AuditReport

EXAMPLES = (
    "audit --python exactdelina:float_forever",
    "audit --python solver.py:solve --ulps 500",
    "audit --batch -- ./solver",
    "audit --dice 4d6kh3 --table published.csv --printed",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("program", nargs="*", metavar="PROGRAM", help="after --, a program that reads `T G`")
    add("--python", metavar="FILE.py:NAME", help="a function or class, in a file or a module")
    add("--table", metavar="FILE", help="a table of T, G and the answer")
    add("--dice", metavar="EXPR", help="the table lists the outcomes of these dice instead")
    add("--kind", choices=KINDS, help="what a dice table holds, if its header does not say")
    add("--column", metavar="NAME", help="the table's column of answers, if that is unclear")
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


def run(args: Namespace) -> AuditReport:
    _check_combination(args)
    with ending_cleanly():
        report = _audit(args)
    plotting.save(args, "plot_audit", report)
    return AuditReport(report)


def _check_combination(args: Namespace) -> None:
    if [bool(args.program), args.python is not None, args.table is not None].count(True) != 1:
        raise InputError("give one candidate: --python FILE.py:NAME, --table FILE or -- PROGRAM")
    options.only_with(args, ("dice", "column"), args.table, "goes with --table")
    options.only_with(args, ("kind", "depth"), args.dice, "goes with --dice")
    options.only_with(args, ("batch", "jobs"), args.program, "goes with -- PROGRAM")
    of_a_loop = "thresholds", "guides", "sides", "copies"
    options.only_with(args, of_a_loop, not args.dice, "does not go with --dice")


def _audit(args: Namespace) -> Report:
    shared = {
        "abs_tol": args.abs,
        "rel_tol": args.rel,
        "ulps": args.ulps,
        "printed": args.printed,
        "column": args.column,
    }
    if args.dice is not None:
        roll = distribution(args.dice, depth=args.depth)
        return cross_check_dice(roll, args.table, kind=args.kind, **shared)
    candidate = args.table
    if args.python is not None:
        candidate = python_program(args.python, args.timeout)
    elif args.program:
        candidate = Program(args.program, batch=args.batch, timeout=args.timeout, jobs=args.jobs)
    return cross_check(
        candidate,
        thresholds=loop_options.numbers_in(args.thresholds),
        guides=loop_options.numbers_in(args.guides),
        sides=args.sides,
        copies=args.copies,
        **shared,
    )
