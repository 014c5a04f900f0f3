"""Export certified values as CSV, as JSON, or as a folder of judge's test cases."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactdelina.audit.answers import MAX_LENGTH
from exactdelina.audit.inputs import Inputs
from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.files import check_target, replacing
from exactdelina.base.layout import counted
from exactdelina.cli import game_flags, loop_options, options, output, plotting
from exactdelina.cli.endings import ending_cleanly
from exactdelina.cli.terminal import note, pass_on
from exactdelina.loop.contest import grid
from exactdelina.loop.model import method_name
from exactdelina.reports.document import Document
from exactdelina.reports.values import ValueTable

if TYPE_CHECKING:
    from exactdelina.reports.game_values import GameTable

EXAMPLES = (
    "table -T 15 -G 1-5",
    "table --digits 30 --format cases --output cases",
    "table --game examples/countdown.py n=1..5 --mod 998244353",
)

MAX_DIGITS = MAX_LENGTH // 2  # so that `audit` can read every table back
MAX_TOTAL_DIGITS = 5 * 10**7


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("misplaced", nargs="*", help=SUPPRESS)
    loop_options.add_ranges(parser)
    game_flags.add_reference(parser, "a game and its inputs, in place of Delina's loop")
    parser.add_argument(
        "--digits", type=options.whole, metavar="N", help="significant (default 20)"
    )
    parser.add_argument(
        "--format", choices=("csv", "json", "cases"), help="(default: by the file's name, or csv)"
    )
    parser.add_argument("--csv", action="store_true", help="print CSV")
    parser.add_argument("--output", type=Path, metavar="PATH", help="(default: standard output)")
    plotting.add_plot(parser, "the chance over T and G")


def run(args: Namespace) -> Document | None:
    if args.misplaced:
        raise InputError(
            "table exports Delina's loop, or a --game; for a table of dice, use dice --for, as in "
            "dice '{n}d10cs>=8' --for n=1..10 --at-least 1..5"
        )
    form = _form(args)
    game_flags.check_reference(args, ("input",))
    options.only_with(args, ("input",), form == "cases", "goes with --format cases")
    options.only_with(args, ("digits",), args.mod is None, "does not go with --mod")
    options.only_with(args, ("plot",), not args.game, "draws Delina's loop; use solve --plot")
    digits = integer("digits", 20 if args.digits is None else args.digits, 1, MAX_DIGITS)
    if form == "cases":
        _check_folder(args.output)
    if args.output is not None:
        check_target(args.output, args.force)
    table = _of_game(args, digits) if args.game else _of_loops(args, digits)
    if args.output is None:
        args.json, args.csv = form == "json", form == "csv"
        return table
    with ending_cleanly(), replacing(args.output, args.force) as path:
        if form == "cases":
            path.mkdir()
            for name, text in table.cases():
                (path / name).write_text(text, encoding="utf-8")
        else:
            with path.open("w", encoding="utf-8", newline="") as stream:
                output.write(table, form, stream, lambda: None)
    note(f"Wrote {counted(table.size, 'value')} to {args.output}")
    return None


def _form(args: Namespace) -> str:
    flags = {f"--{name}": name for name in ("json", "csv") if getattr(args, name)}
    flags |= {f"--format {args.format}": args.format} if args.format else {}
    if len(set(flags.values())) > 1:
        raise InputError(f"{' and '.join(flags)} disagree; give one of them")
    is_named_json = args.output is not None and args.output.suffix.lower() == ".json"
    return next(iter(flags.values()), "json" if is_named_json else "csv")


def _of_loops(args: Namespace, digits: int) -> ValueTable:
    die = loop_options.die_of(args)
    ranges = loop_options.numbers_in(args.thresholds), loop_options.numbers_in(args.guides)
    loops = grid(ranges[0], ranges[1], **die)
    _check_size(digits * len(loops))
    if digits > 1000:
        for loop in loops:  # any refusal comes before any work
            method_name(loop, digits, False)
    plotting.save(args, "plot_forever", *ranges, **die)
    return ValueTable(loops, digits)


def _of_game(args: Namespace, digits: int) -> "GameTable":
    from exactdelina.cli.game_values import GameValues  # on demand, for start-up
    from exactdelina.reports.game_values import GameTable, Origin

    source = GameValues(args)
    _check_size(digits * len(source.inputs.points))
    modulus = None if args.mod is None else integer("the modulus", args.mod, 2)
    origin = Origin(str(source.make), str(source), source.heading, game_flags.template(args))

    def values(inputs: Inputs) -> Iterator[Any]:
        said = 0
        for value in source.values(inputs):
            pass_on(source.notes[said:])
            said = len(source.notes)
            yield value

    return GameTable(origin, source.inputs, values, digits, modulus)


def _check_size(digits: int) -> None:
    if digits > MAX_TOTAL_DIGITS:
        raise LimitError(f"the limit is {MAX_TOTAL_DIGITS:,} digits in all; lower --digits")


def _check_folder(path: Path | None) -> None:
    if path is None:
        raise InputError("--format cases writes a folder; name it with --output")
    for entry in path.iterdir() if path.is_dir() else ():
        if not re.fullmatch(r"T[0-9]+_G[0-9]+\.(in|ans)|case[0-9]+\.(in|ans|out)", entry.name):
            raise InputError(f"{path} holds other files, such as {entry.name}; choose a new folder")
