"""Naming a game on the command line: FILE.py[:NAME] and NAME=VALUE words."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.cli import options
from exactdelina.cli.terminal import note
from exactdelina.cli.values import named_values, value
from exactdelina.game.game import Game, questions_of
from exactdelina.reports.words import plain_label

VIEW_FLAGS = "part", "maximize", "minimize"


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--megabytes", type=options.whole, metavar="N", help="for a game's states (default 2,000)"
    )


def add_view(parser: ArgumentParser) -> None:
    parser.add_argument("--part", metavar="K", help="one part of a tuple, from 0, or of a dict")
    aims = parser.add_mutually_exclusive_group()
    for flag, end in ("--maximize", "highest"), ("--minimize", "lowest"):
        aims.add_argument(flag, action="store_true", help=f"play each `choose` for the {end} mean")


@dataclass(frozen=True)
class Recipe:
    """All of a game but the values that vary. It can be sent to another process."""

    spec: str
    fixed: dict[str, Any]
    part: tuple[Any, ...]
    aim: str

    def __call__(self, point: dict[str, Any]) -> Game:
        made = Game(self.spec, **self.fixed, **point)
        made = made[self.part[0]] if self.part else made
        return getattr(made, self.aim)() if self.aim else made

    def __str__(self) -> str:
        words = [self.spec, *(f"{name}={plain_label(x)}" for name, x in self.fixed.items())]
        return " ".join(
            [*words, *(f"part {x}" for x in self.part), *[f"{self.aim}d"] * bool(self.aim)]
        )


def recipe(
    spec: str, words: Sequence[str], args: Namespace | None
) -> tuple[Recipe, dict[str, list[Any]]]:
    """With the parameters that have several values."""
    given = named_values(words, "give the game's arguments as NAME=VALUE")
    fixed = {name: values[0] for name, values in given.items() if len(values) == 1}
    part = (value(args.part),) if args and args.part is not None else ()
    aim = next((flag for flag in VIEW_FLAGS[1:] if getattr(args, flag, False)), "")
    varied = {name: values for name, values in given.items() if name not in fixed}
    return Recipe(spec, fixed, part, aim), varied


def game(spec: str, words: Sequence[str], args: Namespace | None = None) -> Game:
    make, varied = recipe(spec, words, args)
    for name in varied:
        raise InputError(
            f"{name} has several values, and this takes one; for a tuple, add brackets"
        )
    for text in questions_of(made := make({})).model.notes:
        note(text)
    return made
