"""Naming a game on the command line: FILE.py[:NAME] and NAME=VALUE words."""

import re
import shlex
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.base.literals import Word, value
from exactdelina.cli.game_flags import AIMS
from exactdelina.cli.values import named_values, several
from exactdelina.game.game import Game, conditioned
from exactdelina.reports.words import plain_label

_Condition = tuple[tuple[Any, ...], list[Any], bool]  # any part, values, and if they are wanted


@dataclass(frozen=True)
class Recipe:
    """All of a game but the values that vary. It can be sent to another process."""

    spec: str
    fixed: dict[str, Any]
    part: tuple[Any, ...]
    aim: str
    conditions: tuple[_Condition, ...] = ()
    is_long_run: bool = False

    def __call__(self, point: dict[str, Any]) -> Game:
        return self.viewed(Game(self.spec, **self.fixed, **point))

    def viewed(self, game: Game) -> Game:
        """A condition is on the whole result, and a player aims without it."""
        game = game.long_run() if self.is_long_run else game
        if self.conditions:
            game = getattr(game, self.aim)(*self.part) if self.aim else game
            for condition in self.conditions:
                game = conditioned(game, *condition)
        game = game[self.part[0]] if self.part else game
        return getattr(game, self.aim)() if self.aim and not self.conditions else game

    def __str__(self) -> str:
        words = [self.spec, *(f"{name}={plain_label(x)}" for name, x in self.fixed.items())]
        words += ["in the long run"] * self.is_long_run
        for part, values, is_wanted in self.conditions:
            words += "given", *(f"part {x}" for x in part), *["not"] * (not is_wanted)
            words.append(" or ".join(map(plain_label, values)))
        return " ".join(
            [*words, *(f"part {x}" for x in self.part), *[f"{self.aim}d"] * bool(self.aim)]
        )


def recipe(
    spec: str, words: Sequence[str], args: Namespace | None
) -> tuple[Recipe, dict[str, list[Any]]]:
    """With the parameters that have several values."""
    given = named_values(words, "give the game's arguments as NAME=VALUE")
    for name in (x for x, values in given.items() if type(values[0]) is Word and values == [x]):
        raise InputError(
            f"{name}={name} gives no number; for a formula in {name}, run: exactdelina formula "
            f"--game {shlex.quote(spec)} {name}"
        )
    fixed = {name: values[0] for name, values in given.items() if len(values) == 1}
    part = (value(args.part),) if args and args.part is not None else ()
    aim = next((flag for flag in AIMS if getattr(args, flag, False)), "")
    varied = {name: values for name, values in given.items() if name not in fixed}
    conditions = tuple(
        _condition(text, flag == "given")
        for flag in ("given", "given_not")
        for text in getattr(args, flag, None) or ()
    )
    return Recipe(spec, fixed, part, aim, conditions, getattr(args, "long_run", False)), varied


def _condition(text: str, is_wanted: bool) -> _Condition:
    if found := re.fullmatch(r"\s*(-?[\w. ]+)=(.*)", text, re.DOTALL):
        return (value(found[1]),), several(found[2]), is_wanted
    return (), several(text), is_wanted


def game(spec: str, words: Sequence[str], args: Namespace | None = None) -> Game:
    make, varied = recipe(spec, words, args)
    for name in varied:
        raise InputError(
            f"{name} has several values, and this takes one; for a tuple, add brackets"
        )
    return make({})
