"""Roll the actual dice, and set the result beside the exact value."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.errors import InputError
from exactdelina.cli import game_flags, game_options, loop_options, options, plotting
from exactdelina.cli.terminal import noted, pass_on
from exactdelina.dice.distribution import Distribution, distribution
from exactdelina.game.game import Game, notes_of
from exactdelina.loop.model import Loop
from exactdelina.reports.simulation import SimulationReport
from exactdelina.simulation.run import simulate, trace

EXAMPLES = (
    "simulate 'adv(dis(d20))' --trials 1000000",
    "simulate --loop 15 1 --seed 7 --trace",
    "simulate --game examples/risk.py attackers=5 --seed 1",
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("expression", metavar="EXPR", nargs="*", help="dice notation")
    add("--loop", nargs=2, type=options.whole, metavar=("T", "G"), help="Delina's loop instead")
    game_flags.add_game(parser, "a function to play instead, with one value for each NAME")
    game_flags.add_view(parser)
    loop_options.add_die(parser)
    add("--trials", type=options.whole, default=10_000, metavar="N", help="(default 10,000)")
    add("--seed", type=options.whole, metavar="N", help="repeats a run (default: a new one)")
    add("--risk", metavar="P", help="a trial is endless once its risk is this small (default 1e-9)")
    add("--trace", action="store_true", help="narrate one attack, roll by roll")
    options.add_depth(parser)
    game_flags.add_memory(parser)
    plotting.add_plot(parser, "the simulated and the exact chances")


def run(args: Namespace) -> SimulationReport:
    is_dice = args.expression and args.game is None
    if bool(is_dice) + bool(args.loop) + (args.game is not None) != 1:
        raise InputError("give either dice notation or --loop T G or --game FILE.py")
    options.only_with(args, ("sides", "copies", "trace"), args.loop, "goes with --loop")
    options.only_with(args, ("risk",), not is_dice, "goes with --loop or --game")
    options.only_with(args, ("depth",), is_dice, "goes with dice notation")
    options.only_with(args, ("megabytes", *game_flags.VIEW_FLAGS), args.game, "goes with --game")
    subject: Loop | Distribution | Game
    if args.loop:
        subject = loop_options.loop_of(args, args.loop)
    elif is_dice:
        subject = noted(distribution(" ".join(args.expression), depth=args.depth))
    else:
        subject = game_options.game(args.game[0].strip(), args.game[1:] + args.expression, args)
    risk = "1e-9" if args.risk is None else args.risk
    result = simulate(subject, args.trials, args.seed, risk=risk)
    rule = "draws the exact chances, and this game has none"
    options.only_with(args, ("plot",), result.exact is not None, rule)
    if isinstance(subject, Game):
        pass_on(notes_of(subject))
    if not args.loop:
        plotting.save(args, "plot_distribution", subject, result)
    else:
        plotting.save(args, "plot_survival", subject, result)
    return SimulationReport(result, list(trace(result)) if args.trace else [])
