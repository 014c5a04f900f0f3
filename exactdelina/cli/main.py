"""The entry point: pick the command, run it, and turn every expected ending into a status."""

import argparse
import os
import re
import sys
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from exactdelina import __version__
from exactdelina.base import backstop, budget
from exactdelina.base.errors import ExactDelinaError, InputError, InternalError, UndecidedError
from exactdelina.base.spelling import as_flags, naming_the_game
from exactdelina.cli import output, plotting
from exactdelina.cli.bar import Bar
from exactdelina.cli.game_flags import game_words
from exactdelina.cli.supervisor import supervised
from exactdelina.cli.terminal import complain, discard, note, open_closed_streams, writable
from exactdelina.reports.document import Document

COMMANDS = {
    "forever": "the chance that Delina rolls forever, to any number of proved digits",
    "stages": "the loop roll by roll, and when it is safe to shortcut",
    "dice": "the exact distribution of dice notation, such as 4d6kh3 or 10d6!",
    "solve": "the exact answer for a game written as a Python function",
    "compare": "which roll is best: by mean, for each target, and head to head",
    "audit": "check a solver, a table or samples of dice against certified values",
    "table": "export certified values as CSV, JSON or judge's test cases",
    "simulate": "roll the actual dice, and set the result beside the exact value",
    "formula": "closed forms, as text or LaTeX",
    "verify": "re-check a certificate of `forever` or `solve`, without our engine",
}
_LAST_RESORT = 1.75  # times the seconds allowed: after the budget's own grace
_OUTPUTS = "plot", "certificate", "output"
_BUG = 70  # EX_SOFTWARE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see {self.prog} --help)")
        raise SystemExit(2)

    def format_help(self) -> str:
        return writable(super().format_help(), sys.stdout)


def main(argv: list[str] | None = None) -> int:
    """With no `argv`, this is the whole process, and so the command can be supervised."""
    open_closed_streams()
    with as_flags():
        return supervised(lambda: _status_of(sys.argv[1:])) if argv is None else _status_of(argv)


def _status_of(argv: list[str]) -> int:
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
        return status
    except ExactDelinaError as error:
        complain(str(error))
        return 3 if isinstance(error, UndecidedError) else 2
    except InternalError as error:
        complain(str(error))
        return _BUG
    except KeyboardInterrupt:
        note("exactdelina: interrupted")
        return 130
    except OSError as error:
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError):
            return 141
        complain(str(error))
        return 2
    except MemoryError:
        complain("out of memory; ask for less")
        return 2
    except Exception:  # left to Python, it would exit 1, which says that a check failed
        import traceback

        note(f"{traceback.format_exc()}exactdelina: this is a bug in exactdelina; please report it")
        return _BUG


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        return _overview(words)
    # Only the chosen command is imported, to keep start-up short.
    command = import_module(f"exactdelina.cli.{words[0]}")
    parser = _Parser(
        prog=f"exactdelina {words[0]}",
        description=command.__doc__,
        epilog="examples:\n" + "\n".join(f"  exactdelina {line}" for line in command.EXAMPLES),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--seconds",
        metavar="N",
        help="the time allowed (default: ten minutes in all, and 60 seconds for most steps)",
    )
    parse = parser.parse_intermixed_args if words[0] == "solve" else parser.parse_args
    args = parse(_protected(words[1:]))
    request = budget.checked_request(
        args.seconds and args.seconds.strip(), getattr(args, "megabytes", None)
    )
    seconds = request.chosen
    _require_other_outputs(args)
    plotting.check(args)
    deadline = backstop.held_to(request.limit, with_waits=seconds is not None)
    with budget.serving(request), Bar(request) as bar, deadline, naming_the_game(game_words(args)):
        if seconds is None:
            return _run(command, args, bar)
        from exactdelina.base.watchdog import watched  # for whatever never looks at the clock

        return watched(
            lambda: _run(command, args, bar),
            lambda: request.used() > _LAST_RESORT * seconds,
            lambda: budget.ran_out(seconds),
        )


def _run(command: ModuleType, args: argparse.Namespace, bar: Bar) -> int:
    report: Document | None = command.run(args)
    if report is None:
        return 0
    form = "json" if args.json else "csv" if getattr(args, "csv", False) else "text"

    def before_writing() -> None:
        bar.close()
        backstop.posted[backstop.WITH_WAITS] = 0  # a pager may keep it waiting

    output.write(report, form, sys.stdout, before_writing)
    return report.status


def _require_other_outputs(args: argparse.Namespace) -> None:
    """Not even --force writes over a file that the command reads, or over a Python module."""
    given = {name: x if isinstance(x, list) else [x] for name, x in vars(args).items() if x}
    outputs = [str(x) for name in _OUTPUTS for x in given.pop(name, ())]
    words = [str(x).strip() for values in given.values() for x in values]
    starts = {
        y for x in words for y in (x, x.rpartition(":")[0], *re.findall(r"^.*?\.(?:py|ipynb)\b", x))
    }
    for target in filter(os.path.isfile, outputs):
        is_read = any(os.path.isfile(x) and os.path.samefile(x, target) for x in starts)
        if is_read or target.endswith((".py", ".ipynb")):
            raise InputError(f"{target} is an input, and would be lost; choose another name")


def _protected(words: list[str]) -> list[str]:
    """A leading space keeps argparse from taking `-d6` or `-1e-9` for an option."""
    end = words.index("--") if "--" in words else len(words)
    return [
        f" {word}" if i < end and word[:1] == "-" and word[1:2] not in "-hTG" else word
        for i, word in enumerate(words)
    ]


def _overview(words: list[str]) -> int:
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="exactdelina",
        description=f"Exact answers to dice questions.\n\ncommands:\n{listing}",
        epilog="example:\n  exactdelina forever 15 1\n\n"
        "exit status: 0 success, 1 a check found something wrong, 2 bad input, 3 undecided",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"exactdelina {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has a --help")
    parser.parse_args(words[:1] or ["--help"])
    return 2
