"""Calls that draw many values at once, and whether those are the script's trials."""

import ast
import re
from collections.abc import Sequence

from exactdelina.game.scripts.lookup import Code, draws_itself
from exactdelina.game.scripts.loops import MANY, SOME, names_trials, number_of
from exactdelina.game.scripts.sources import last_name, returns_a_value, scope_parts

# For each of NumPy's draws, the place of its `size` among the arguments.
SIZE_AT = dict.fromkeys(["random", "random_sample", "standard_normal"], 0)
SIZE_AT |= dict.fromkeys(["choice", "geometric", "poisson", "exponential"], 1)
SIZE_AT |= dict.fromkeys(["randint", "integers", "random_integers", "uniform", "normal"], 2)
SIZE_AT |= {"binomial": 2, "negative_binomial": 2, "multinomial": 2, "hypergeometric": 3}
_AVERAGING = re.compile("mean|average|hist|unique|bincount|Counter|percentile")
_NO_ONE_GAME = 10_000  # draws


def are_trials(call: ast.Call, scope: ast.AST, sizes: Sequence[float]) -> bool:
    """Tell whether a draw with these lengths of axes is of trials, and no part of one game."""
    size, is_named = max(map(float, sizes), default=0), names_trials(call)
    if size < (SOME if is_named else MANY):
        return False
    if is_named or size >= _NO_ONE_GAME or not returns_a_value(scope):
        return True
    parts = list(scope_parts(scope))
    return any(isinstance(x, ast.Div) or _AVERAGING.match(last_name(x)) for x in parts)


def draws_all_trials(call: ast.Call, code: Code) -> bool:
    """Tell whether a call that is about to be made seems to draw for all the trials at once."""
    name = last_name(call.func)
    given = [x.value for x in call.keywords if x.arg in ("size", "k")]
    given += call.args if name in ("rand", "randn") else call.args[SIZE_AT.get(name, 9) :][:1]
    sizes = [number_of(x, code) or 0 for size in given for x in getattr(size, "elts", [size])]
    return name != "sample" and are_trials(call, code.scope, sizes) and draws_itself(call, code)
