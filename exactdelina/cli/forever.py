"""The chance that Delina rolls forever, to any number of proved digits."""

from argparse import ArgumentParser, Namespace

from exactdelina.cli import loop_options, options, plotting
from exactdelina.cli.terminal import progress_bar, say, say_json
from exactdelina.loop.certificate import certificate
from exactdelina.real.display import percent, readable
from exactdelina.real.number import gap_below_one
from exactdelina.real.rounding import ROUNDINGS

EXAMPLES = ("forever 15 1", "forever 2 100 --stops --digits 10", "forever 15 1 --copies 2 --json")

_GUARANTEES = {
    "nearest": "the true value rounded to nearest",
    "down": "the true value rounded down, so a lower bound",
    "up": "the true value rounded up, so an upper bound",
}


def configure(parser: ArgumentParser) -> None:
    loop_options.add_loop(parser)
    parser.add_argument(
        "--digits",
        type=options.whole,
        default=50,
        metavar="N",
        help="significant digits, up to 10,000,000 (default 50)",
    )
    parser.add_argument("--round", choices=ROUNDINGS, default="nearest", help="(default nearest)")
    parser.add_argument("--stops", action="store_true", help="give the chance of stopping instead")
    plotting.add_plot(parser, "the chance of still going")


def run(args: Namespace) -> None:
    loop = loop_options.loop_of(args)
    number = loop.stops() if args.stops else loop.forever()
    with progress_bar("Summing") as progress:
        if args.json:
            result = certificate(loop, args.digits, args.round, args.stops, progress)
        else:
            text = number.digits(args.digits, args.round, progress=progress)
    plotting.save(args, "plot_survival", loop)
    if args.json:
        return say_json(result)
    say(
        loop_options.describe(loop),
        f"Chance of {'ever stopping' if args.stops else 'rolling forever'}:",
    )
    if number.exact is not None:
        return say(f"  {number}", "This is exact.")
    near_one = gap_below_one(number) is not None
    say(
        f"  {text}",
        f"  ≈ {readable(number, 3) if near_one else percent(number)}",
        f"Proved: {args.digits:,} significant digit{'s' * (args.digits > 1)}, "
        f"{_GUARANTEES[args.round]}.",
    )
