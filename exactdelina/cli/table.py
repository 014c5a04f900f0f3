"""Export certified values as CSV, as JSON, or as a folder of judge's test cases."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from exactdelina.audit.answers import MAX_LENGTH
from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.files import check_target, replacing
from exactdelina.base.progress import tracked
from exactdelina.cli import loop_options, options, plotting
from exactdelina.cli.terminal import progress_bar
from exactdelina.loop.contest import grid
from exactdelina.loop.model import Loop, method_name

EXAMPLES = ("table -T 15 -G 1-5", "table --digits 30 --format cases --output cases")

MAX_DIGITS = MAX_LENGTH // 2  # so that `audit` can read every table back
MAX_TOTAL_DIGITS = 5 * 10**7
_Rows = Iterable[tuple[Loop, str]]


def configure(parser: ArgumentParser) -> None:
    loop_options.add_ranges(parser)
    parser.add_argument(
        "--digits", type=options.whole, default=20, metavar="N", help="significant (default 20)"
    )
    parser.add_argument(
        "--format", choices=("csv", "json", "cases"), help="(default: by the file's name, or csv)"
    )
    parser.add_argument("--output", type=Path, metavar="PATH", help="(default: standard output)")
    plotting.add_plot(parser, "the chance over T and G")


def run(args: Namespace) -> None:
    if args.json and args.format not in (None, "json"):
        raise InputError(f"--json and --format {args.format} disagree; give one of them")
    named_json = args.output is not None and args.output.suffix.lower() == ".json"
    form = args.format or ("json" if args.json or named_json else "csv")
    digits, die = integer("digits", args.digits, 1, MAX_DIGITS), loop_options.die_of(args)
    ranges = loop_options.numbers_in(args.thresholds), loop_options.numbers_in(args.guides)
    loops = grid(ranges[0], ranges[1], **die)
    if digits * len(loops) > MAX_TOTAL_DIGITS:
        raise LimitError(f"the limit is {MAX_TOTAL_DIGITS:,} digits in all; lower --digits")
    if digits > 1000:
        for loop in loops:  # any refusal comes before any work
            method_name(loop, digits, False)
    if form == "cases":
        _check_folder(args.output)
    if args.output is not None:
        check_target(args.output, args.force)
    plotting.save(args, "plot_forever", *ranges, **die)
    with progress_bar("Computing") as progress:
        rows = ((loop, loop.forever().digits(digits)) for loop in tracked(loops, progress))
        if args.output is None:
            return _write(sys.stdout, form, list(rows), digits, die)
        with replacing(args.output, args.force) as path:
            if form == "cases":
                _write_cases(path, rows)
            else:
                with path.open("w", encoding="ascii", newline="") as stream:
                    _write(stream, form, rows, digits, die)
    print(f"Wrote {len(loops):,} values to {args.output}", file=sys.stderr)


def _write(stream: TextIO, form: str, rows: _Rows, digits: int, die: dict[str, int]) -> None:
    if form == "json":
        listed = [{"T": loop.threshold, "G": loop.guides, "probability": p} for loop, p in rows]
        head = {
            "format": "exactdelina-table",
            "version": 1,
            "digits": digits,
            "rounding": "nearest",
        }
        json.dump({**head, **die, "rows": listed}, stream, indent=2)
        stream.write("\n")
        return
    extra = {} if die == {"sides": 20, "copies": 1} else die
    print("T", "G", "probability", *extra, sep=",", file=stream)
    for loop, text in rows:
        print(loop.threshold, loop.guides, text, *extra.values(), sep=",", file=stream)


def _check_folder(path: Path | None) -> None:
    if path is None:
        raise InputError("--format cases writes a folder; name it with --output")
    for entry in path.iterdir() if path.is_dir() else ():
        if not re.fullmatch(r"T[0-9]+_G[0-9]+\.(in|ans)", entry.name):
            raise InputError(f"{path} holds other files, such as {entry.name}; choose a new folder")


def _write_cases(folder: Path, rows: _Rows) -> None:
    folder.mkdir()
    for loop, text in rows:
        name = f"T{loop.threshold:02}_G{loop.guides:03}"
        (folder / f"{name}.in").write_text(f"{loop.threshold} {loop.guides}\n")
        (folder / f"{name}.ans").write_text(f"{text}\n")
