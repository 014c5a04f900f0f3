"""Closed forms, as text or LaTeX.

One roll gives its formulas, and two give where their "N or better" curves cross. Write dS for a
die with S sides. With --loop, a letter may stand for T, G, the sides or the copies.
"""

from argparse import ArgumentParser, Namespace

from exactdelina.base.errors import InputError
from exactdelina.base.watchdog import one_step
from exactdelina.cli import loop_options, options
from exactdelina.reports import formulas
from exactdelina.symbolic.dice import ADVICE

EXAMPLES = (
    "formula 'adv(dS)'",
    "formula 'dis(adv(dS))' dS",
    "formula --loop 15 1",
    "formula --loop T G --sides S --latex",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("expressions", metavar="EXPR", nargs="*", help="one roll, or two")
    add("--loop", nargs=2, type=options.whole, metavar=("T", "G"), help="Delina's loop instead")
    loop_options.add_die(parser)
    add("--latex", action="store_true", help="print LaTeX")


def run(args: Namespace) -> formulas.FormulaSheet:
    if bool(args.expressions) == bool(args.loop) or len(args.expressions) > 2:
        raise InputError("give one roll, two rolls, or --loop T G; put quotes round each roll")
    options.only_with(args, ("sides", "copies"), args.loop, "goes with --loop")
    return formulas.FormulaSheet(one_step(lambda: _lines(args), ADVICE))


def _lines(args: Namespace) -> list[formulas.Line]:
    if args.loop:
        return formulas.of_loop(args.loop[0], args.loop[1], args.latex, **loop_options.die_of(args))
    if len(args.expressions) == 1:
        return formulas.of_roll(args.expressions[0], args.latex)
    return formulas.of_crossings(args.expressions[0], args.expressions[1], args.latex)
