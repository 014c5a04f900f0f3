"""`formula`."""

from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.base.watchdog import one_step
from exactdelina.dice.distribution import Distribution, tree_of
from exactdelina.dice.notation.spelling import spell
from exactdelina.game.game import Game
from exactdelina.loop.model import Loop
from exactdelina.symbolic.dice import ADVICE, dice_formula
from exactdelina.symbolic.games import NO_TARGET, game_formula
from exactdelina.symbolic.loop import loop_formula


def formula(
    subject: Loop | Distribution | Game | str,
    quantity: str | None = None,
    *,
    target: Any = NO_TARGET,
) -> Any:
    """A closed form, as a sympy expression.

    For a `Loop`, `quantity` is "forever" (the default), "stage" or "series"; see `loop_formula`.
    For dice notation, where `dS` has S sides, it is "mean" (the default), "variance", "exactly" or
    "at_least". The last two are in N, and hold for N from 1 to the number of sides.
    For a `Game` with symbols, it is the `expression` of `game_formula`, which also has its range.
    """
    if isinstance(subject, Game):
        return game_formula(subject, quantity or "mean", target).expression
    if target is not NO_TARGET:
        raise InputError("target= is for a Game; a roll's formula is in N")
    if isinstance(subject, Loop):
        t, g, sides, copies = subject.threshold, subject.guides, subject.sides, subject.copies
        return loop_formula(t, g, sides=sides, copies=copies, quantity=quantity or "forever")
    text = spell(tree_of(subject, "a formula")) if isinstance(subject, Distribution) else subject
    return one_step(lambda: dice_formula(text, quantity or "mean"), ADVICE)
