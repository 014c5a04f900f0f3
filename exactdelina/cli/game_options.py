"""Naming a game on the command line: FILE.py[:NAME] and NAME=VALUE words."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.cli import options
from exactdelina.cli.terminal import note
from exactdelina.cli.values import named_values
from exactdelina.game.game import Game, questions_of


def add_memory(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--megabytes", type=options.whole, metavar="N", help="for a game's states (default 2,000)"
    )


def arguments(words: Sequence[str]) -> dict[str, list[Any]]:
    return named_values(words, "give the game's arguments as NAME=VALUE")


def game(spec: str, words: Sequence[str]) -> Game:
    found = arguments(words)
    for name in (name for name, values in found.items() if len(values) > 1):
        raise InputError(
            f"{name} has several values, and this takes one; for a tuple, add brackets"
        )
    made = Game(spec, **{name: values[0] for name, values in found.items()})
    for text in questions_of(made).model.notes:
        note(text)
    return made
