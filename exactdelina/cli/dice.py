"""The exact distribution of dice notation, such as 4d6kh3 or 10d6!."""

import csv
import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from fractions import Fraction

from exactdelina.base.errors import InputError
from exactdelina.base.layout import text_table
from exactdelina.base.progress import Progress, tracked
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.cli import options, plotting
from exactdelina.cli.terminal import progress_bar, say, say_json, writable
from exactdelina.dice import listing
from exactdelina.dice.distribution import Distribution, distribution, label, law_of
from exactdelina.real.display import decimal, percent
from exactdelina.real.number import Real

EXAMPLES = ("dice 4d6kh3", "dice 'adv(d20) + 5' --at-least 15", "dice '6d10!!kh3' --json")

_MOST_ROWS = 100


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPR", nargs="+", help="dice notation")
    for end, word in (("least", "more"), ("most", "less")):
        parser.add_argument(
            f"--at-{end}", type=options.whole, metavar="N", help=f"the chance of N or {word}"
        )
    options.add_depth(parser)
    parser.add_argument("--csv", action="store_true", help="print every outcome as CSV")
    plotting.add_plot(parser, "the distribution")


def run(args: Namespace) -> None:
    if args.csv and (args.json or args.at_least is not None or args.at_most is not None):
        raise InputError("--csv lists every outcome; leave out --json, --at-least and --at-most")
    roll = distribution(" ".join(args.expression), depth=args.depth)
    asked = {
        name: (target, getattr(roll, name)(target))
        for name in ("at_least", "at_most")
        if (target := getattr(args, name)) is not None
    }
    plotting.save(args, "plot_distribution", roll)
    if args.csv:
        return _write_csv(roll)
    if args.json:
        with progress_bar("Listing") as progress:
            document = _document(roll, asked, progress)
        return say_json(document)
    width = shutil.get_terminal_size().columns
    # The table reaches furthest into an endless tail, so any refusal comes from it, and first.
    table = [] if asked else ["", *_table(roll, width)]
    lines = _summary(roll)
    for name, (target, chance) in asked.items():
        words = name.replace("_", " ").capitalize()
        lines.append(f"{words} {target}: {percent(chance)} ({short_text(chance, 60)})")
    lines = [part for line in lines for part in textwrap.wrap(line, max(width, 20))]
    say(*lines, *table)


def _summary(roll: Distribution) -> list[str]:
    spread = roll.standard_deviation()
    deviation = format(spread, ".4f" if spread > Fraction(1, 100) else ".3g")
    return [
        f"{label(roll)}: {listing.extent(law_of(roll))}",
        f"Mean {_both_forms(roll.mean())}, median {short_text(roll.median())}",
        f"Variance {_both_forms(roll.variance())}, standard deviation {deviation}",
    ]


def _both_forms(value: Fraction) -> str:
    return (
        short_text(value) if value.denominator == 1 else f"{decimal(value)} ({short_text(value)})"
    )


def _table(roll: Distribution, width: int) -> list[str]:
    rows = listing.rows(law_of(roll), _MOST_ROWS)
    # As the terminal narrows the fractions get shorter, and then give way.
    for room in (25, 15, 0):
        cells = [["Outcome", "Exactly", "Chance", "At least"]]
        for name, chance, at_least in rows:
            exactly = short_text(chance, room)
            cells.append([writable(name, sys.stdout), exactly, percent(chance), percent(at_least)])
        lines = text_table(cells if room else [[row[0], *row[2:]] for row in cells])
        spare = width - len(lines[0]) - 3
        if spare >= 5:
            break
    bars = ["", *listing.bars(rows, max(0, min(spare, 40)))]
    return [f"{line}  {bar}".rstrip() for line, bar in zip(lines, bars, strict=True)]


def _listed(roll: Distribution, progress: Progress) -> tuple[int, int, Iterable[int]]:
    low, high = listing.window(law_of(roll), listing.FILE_TAIL)
    return low, high, tracked(law_of(roll).between(low, high), progress)


def _document(
    roll: Distribution, asked: dict[str, tuple[int, Fraction]], progress: Progress
) -> dict[str, object]:
    low, high, outcomes = _listed(roll, progress)
    document: dict[str, object] = {
        "notation": roll.notation,
        "cut_at_depth": roll.depth,
        "lowest": roll.lowest,
        "highest": roll.highest,
        "mean": whole_text(roll.mean()),
        "variance": whole_text(roll.variance()),
        "standard_deviation": roll.standard_deviation().digits(20),
        "median": roll.median(),
        "mode": roll.mode(),
    }
    for name, (target, chance) in asked.items():
        document |= {f"{name}_target": target, name: whole_text(chance)}
    return document | {
        "probabilities": {str(k): whole_text(roll.probability(k)) for k in outcomes},
        "remaining": whole_text(roll.at_most(low - 1) + roll.at_least(high + 1)),
    }


def _write_csv(roll: Distribution) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    cut = [] if roll.depth is None else [roll.depth]

    def write(outcome: object, chance: Fraction, at_least: Fraction) -> None:
        exact = whole_text(chance), Real(chance).digits(17), whole_text(at_least)
        writer.writerow([outcome, *exact, *cut])

    with progress_bar("Listing") as progress:
        low, high, outcomes = _listed(roll, progress)
        writer.writerow(
            ["outcome", "probability", "decimal", "at_least", *["cut_at_depth"] * len(cut)]
        )
        if roll.lowest is None:
            write(f"<={low - 1}", roll.at_most(low - 1), Fraction(1))
        for k in outcomes:
            write(k, roll.probability(k), roll.at_least(k))
        if roll.highest is None:
            write(f">={high + 1}", roll.at_least(high + 1), roll.at_least(high + 1))
