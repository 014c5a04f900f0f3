"""Turning the sympy expressions among a game's arguments into parameters."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.runtime.parameters import Parameter, Symbols

_MOST_SYMBOLS = 2


def with_parameters(args: Sequence[Any], options: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Give a call's arguments with parameters in the place of sympy's expressions."""
    if not (sympy := sys.modules.get("sympy")):
        return args, dict(options)

    def changed(value: Any, change: Callable[[Any], Any]) -> Any:
        if isinstance(value, sympy.Expr) and type(value) is not Parameter:
            return change(value) if value.free_symbols else value
        if type(value) not in (list, tuple, dict) or len(value) > 1000:
            return value
        items = list(value.values() if type(value) is dict else value)
        if not any(isinstance(x, sympy.Expr) and x.free_symbols for x in items):
            return value
        made = [changed(x, change) for x in items]
        return dict(zip(value, made, strict=True)) if type(value) is dict else type(value)(made)

    found = set[Any]()
    for value in *args, *options.values():
        changed(value, lambda x: found.update(x.free_symbols))
    if not found:
        return args, dict(options)
    if len(found) > _MOST_SYMBOLS:
        raise InputError("a formula takes one symbol or two; give numbers for the others")
    symbols = Symbols(sympy.field(sorted(found, key=str), sympy.QQ)[0])

    def parameter(expression: Any) -> Parameter:
        try:
            return Parameter(symbols, symbols.field(sympy.nsimplify(expression, rational=True)))
        except ValueError:
            raise InputError(f"{expression} is no ratio of polynomials; give a symbol") from None

    named = {name: changed(x, parameter) for name, x in options.items()}
    return tuple(changed(x, parameter) for x in args), named
