"""Closed forms, as text or LaTeX.

One roll gives its formulas, and two give where their "N or better" curves cross. Write dS for a
die with S sides. With --loop, a letter may stand for T, G, the sides or the copies. With
--game, each bare NAME is a symbol.
"""

from argparse import ArgumentParser, Namespace

from exactdelina.base.errors import InputError
from exactdelina.base.watchdog import one_step
from exactdelina.cli import game_flags, loop_options, options, plotting, questions
from exactdelina.reports import formulas
from exactdelina.reports.document import Document
from exactdelina.symbolic.dice import ADVICE

EXAMPLES = (
    "formula 'adv(dS)'",
    "formula 'dis(adv(dS))' dS",
    "formula --game examples/tennis.py p --equals 3/4",
    "formula --loop 15 1",
    "formula --loop T G --sides S --latex",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("expressions", metavar="EXPR", nargs="*", help="one roll, or two")
    add("--loop", nargs=2, type=options.whole, metavar=("T", "G"), help="Delina's loop instead")
    loop_options.add_die(parser)
    game_flags.add_game(parser, "a game instead, with one or two bare NAMEs as its symbols")
    game_flags.add_view(parser)
    questions.add_targets(parser)
    add("--equals", metavar="VALUE", help="find where the game's first formula has this value")
    game_flags.add_memory(parser)
    plotting.add_plot(parser, "the game's first formula")
    add("--latex", action="store_true", help="print LaTeX")


def run(args: Namespace) -> Document:
    own = *options.TARGET_METHODS, *game_flags.VIEW_FLAGS, "equals", "megabytes", "plot"
    options.only_with(args, own, args.game, "goes with --game")
    options.only_with(args, ("loop", "sides", "copies"), not args.game, "does not go with --game")
    if args.game:
        return _of_game(args)
    if bool(args.expressions) == bool(args.loop) or len(args.expressions) > 2:
        raise InputError("give one roll, two rolls, or --loop T G; put quotes round each roll")
    options.only_with(args, ("sides", "copies"), args.loop, "goes with --loop")
    return formulas.FormulaSheet(one_step(lambda: _lines(args), ADVICE))


def _of_game(args: Namespace) -> Document:
    from exactdelina.cli import game_options  # on demand, for start-up
    from exactdelina.reports.game_formulas import GameFormulaReport
    from exactdelina.symbolic.games import symbol

    spec, *words = (word.strip() for word in (*args.game, *args.expressions))
    if not (names := [word for word in words if word.isidentifier()]):
        raise InputError(f"name a symbol after the game, as in: formula --game {spec} p")
    make, varied = game_options.recipe(spec, [x for x in words if x not in names], args)
    for name in (*varied, *make.fixed.keys() & set(names)):
        raise InputError(f"{name} has several values; give it one, or its bare name for a symbol")
    equals = None if args.equals is None else questions.number("--equals", args.equals.strip())
    game = make({name: symbol(name) for name in names})
    report = GameFormulaReport(game, questions.asked(args, whole=False), equals, args.latex)
    plotting.save(args, "plot_formula", report.formulas[0], report.captions[0], equals)
    return report


def _lines(args: Namespace) -> list[formulas.Line]:
    if args.loop:
        return formulas.of_loop(args.loop[0], args.loop[1], args.latex, **loop_options.die_of(args))
    if len(args.expressions) == 1:
        return formulas.of_roll(args.expressions[0], args.latex)
    return formulas.of_crossings(args.expressions[0], args.expressions[1], args.latex)
