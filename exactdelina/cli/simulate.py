"""Roll the actual dice, and set the result beside the exact value."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.errors import InputError
from exactdelina.cli import loop_options, options, plotting
from exactdelina.dice.distribution import Distribution, distribution
from exactdelina.reports.simulation import SimulationReport
from exactdelina.simulation.run import simulate, trace

EXAMPLES = ("simulate 'adv(dis(d20))' --trials 1000000", "simulate --loop 15 1 --seed 7 --trace")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("expression", metavar="EXPR", nargs="*", help="dice notation")
    add("--loop", nargs=2, type=options.whole, metavar=("T", "G"), help="Delina's loop instead")
    loop_options.add_die(parser)
    add("--trials", type=options.whole, default=10_000, metavar="N", help="(default 10,000)")
    add("--seed", type=options.whole, metavar="N", help="repeats a run (default: a new one)")
    add("--risk", metavar="P", help="a loop is endless once its risk is this small (default 1e-9)")
    add("--trace", action="store_true", help="narrate one attack, roll by roll")
    options.add_depth(parser)
    plotting.add_plot(parser, "the simulated and the exact chances")


def run(args: Namespace) -> SimulationReport:
    if bool(args.expression) == bool(args.loop):
        raise InputError("give either dice notation or --loop T G")
    options.only_with(args, ("sides", "copies", "risk", "trace"), args.loop, "goes with --loop")
    options.only_with(args, ("depth",), args.expression, "goes with dice notation")
    text = " ".join(args.expression)
    subject = (
        loop_options.loop_of(args, args.loop) if args.loop else distribution(text, depth=args.depth)
    )
    risk = "1e-9" if args.risk is None else args.risk
    result = simulate(subject, args.trials, args.seed, risk=risk)
    if isinstance(subject, Distribution):
        plotting.save(args, "plot_distribution", subject, result)
    else:
        plotting.save(args, "plot_survival", subject, result)
    return SimulationReport(result, list(trace(result)) if args.trace else [])
