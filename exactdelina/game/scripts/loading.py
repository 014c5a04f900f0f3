"""From "file.py:name" and some values to a game."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from exactdelina.base import budget, watchdog
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option
from exactdelina.game.builder.leftovers import CarriedStateError
from exactdelina.game.runtime.interception import LOCK, require_outside_a_game
from exactdelina.game.scripts.execution import Execution, Plan
from exactdelina.game.scripts.finding import Finder, ImpatienceError
from exactdelina.game.scripts.ideal.outcome import IdealRun
from exactdelina.game.scripts.loops import MANY
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.obvious import TEMPLATE, NoOneFunctionError
from exactdelina.game.scripts.request import Request
from exactdelina.game.scripts.sources import Source, locals_of, source_of
from exactdelina.game.scripts.taking import Loaded

_MOST_PLACES = 5
_PATIENCE = 1.5  # seconds
_TIRED = "the script draws for a long time, and calls no one function for each trial"


def loaded(
    spec: str, args: tuple[Any, ...], values: Mapping[str, Any], is_impatient: bool = False
) -> Loaded:
    """Run the script up to its trials, and give their game or the function that is named."""
    source, request = _located(spec)
    with LOCK:
        require_outside_a_game()
        found: Loaded = _outcome(
            source, request._replace(args=args, values=values, is_impatient=is_impatient)
        )
    return found


def names_a_function(spec: str) -> bool:
    return _located(spec)[1].named is not None


def ideally_run(spec: str, values: Mapping[str, Any]) -> IdealRun:
    from exactdelina.game.scripts.ideal.running import ideal_run  # on demand, for start-up

    source, request = _located(spec)
    with LOCK:
        require_outside_a_game()
        return ideal_run(source, request._replace(values=values))


def better_refusal(error: InputError, run: IdealRun) -> InputError:
    """Give the reason for which a script has no one game. The ideal run may have got further."""
    is_further = isinstance(error, NoOneFunctionError | CarriedStateError) or any(
        x in run.ending for x in ("=VALUE", str(Option.SECONDS))
    )
    is_lost = not run.ending or "in no loop" in run.ending
    if run.others and is_lost and not run.loops and isinstance(error, NoOneFunctionError):
        places = ", ".join(x.place for x in list(run.others)[:_MOST_PLACES])
        return InputError(
            f"{os.path.basename(min(run.others).file)} seems to play one game: no loop that draws "
            f"({places}) is clearly trials, which are {MANY:,} or more, or are averaged, and are "
            f"never cut short{error.hint}. To solve the game, put it in a function; {TEMPLATE}"
        )
    if run.ending and not run.loops and is_further:
        return InputError(run.ending + getattr(error, "hint", ""))
    if len(run.loops) > 1 and isinstance(error, NoOneFunctionError):
        places = ", ".join(dict.fromkeys(x.line.place for x in run.loops))
        return InputError(
            f"this script runs {len(run.loops):,} loops of trials, at {places}, and so has no one "
            f"game; `solve` with no question gives them all{error.hint}"
        )
    return error


def parameters_in(spec: str) -> list[str]:
    """Give the parameters of the script's game."""
    source, request = _located(spec)
    if request.named and request.named.node:
        return request.named.parameters()
    try:
        return list(_outcome(source, request._replace(only_parameters=True)))
    except NoOneFunctionError:
        return []


def _located(spec: str) -> tuple[Source, Request]:
    path, _, name = spec.rpartition(":")
    if os.path.exists(spec) or not path or not all(map(str.isidentifier, name.split("."))):
        path, name = spec.removesuffix(":"), ""
    source = source_of(path)
    return source, Request(path, Named(source, name, path) if name else None)


def _is_tired_of(run: Execution) -> Callable[[], bool]:
    end = (clock := budget.own_time())() + _PATIENCE
    return lambda: bool(run.taint.first) and clock() > end


def _outcome(source: Source, request: Request) -> Any:
    """A name that some function has may be an argument, so a first run must show what it is."""
    own = set[str]().union(*map(locals_of, source.definitions))
    outcome = Plan(frozenset((name, None) for name in request.values.keys() - own))
    advice = f"shorten what {request.path} does before its trials"
    while isinstance(outcome, Plan):
        run = Execution(source, outcome, request.values)
        work = partial(run.run, Finder(run, request))
        if request.is_impatient:
            work = partial(
                watchdog.watched, work, _is_tired_of(run), partial(ImpatienceError, _TIRED)
            )
        outcome = watchdog.one_step(work, advice)
    if isinstance(outcome, Loaded) and run.has_ended and not request.named:
        has_drawn = bool(run.taint.first)
        return outcome._replace(is_doubtful=has_drawn, only_defines=not has_drawn)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
