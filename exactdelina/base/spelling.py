"""How advice names an option: as Python's argument, or on the command line as its flag."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

_flags = [False]  # for the whole process, as a command may have several threads
_games = ["FILE.py"]  # the words that name the command's game


class Option(Enum):
    """Each has both spellings, and formats as the one that is in use."""

    SECONDS = "budget(seconds=N)", "--seconds N"
    MEGABYTES = "budget(megabytes=N)", "--megabytes N"
    DEPTH = "depth=N", "--depth N"
    THAT_DEPTH = "depth=", "--depth "
    THAT_KIND = "kind=", "--kind "
    COLUMN = "column=NAME", "--column NAME"
    PART = "game[k]", "--part K"
    MAXIMIZE = "game.maximize()", "--maximize"
    MINIMIZE = "game.minimize()", "--minimize"
    LONG_RUN = "game.long_run()", "--long-run"
    HALF_AN_ULP = "ulps=0.5", "--ulps 0.5"
    PRINTED = "printed=True", "--printed"
    BATCH = "batch=True", "--batch"
    WHOLE_STRATEGY = "list(strategy) has all", "--csv lists all"
    SAMPLES = "check_samples", "--samples, not --table"

    def __str__(self) -> str:
        return str(self.value[_flags[-1]])


@contextmanager
def as_flags() -> Iterator[None]:
    """Spell options as the command's flags, for the length of a block."""
    _flags.append(True)
    try:
        yield
    finally:
        _flags.pop()


def how_to_simulate() -> str:
    """Say how to estimate the game that is being solved."""
    command = f"for an estimate, run: exactdelina simulate --game {_games[-1]}"
    return command if _flags[-1] else "simulate(game) gives an estimate"


@contextmanager
def naming_the_game(words: str) -> Iterator[None]:
    _games.append(words)
    try:
        yield
    finally:
        _games.pop()
