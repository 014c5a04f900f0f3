"""The methods of `random.Random`, as they act inside a game. Other threads get the real ones.

`randint` and `randrange` need nothing of their own: they end in `_randbelow`.
"""

import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, wraps
from itertools import accumulate, pairwise, repeat
from operator import index
from typing import Any

from exactdelina.base.rationals import cleared
from exactdelina.game.runtime.context import allow_options, current, pick_below, playing, refuse
from exactdelina.game.runtime.draws import values
from exactdelina.game.runtime.draws.deck import LazyList
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.parameters import Parameter, called_at_the_point
from exactdelina.game.runtime.uniform import handfuls, numbers, refusals

GENERATORS = random.Random, random.SystemRandom
SEEDED = (
    "this seeds the random numbers inside the game, so every trial would be the same; "
    "seed them outside the function, or not at all"
)
_CONTINUOUS = (
    "betavariate expovariate gammavariate gauss lognormvariate normalvariate paretovariate "
    "triangular vonmisesvariate weibullvariate"
)


class _Steady(random.Random):
    """It runs a real method for the sake of its errors."""

    def random(self) -> float:
        return 0.5

    def _randbelow(self, n: int) -> int:
        return 0


_STEADY = _Steady()
_REAL = {name: getattr(random.Random, name) for name in dir(random.Random)}


def whole_weights(weights: Sequence[Any]) -> list[Any]:
    """Give integers in the same proportion, unless they have symbols."""
    chances = _chances(weights)
    return chances if Parameter in map(type, chances) else cleared(chances)[0]


def odds(chance: Any) -> tuple[Any, int]:
    """Give a chance as the weight of success, and the total weight."""
    if type(chance) is Parameter:
        return chance, 1
    return (meant(chance, current().notes) or Fraction(0)).as_integer_ratio()


def _chances(weights: Sequence[Any]) -> list[Any]:
    notes = current().notes
    plain = (x.item() if hasattr(x, "dtype") else x for x in weights)
    read: list[Any] = [x if type(x) is Parameter else meant(x, notes) for x in plain]
    for symbolic in (x for x in read if type(x) is Parameter and x < 0):
        symbolic.symbols.reject_point("a weight here is negative")
    chances = [x for x in read if x is not None and x >= 0]
    if len(chances) < len(read):
        refuse("a weight here is negative, or is not a number; give weights of 0 or more")
    return chances


def _choice(seq: Any) -> Any:
    return values.one_of(seq) if len(seq) else _REAL["choice"](_STEADY, seq)


def _choices(population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> Any:
    weights = weights if weights is None or isinstance(weights, int) else list(weights)
    if any(
        type(x) is list and numbers.ContinuousDraw in map(type, x) for x in (weights, cum_weights)
    ):
        refusals.not_exact(refusals.AS_WEIGHT)
    if type(weights) is list and cum_weights is None and _are_numpy_bools(weights):
        weights, cum_weights = None, list(accumulate(weights))  # which add with `or`
    check = partial(_REAL["choices"], _STEADY, population, k=min(index(k), 1))
    called_at_the_point(check, weights=weights, cum_weights=cum_weights)
    if cum_weights is not None:
        weights = [b - a for a, b in pairwise([Fraction(0), *_chances(cum_weights)])]
    whole = repeat(1) if weights is None else whole_weights(weights)
    if isinstance(population, Sequence) or hasattr(population, "dtype"):
        return values.several(_listed(population), whole, max(k, 0), replace=True)
    current().asked = None  # only the places that are drawn may be looked up
    places = values.several(_listed(range(len(population))), whole, max(k, 0), replace=True)
    return [population[place] for place in places]


def _are_numpy_bools(weights: list[Any]) -> bool:
    return bool(weights) and getattr(weights[0], "dtype", None) == "bool"


def _sample(population: Any, k: int, *, counts: Any = None) -> Any:
    counts = None if counts is None else list(counts)
    # The real method would draw the same index over and over, so it is asked for one card.
    size = len(population) if counts is None else sum(counts)
    _REAL["sample"](_STEADY, population, k if not 0 <= index(k) <= size else 0, counts=counts)
    if type(population) is LazyList and counts is None:
        current().asked = None
        return [population[i] for i in _sample(range(size), k)]
    whole = repeat(1) if counts is None else whole_weights(counts)
    return values.several(_listed(population), whole, k, replace=False)


def _listed(population: Any) -> list[Any]:
    allow_options(len(population))
    return [population[i] for i in range(len(population))]


def shuffle(x: Any) -> None:
    current().asked = None
    if type(x) is LazyList:
        x.shuffle()
    elif type(x) is list:
        x[:] = values.several(x, repeat(1), len(x), replace=False)
    else:
        for i in reversed(range(1, len(x))):
            j = pick_below(i + 1)
            x[i], x[j] = x[j], x[i]


def _getrandbits(k: int) -> int:
    _REAL["getrandbits"](_STEADY, min(index(k), 1))
    return pick_below(1 << min(k, 64))


def _binomialvariate(n: int = 1, p: Any = 0.5) -> int:
    if n < 0 or not 0 <= p <= 1:
        _REAL["binomialvariate"](_STEADY, n, p)
    if type(p) is numbers.ContinuousDraw:
        return handfuls.successes_below(n, p)
    return values.successes(n, *odds(p))


def _seed(a: Any = None, version: int = 2) -> None:
    if a is not None:
        refuse(SEEDED)


def refusing(reason: str) -> Callable[..., Any]:
    return lambda *_, **__: refuse(reason)


def _continuous(name: str) -> Callable[..., Any]:
    return lambda *_, **__: refusals.not_exact(refusals.of_a_distribution(name))


_IDEAL: dict[str, Callable[..., Any]] = {
    "_randbelow": pick_below,
    "random": lambda: numbers.standard(),
    "uniform": lambda a, b: numbers.between(a, b),
    "getrandbits": _getrandbits,
    "choice": _choice,
    "choices": _choices,
    "sample": _sample,
    "shuffle": shuffle,
    "binomialvariate": _binomialvariate,
    "seed": _seed,
    **dict.fromkeys(
        ["getstate", "setstate"],
        refusing("ideal random numbers have no state to save or restore; leave this out"),
    ),
    **{name: _continuous(name) for name in _CONTINUOUS.split()},
}


def _either(kind: type, name: str, ideal: Callable[..., Any]) -> Callable[..., Any]:
    real = getattr(kind, name)
    plain = getattr(random.Random, name) if name != "seed" else lambda *_: None

    @wraps(real)
    def method(self: Any, *args: Any, **options: Any) -> Any:
        if playing.context is None or self is _STEADY:
            if playing.rehearsal and self is not _STEADY:
                return plain(playing.rehearsal.random, *args, **options)
            return real(self, *args, **options)
        if type(self) not in GENERATORS:
            refuse("a subclass of `Random` may draw in its own way; use `random.Random` itself")
        return ideal(*args, **options)

    return method


METHODS = {
    (kind, name): _either(kind, name, ideal)
    for kind in GENERATORS
    for name, ideal in _IDEAL.items()
    if hasattr(kind, name)
}
NAMES = {*_IDEAL, "randint", "randrange", "randbytes"}
