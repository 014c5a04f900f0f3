"""The loop roll by roll, and when it is safe to shortcut."""

from argparse import ArgumentParser, Namespace

from exactdelina.base.arguments import integer, probability
from exactdelina.base.errors import LimitError
from exactdelina.base.layout import text_table
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.cli import loop_options, options, plotting
from exactdelina.cli.terminal import progress_bar, say, say_json
from exactdelina.loop.certificate import problem
from exactdelina.loop.model import Loop, dice_in_rolls, fraction_bits, miss_chance
from exactdelina.loop.stages import Stage, stages
from exactdelina.real.display import percent, readable
from exactdelina.real.number import Real

EXAMPLES = ("stages 15 1", "stages 15 1 --copies 2 --rolls 5 --risk 1e-9")

MAX_ROLLS = 1000
_SCREEN_BITS = 20_000
_JSON_BITS = 3_322_000  # a million digits
_MAX_JSON_DIGITS = 5 * 10**8


def configure(parser: ArgumentParser) -> None:
    loop_options.add_loop(parser)
    parser.add_argument(
        "--rolls", type=options.whole, default=10, metavar="N", help="rolls to list (default 10)"
    )
    parser.add_argument(
        "--risk",
        default="1e-6",
        metavar="P",
        help="the chance of ever stopping that counts as safe (default 1e-6)",
    )
    plotting.add_plot(parser, "the chance of still going")


def run(args: Namespace) -> None:
    loop = loop_options.loop_of(args)
    rolls = integer("rolls", args.rolls, 1, MAX_ROLLS)
    risk = probability("risk", args.risk)
    never_safe = risk < 1 and (loop.stops().exact == 1 or (not risk and loop.threshold > 1))
    safe = None if never_safe else loop.rolls_until_safe(risk)
    plotting.save(args, "plot_survival", loop, rolls=rolls)
    if args.json:
        with progress_bar("Listing") as progress:
            rows = _json_rows(loop, rolls, progress)
        summary = {"problem": problem(loop), "risk": whole_text(risk), "rolls_until_safe": safe}
        return say_json(summary | {"stages": rows})
    header = ["Roll", "Dice", "Fails", "exactly", "Reached", "exactly", "Forever from here"]
    table = [header]
    with progress_bar("Listing") as progress:
        table += (_screen_row(loop, stage) for stage in stages(loop, rolls, _SCREEN_BITS))
    say(loop_options.describe(loop), "", *text_table(table, left=(3, 5, 6)), "")
    if safe is None:
        say(f"The chance of ever stopping never falls to {args.risk}.")
    else:
        when = f"after {safe:,} success{'es' * (safe > 1)}" if safe else "from the start"
        say(f"Safe to shortcut {when}: the chance of ever stopping is then at most {args.risk}.")


def _screen_row(loop: Loop, stage: Stage) -> list[str]:
    fails, reached = stage.fails.exact, stage.reached.exact
    short = fails is not None and fails.denominator < 10**7
    return [
        str(stage.roll),
        f"{stage.dice:,}",
        percent(stage.fails),
        str(fails) if short else f"({miss_chance(loop)})^{stage.dice}",
        percent(stage.reached),
        "(too long)" if reached is None else short_text(reached, 19),
        readable(stage.forever, 8),
    ]


def _json_rows(loop: Loop, rolls: int, progress: Progress) -> list[dict[str, object]]:
    counts = [n for k in range(rolls) for n in (loop.dice(k + 1), dice_in_rolls(loop, k))]
    sizes = [fraction_bits(loop, count) for count in counts]
    if 0.61 * sum(size for size in sizes if size <= _JSON_BITS) > _MAX_JSON_DIGITS:
        raise LimitError(f"the fractions would pass {_MAX_JSON_DIGITS:,} digits; lower --rolls")
    rows = []
    for stage in stages(loop, rolls, _JSON_BITS):
        row: dict[str, object] = {"roll": stage.roll, "dice": stage.dice}
        row |= _both_forms("stop_chance", stage.fails) | _both_forms("reached", stage.reached)
        rows.append(row | {"forever": stage.forever.digits(20)})
    return rows


def _both_forms(name: str, chance: Real) -> dict[str, object]:
    exact = None if chance.exact is None else whole_text(chance.exact)
    return {name: exact, f"{name}_decimal": chance.digits(20)}
