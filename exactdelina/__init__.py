"""Exact answers to dice questions: a Fraction where one exists, proved digits where not."""

from importlib import import_module
from typing import TYPE_CHECKING

from exactdelina.base import showing as _showing

__version__ = "0.1.0"

if TYPE_CHECKING:
    from exactdelina.audit.check import cross_check
    from exactdelina.audit.dice import cross_check_dice
    from exactdelina.audit.report import Failure, Report
    from exactdelina.audit.running.candidates import Program
    from exactdelina.audit.samples.check import check_samples
    from exactdelina.base.budget import budget
    from exactdelina.base.errors import (
        ContinuousError,
        ExactDelinaError,
        InputError,
        InputTypeError,
        InternalError,
        LimitError,
        NoExactMethodError,
        NotationError,
        UndecidedError,
    )
    from exactdelina.dice.comparison import Comparison, compare
    from exactdelina.dice.distribution import Distribution, d, distribution
    from exactdelina.game.game import Game
    from exactdelina.game.runtime.draws.choices import choose
    from exactdelina.game.runtime.draws.pools import deal, pool, tally
    from exactdelina.game.runtime.draws.rolls import roll
    from exactdelina.loop.contest import Delina
    from exactdelina.loop.floats import float_forever
    from exactdelina.loop.model import Loop
    from exactdelina.plots.audit import plot_audit
    from exactdelina.plots.dice import plot_at_least, plot_distribution, plot_distributions
    from exactdelina.plots.formulas import plot_formula
    from exactdelina.plots.loop import plot_forever, plot_survival
    from exactdelina.real.interval import Interval
    from exactdelina.real.number import Real
    from exactdelina.series.qpochhammer import qpochhammer
    from exactdelina.simulation.result import Simulation
    from exactdelina.simulation.run import simulate
    from exactdelina.symbolic.dice import crossings
    from exactdelina.symbolic.formulas import formula
    from exactdelina.symbolic.games import GameFormula, game_formula
    from exactdelina.symbolic.loop import loop_formula
    from exactdelina.symbolic.product import ForeverProduct

# Each name loads its module on first use, so a command pays only for what it needs.
_HOMES = {
    "audit.running.candidates": "Program",
    "audit.check": "cross_check",
    "audit.dice": "cross_check_dice",
    "audit.samples.check": "check_samples",
    "audit.report": "Failure Report",
    "dice.comparison": "Comparison compare",
    "dice.distribution": "Distribution d distribution",
    "base.budget": "budget",
    "base.errors": "ExactDelinaError InputError InputTypeError InternalError LimitError "
    "ContinuousError NoExactMethodError NotationError UndecidedError",
    "game.runtime.draws.choices": "choose",
    "game.runtime.draws.pools": "deal pool tally",
    "game.runtime.draws.rolls": "roll",
    "game.game": "Game",
    "loop.contest": "Delina",
    "loop.floats": "float_forever",
    "loop.model": "Loop",
    "plots.audit": "plot_audit",
    "plots.dice": "plot_at_least plot_distribution plot_distributions",
    "plots.formulas": "plot_formula",
    "plots.loop": "plot_forever plot_survival",
    "real.interval": "Interval",
    "real.number": "Real",
    "series.qpochhammer": "qpochhammer",
    "simulation.result": "Simulation",
    "simulation.run": "simulate",
    "symbolic.dice": "crossings",
    "symbolic.formulas": "formula",
    "symbolic.games": "GameFormula game_formula",
    "symbolic.loop": "loop_formula",
    "symbolic.product": "ForeverProduct",
}

__all__ = [
    "Comparison",
    "ContinuousError",
    "Delina",
    "Distribution",
    "ExactDelinaError",
    "Failure",
    "ForeverProduct",
    "Game",
    "GameFormula",
    "InputError",
    "InputTypeError",
    "InternalError",
    "Interval",
    "LimitError",
    "Loop",
    "NoExactMethodError",
    "NotationError",
    "Program",
    "Real",
    "Report",
    "Simulation",
    "UndecidedError",
    "budget",
    "check_samples",
    "choose",
    "compare",
    "cross_check",
    "cross_check_dice",
    "crossings",
    "d",
    "deal",
    "distribution",
    "float_forever",
    "formula",
    "game_formula",
    "loop_formula",
    "plot_at_least",
    "plot_audit",
    "plot_distribution",
    "plot_distributions",
    "plot_forever",
    "plot_formula",
    "plot_survival",
    "pool",
    "qpochhammer",
    "roll",
    "simulate",
    "tally",
]


def _presented(result: object, form: _showing.Form) -> str:
    from exactdelina.reports.presenting import presented  # on demand, for start-up

    return presented(result, form)


_showing.presenter = _presented


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                found = globals()[name] = getattr(import_module(f"exactdelina.{home}"), name)
                return found
        raise AttributeError(f"module 'exactdelina' has no attribute {name!r}")
