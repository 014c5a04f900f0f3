"""`numpy.random`, as it acts inside a game. Its generators are C types, so they are replaced."""

import copy
import inspect
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import repeat
from typing import Any, NoReturn

import numpy as np

from exactdelina.game.runtime.context import (
    WHOLE_TYPES,
    allow_options,
    current,
    pick,
    pick_below,
    playing,
    refuse,
)
from exactdelina.game.runtime.draws import standard, values
from exactdelina.game.runtime.parameters import Parameter, at_the_point, called_at_the_point
from exactdelina.game.runtime.uniform import arrays, handfuls, numbers, refusals

WHOLE_TYPES.add(np.int64)
GENERATORS = np.random.Generator, np.random.RandomState
# A real call, on one of these, checks the arguments and shows the shape and type of the result.
_SCRATCH: dict[Any, Any] = {
    np.random.Generator: np.random.default_rng(0),
    np.random.RandomState: np.random.RandomState(0),
}
_MAKERS = {"default_rng": np.random.default_rng, "RandomState": np.random.RandomState}
_MOST_AT_ONCE = 10_000
_TOO_MANY = f"this draws over {_MOST_AT_ONCE:,} numbers at once; give a single trial"
_SMALL_RANGE = 1000
# What to write instead, for the methods whose outcomes do have rational chances, or that draw none.
_NOT_MODELLED = {
    "permuted": "use `permutation`, on one row at a time",
    "negative_binomial": "add up draws from `geometric`",
    "multivariate_hypergeometric": "use `choice`, with `replace=False`",
    **dict.fromkeys(["bytes", "tomaxint"], "draw integers from a small range"),
    **dict.fromkeys(
        ["spawn", "bit_generator", "get_state", "set_state", "get_bit_generator"],
        "ideal random numbers have no state, so draw from the one generator",
    ),
}


def _filled(example: Any, draw: Callable[..., Any], *parameters: Any) -> Any:
    columns = [arrays.spread(x, np.shape(example)) for x in parameters]
    return _like(example, [draw(*row) for row in zip(*columns, strict=True)])


def _like(example: Any, drawn: list[Any]) -> Any:
    if not isinstance(example, np.ndarray):
        return type(example)(drawn[0])
    return np.array(drawn, dtype=example.dtype).reshape(example.shape)


def _integers(
    example: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = 0, endpoint: Any = 0
) -> Any:
    low, high = (0, low) if high is None else (low, high)
    if not np.ndim(low) + np.ndim(high) and int(high) - int(low) < _SMALL_RANGE:
        faces = range(int(low), int(high) + bool(endpoint))
        return _like(example, values.several(faces, repeat(1), np.size(example), replace=True))
    return _filled(
        example, lambda a, b: int(a) + pick_below(int(b) - int(a) + bool(endpoint)), low, high
    )


def _random_integers(example: Any, low: Any, high: Any = None, size: Any = None) -> Any:
    low, high = (1, low) if high is None else (low, high)
    return _integers(example, low, high, endpoint=True)


def _choice(
    example: Any,
    a: Any,
    size: Any = None,
    replace: bool = True,
    p: Any = None,
    axis: int = 0,
    shuffle: bool = True,
) -> Any:
    if np.ndim(a) > 1 or not (shuffle or replace):
        refuse("this form of `choice` is not modelled; choose indices, and keep `shuffle` on")
    cards = np.asarray(a) if np.ndim(a) else range(a)
    count = 1 if size is None else np.size(example)
    weights = [1] * len(cards) if p is None else standard.whole_weights(list(p))
    # Objects and records are drawn by their places, as a list of them makes another array.
    is_by_place = isinstance(cards, np.ndarray) and cards.dtype.kind not in "biufUS"
    listed = range(len(cards)) if is_by_place else np.asarray(cards).tolist()
    if is_by_place:
        current().asked = None
    if p is None or replace:
        drawn = values.several(listed, weights, count, replace)
    else:  # each card in proportion to its weight among those that are left
        drawn = []
        for _ in range(count):
            drawn.append(listed[index := pick(weights)])
            weights[index] = 0
    if is_by_place:
        return np.asarray(cards)[drawn[0] if size is None else np.reshape(drawn, example.shape)]
    return _like(example, drawn)


