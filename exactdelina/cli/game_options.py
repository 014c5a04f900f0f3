"""Naming a game on the command line: FILE.py[:NAME] and NAME=VALUE words."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.base.literals import value
from exactdelina.cli.game_flags import VIEW_FLAGS
from exactdelina.cli.values import named_values
from exactdelina.game.game import Game, recycled
from exactdelina.reports.words import plain_label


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


class Recycler:
    """Makes games in turn. Each takes over the work on helpers of one that is `finished`."""

    def __init__(self, make: Recipe) -> None:
        self._make = make
        self.finished: Game | None = None

    def __call__(self, point: dict[str, Any], changes: dict[str, Any]) -> Game:
        """`changes` are the values of `point` that differ between the games."""
        last, self.finished = self.finished, None
        return (last and recycled(last, changes)) or self._make(point)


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
    return make({})
