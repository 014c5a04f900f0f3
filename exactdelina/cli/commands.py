"""The commands: reading one from its words, and holding it to its limits."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NoReturn, TypeVar

from exactdelina.base import backstop, budget
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import naming_the_game
from exactdelina.cli import plotting
from exactdelina.cli.game_flags import game_words
from exactdelina.cli.terminal import writable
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
_Result = TypeVar("_Result")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def format_help(self) -> str:
        return writable(super().format_help(), sys.stdout)


class Command:
    """A command whose words are read and checked. The first word is one of `COMMANDS`."""

    def __init__(self, words: list[str]) -> None:
        # Only the chosen command is imported, to keep start-up short.
        self._module = import_module(f"exactdelina.cli.{words[0]}")
        self.args = args = _parsed(self._module, words)
        self.request = budget.checked_request(
            args.seconds and args.seconds.strip(), getattr(args, "megabytes", None)
        )
        _require_other_outputs(args)
        plotting.check(args)

    def run(self, finish: Callable[[Document | None], _Result]) -> _Result:
        """A report does most of its work as it is shown, so `finish` is within the limits too."""
        request, seconds = self.request, self.request.chosen
        deadline = backstop.held_to(request.limit, with_waits=seconds is not None)
        with budget.serving(request), deadline, naming_the_game(game_words(self.args)):
            if seconds is None:
                return finish(self._module.run(self.args))
            from exactdelina.base.watchdog import watched  # for whatever never looks at the clock

            return watched(
                lambda: finish(self._module.run(self.args)),
                lambda: request.used() > _LAST_RESORT * seconds,
                lambda: budget.ran_out(seconds),
            )


def _parsed(command: ModuleType, words: list[str]) -> argparse.Namespace:
    parser = Parser(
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
    return parse(_protected(words[1:]))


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
