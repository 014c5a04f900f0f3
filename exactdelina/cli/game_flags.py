"""The options that name a game and one quantity of it. They load nothing of the games."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from exactdelina.cli import options

QUESTION_FLAGS = "quantity", *options.TARGET_METHODS
LOOP_FLAGS = "thresholds", "guides", "sides", "copies"
AIMS = "maximize", "minimize"
VIEW_FLAGS = "part", *AIMS, "given", "given_not", "long_run"


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--megabytes", type=options.whole, metavar="N", help="for a game's states (default 2,000)"
    )


def add_view(parser: ArgumentParser) -> None:
    parser.add_argument("--part", metavar="K", help="one part of a tuple, from 0, or of a dict")
    for flag, verb in ("--given", "is"), ("--given-not", "is not"):
        text = f"on condition that the result, or that part of it, {verb} one of these"
        parser.add_argument(flag, action="append", metavar="[PART=]VALUES", help=text)
    text = "one call among endlessly many, which keep their globals and arguments"
    parser.add_argument("--long-run", action="store_true", help=text)
    aims = parser.add_mutually_exclusive_group()
    for flag, end in ("--maximize", "highest"), ("--minimize", "lowest"):
        aims.add_argument(flag, action="store_true", help=f"play each `choose` for the {end} mean")


def add_game(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--game", nargs="+", metavar=("FILE.py[:NAME]", "NAME=VALUES"), help=what)


def add_reference(parser: ArgumentParser, what: str) -> None:
    add = parser.add_argument
    add_game(parser, what)
    one = parser.add_mutually_exclusive_group().add_argument
    one("--quantity", choices=("mean", "variance", "forever"), help="of the game (default: mean)")
    one("--chance-of", metavar="VALUE", help="or the chance of that result")
    one("--at-least", metavar="N", help="or of that or more")
    one("--at-most", metavar="N", help="or of that or less")
    add_view(parser)
    add("--mod", type=options.whole, metavar="P", help="each answer is its fraction modulo P")
    add("--input", metavar="TEMPLATE", help=r"the text of an input, as in '{n} {m}' or '{n}\n{m}'")
    add_memory(parser)


def check_reference(args: Namespace, others: Sequence[str] = ()) -> None:
    """`others` also need a game, in this command."""
    needing = *QUESTION_FLAGS, *VIEW_FLAGS, "mod", "megabytes", *others
    options.only_with(args, needing, args.game, "goes with --game")
    options.only_with(args, LOOP_FLAGS, not args.game, "is Delina's; give a game NAME=VALUES")


def game_words(args: Namespace) -> str:
    """Give the words with which `simulate --game` names this game, at its first values."""
    words = [args.file, *args.values] if hasattr(args, "values") else getattr(args, "game", None)
    spec, *given = words or ["FILE.py"]
    found = [spec, *(re.sub(r"^(\w+=-?[\w./]+?)(\.\.|,).*", r"\1", word) for word in given)]
    for flag in "part", "given", "given_not":
        values = getattr(args, flag, None) or []
        for value in [values] if type(values) is str else values:
            found.append(f"--{flag.replace('_', '-')}={value}")
    return shlex.join(found)


def template(args: Namespace) -> str | None:
    text: str | None = args.input
    return text and text.replace("\\n", "\n")
