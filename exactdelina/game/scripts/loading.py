"""From "file.py:name" and some values to a game."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any

from exactdelina.base import watchdog
from exactdelina.game.scripts.execution import Execution, Plan
from exactdelina.game.scripts.finding import Finder
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.request import Request
from exactdelina.game.scripts.sources import Source, locals_of, source_of
from exactdelina.game.scripts.taking import Loaded


def loaded(spec: str, args: tuple[Any, ...], values: Mapping[str, Any]) -> Loaded:
    """Run the script up to its trials, and give their game or the function that is named."""
    source, request = _located(spec)
    found: Loaded = _outcome(source, request._replace(args=args, values=values))
    return found


def parameters_in(spec: str) -> list[str]:
    """Give the parameters of the script's game."""
    source, request = _located(spec)
    if request.named and request.named.node:
        return request.named.parameters()
    return list(_outcome(source, request._replace(only_parameters=True)))


def _located(spec: str) -> tuple[Source, Request]:
    path, _, name = spec.rpartition(":")
    if os.path.exists(spec) or not path or not all(map(str.isidentifier, name.split("."))):
        path, name = spec.removesuffix(":"), ""
    source = source_of(path)
    return source, Request(path, Named(source, name, path) if name else None)


def _outcome(source: Source, request: Request) -> Any:
    """A name that some function has may be an argument, so a first run must show what it is."""
    own = set[str]().union(*map(locals_of, source.definitions))
    outcome = Plan(frozenset((name, None) for name in request.values.keys() - own))
    advice = f"shorten what {request.path} does before its trials"
    while isinstance(outcome, Plan):
        run = Execution(source, outcome, request.values)
        outcome = watchdog.one_step(partial(run.run, Finder(run, request)), advice)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome
