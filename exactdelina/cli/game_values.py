"""One quantity of a game over its inputs, for `audit --game` and `table --game`."""

import itertools
import math
import re
from argparse import Namespace
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from exactdelina.audit.files import text
from exactdelina.audit.inputs import Inputs
from exactdelina.audit.tables.columns import CHANCE_WORDS
from exactdelina.audit.tables.games import Reading
from exactdelina.base.errors import LimitError
from exactdelina.cli import game_options, options
from exactdelina.cli.game_flags import template
from exactdelina.cli.game_sweeps import GameSweep
from exactdelina.cli.values import MAX_CELLS, named_values, single
from exactdelina.game.game import Game, notes_of
from exactdelina.game.queries.sharing import Question
from exactdelina.game.scripts.loading import parameters_in
from exactdelina.real.number import Real, at_hand
from exactdelina.reports.words import WHOLE, label

_MOST_NOTES = 5
_HEAD = 2000  # characters


class GameValues:
    def __init__(self, args: Namespace) -> None:
        self.spec, *words = (word.strip() for word in args.game)
        given = named_values(words, "give the game's arguments as NAME=VALUES")
        if (count := math.prod(map(len, given.values()))) > MAX_CELLS:
            raise LimitError(f"the limit is {MAX_CELLS:,} inputs, not {count:,}; give fewer values")
        self.inputs = Inputs(tuple(given), list(itertools.product(*given.values())), by_name=True)
        self.make = game_options.recipe(self.spec, (), args)[0]
        asked = [
            Question(method, (single(flag, given),))
            for flag, method in options.TARGET_METHODS.items()
            if (given := getattr(args, flag)) is not None
        ]
        self.notes: list[str] = []  # the first few, of the games so far
        self.is_asked = bool(asked or args.quantity)
        self.question = asked[0] if asked else Question(args.quantity or "mean")

    @property
    def heading(self) -> str:
        """For a table's column of them."""
        name = "probability" if self.question.arguments else self.question.name
        return "answer" if name in self.inputs.names else name

    def __str__(self) -> str:
        """What the values are."""
        name, arguments = self.question
        words = {"probability": "chance of", "forever": "chance of never ending"}
        what = words.get(name, "chance of " * bool(arguments) + name.replace("_", " "))
        return " ".join([what, *(label(x, WHOLE) for x in arguments)])

    @cached_property
    def optional(self) -> list[str]:
        """The function's parameters that were not given."""
        return [x for x in parameters_in(self.spec) if x not in self.inputs.names]

    def reading(self, args: Namespace) -> Reading:
        made = Reading(args.column, self.optional, template=template(args))
        if self.question.name == "mean":
            return made
        is_chance = self.question.name != "variance"
        return made._replace(words=f"{CHANCE_WORDS} never forever" if is_chance else "variance var")

    def lists_outcomes(self, args: Namespace) -> bool:
        """Whether the table can only be of one game's results: it names no parameter, and
        does not start as a grid with an empty corner.
        """
        path = Path(args.table)
        if self.is_asked or args.mod is not None or len(self.inputs.points) > 1 or path.is_dir():
            return False
        head = text.whole(path)[:_HEAD].lower()
        names = {x.lower() for x in (*self.inputs.names, *self.optional)}
        is_grid = len(names) > 1 and re.search(
            r"(?m)^(?:\| *(?=\|))?(?:[,;\t|] *[0-9]+ *){2}[,;\t|0-9 ]*$", head
        )
        return not is_grid and not any(names & {x, f"{x}s"} for x in re.findall(r"\w+", head))

    def values(self, inputs: Inputs) -> Iterator[Any]:
        points = [dict(zip(inputs.names, point, strict=True)) for point in inputs.points]
        sweep = GameSweep(self.make, points)
        known = sweep.shared(self._asked_of)
        for place, point in enumerate(points):
            yield known[place][0] if place in known else sweep.alone(point, self._value_of)

    def _asked_of(self, game: Game) -> list[Question]:
        game.errors()  # which finds its notes
        self._gather_notes(game)
        return [self.question]

    def _value_of(self, game: Game) -> tuple[Any, bool]:
        """A value that is still to be worked out needs its game as it is."""
        found = getattr(game, self.question.name)(*self.question.arguments)
        self._gather_notes(game)
        return found, not isinstance(found, Real) or at_hand(found) is not None

    def _gather_notes(self, game: Game) -> None:
        self.notes[:] = list(dict.fromkeys([*self.notes, *notes_of(game)]))[:_MOST_NOTES]