def _uniform(example: Any, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
    ends = (arrays.spread(x, np.shape(example)) for x in (low, high))
    drawn = [numbers.between(a, b) for a, b in zip(*ends, strict=True)]
    return arrays.gathered(drawn, example.shape) if isinstance(example, np.ndarray) else drawn[0]


def _random(example: Any, *shape: Any, size: Any = None, dtype: Any = None) -> Any:
    if getattr(example, "dtype", float) != np.dtype(float):
        refuse("only draws of float64 are modelled; leave out `dtype`")
    return _uniform(example)


def _binomial(example: Any, n: Any, p: Any, size: Any = None) -> Any:
    def successes(tries: Any, chance: Any) -> int:
        if type(chance) is numbers.ContinuousDraw:
            return handfuls.successes_below(int(tries), chance)
        return values.successes(int(tries), *standard.odds(chance))

    return _filled(example, successes, n, p)


def _geometric(example: Any, p: Any, size: Any = None) -> Any:
    def trials(chance: Any) -> int:
        count, (good, total) = 1, standard.odds(chance)
        if type(good) is Parameter:
            refuse("for a formula, write `geometric` as a loop: `while random() >= p: tries += 1`")
        while pick([good, total - good]):
            count += 1
        return count

    return _filled(example, trials, p)


def _hypergeometric(example: Any, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
    def good_ones(good: int, bad: int, count: int) -> int:
        return pick(values.ways(good, bad, count, is_deck=True))

    return _filled(example, good_ones, ngood, nbad, nsample)


def _multinomial(example: Any, n: Any, pvals: Any, size: Any = None) -> Any:
    if np.ndim(n) or np.ndim(pvals) > 1:
        refuse("this form of `multinomial` is not modelled; call it for one row at a time")
    if type(last := list(pvals)[-1]) is Parameter:
        last.symbols.sign(last.element, ())  # NumPy checks it, though it is not used
    drawn = []
    for _ in range(example.size // len(pvals)):
        left, rest = int(n), Fraction(1)
        for good, total in map(standard.odds, list(pvals)[:-1]):  # the last takes what is left
            chance = good * Fraction(1, total)
            share = min(chance / rest, Fraction(1)) if rest > 0 else Fraction(0)
            drawn.append(values.successes(left, *standard.odds(share)))
            left, rest = left - drawn[-1], rest - chance
        drawn.append(left)
    return _like(example, drawn)


def _permutation(example: Any, x: Any) -> Any:
    made = np.array(x) if np.ndim(x) else np.arange(x)
    _shuffle(made)
    return made


def _shuffle(x: Any) -> None:
    if not isinstance(x, np.ndarray):
        standard.shuffle(x)
    elif type(x) is np.ndarray and x.ndim == 1 and x.dtype.kind in "biufUS":
        x[:] = values.several(np.sort(x).tolist(), repeat(1), len(x), replace=False)
    else:
        x[:] = x[values.several(range(len(x)), repeat(1), len(x), replace=False)]


_IDEAL: dict[str, Callable[..., Any]] = {
    "randint": _integers,
    "integers": _integers,
    "random_integers": _random_integers,
    "choice": _choice,
    "uniform": _uniform,
    "binomial": _binomial,
    "geometric": _geometric,
    "hypergeometric": _hypergeometric,
    "multinomial": _multinomial,
    "permutation": _permutation,
    **dict.fromkeys(["random", "rand", "random_sample", "ranf", "sample"], _random),
}


def _refuse_method(name: str) -> NoReturn:
    if name in _NOT_MODELLED:
        refuse(f"`{name}` is not modelled; {_NOT_MODELLED[name]}")
    refusals.not_exact(refusals.of_a_distribution(name))


def _require_small(name: str, args: Sequence[Any], options: dict[str, Any]) -> None:
    """Require that the real call, which comes first, will not fill the memory."""
    given = dict(zip(_PARAMETERS[name], args, strict=False)) | options
    if isinstance(cards := given.get("a", given.get("x")), int | np.integer):
        allow_options(int(cards))
    size = args if name == "rand" else given.get("size")
    sides = size if isinstance(size, list | tuple) else [size]
    if math.prod(int(x) for x in sides if isinstance(x, int | np.integer)) > _MOST_AT_ONCE:
        refuse(_TOO_MANY)


def _beside_draws(real: Any, name: str, args: Sequence[Any], options: dict[str, Any]) -> Any:
    """Make the real call for an end of a range, or a chance, that is a uniform draw itself."""
    given = dict(zip(_PARAMETERS[name], args, strict=False)) | options
    if name == "uniform":
        ends = given.get("low", 0), given.get("high", 1)
        if np.any(ends[0] > ends[1]):
            refuse("the ends of this range may be in the wrong order; put the lower one first")
        return real(*(np.zeros(np.shape(x)) for x in ends), given.get("size"))
    is_chance = np.all(given["p"] >= 0) and np.all(given["p"] <= 1)
    return real(**given | {"p": np.full(np.shape(given["p"]), 0.5 if is_chance else -1)})


_PARAMETERS = {name: list(inspect.signature(x).parameters)[1:] for name, x in _IDEAL.items()}
_PARAMETERS |= {name: ["size"] for name, x in _IDEAL.items() if x is _random}


class IdealMethod:
    """It stands for a generator's method, or with no `kind` for a maker of generators."""

    __slots__ = ("kind", "name", "real")

    def __init__(self, kind: type | None, name: str, real: Callable[..., Any]) -> None:
        self.kind, self.name, self.real = kind, name, real

    def __call__(self, *args: Any, **options: Any) -> Any:
        if playing.context is None:
            chances = {k: at_the_point(x) for k, x in options.items() if k in ("p", "pvals")}
            return self._rehearsed()(*args, **options | chances)
        name, given = self.name, [x for x in (*args, *options.values()) if x is not None]
        if self.kind is None or name == "seed":
            if given and type(given[0]) is IdealGenerator:
                return given[0]
            if given:
                refuse(standard.SEEDED)
            return None if self.kind else _MADE[name]
        if name not in (*_IDEAL, "shuffle"):
            _refuse_method(name)
        has_out = "out" in options or (name == "random" and len(args) > 2)
        if (name in ("shuffle", "permutation") and len(given) > 1) or has_out:
            refuse(f"this form of `{name}` is not modelled; leave out `axis` and `out`")
        if name == "shuffle":
            current().asked = None
            if not isinstance(given[0], list):  # for its errors, on a copy
                _SCRATCH[self.kind].shuffle(copy.copy(given[0]))
            return _shuffle(*given)
        _require_small(name, args, options)
        example = getattr(_SCRATCH[self.kind], "random" if name in ("ranf", "sample") else name)
        if name in ("uniform", "binomial") and arrays.holds_a_draw(given):
            example = _beside_draws(example, name, args, options)
        else:
            example = called_at_the_point(example, *args, **options)
        if np.size(example) > _MOST_AT_ONCE:
            refuse(_TOO_MANY)
        if np.ndim(example) > 1:  # rows and columns are an order
            current().asked = None
        return _IDEAL[name](example, *args, **options)

    def _rehearsed(self) -> Any:
        """Give the real method, which in a rehearsal is that of its own generator."""
        if not (rehearsal := playing.rehearsal) or not self.kind:
            return self.real
        if self.kind not in rehearsal.generators:
            rehearsal.generators[self.kind] = self.kind(
                np.random.PCG64(rehearsal.seed + len(rehearsal.generators))
            )
        name = "random" if self.name in ("ranf", "sample") else self.name
        return getattr(rehearsal.generators[self.kind], name) if name != "seed" else lambda *_: None

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.real)  # type: ignore[arg-type]


class IdealGenerator:
    __slots__ = ("_methods", "_real")

    def __init__(self, real: Any) -> None:
        self._real, self._methods = real, dict[str, IdealMethod]()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._real)

    def __getattr__(self, name: str) -> Any:
        if name not in self._methods:
            if not callable(real := getattr(self._real, name)):
                return real if playing.context is None else _refuse_method(name)
            self._methods[name] = IdealMethod(type(self._real), name, real)
        return self._methods[name]


_MADE = {name: IdealGenerator(make(0)) for name, make in _MAKERS.items()}
_GLOBAL = np.random.mtrand._rand
FUNCTIONS = {
    **{
        name: IdealMethod(np.random.RandomState, name, getattr(np.random, name))
        for name in np.random.mtrand.__all__
        if name not in _MAKERS
    },
    **{name: IdealMethod(None, name, make) for name, make in _MAKERS.items()},
}
_BY_REAL = {id(method.real): method for method in FUNCTIONS.values()}


def made(name: str) -> IdealGenerator:
    """Give what a maker of generators gives inside a game."""
    return _MADE[name]


def ideal(value: Any) -> Any:
    """Give what takes the place of a generator or one of its methods. Anything else is returned."""
    if type(value) in GENERATORS:
        return IdealGenerator(value)
    if id(value) in _BY_REAL:
        return _BY_REAL[id(value)]
    if (
        type(value).__name__ in ("method", "builtin_function_or_method")
        and type(value.__self__) in GENERATORS
    ):
        return IdealMethod(type(value.__self__), value.__name__, value)
    return value


def state() -> Any:
    found = _GLOBAL.get_state(legacy=False)["state"]
    return [x.tobytes() if isinstance(x, np.ndarray) else x for x in found.values()]
