"""Slips that a solver of any problem may make."""

import math
from collections.abc import Callable, Iterator, Sequence

from exactdelina.audit.inputs import Point
from exactdelina.audit.report import Entry
from exactdelina.audit.slips.fitting import fits
from exactdelina.real.number import at_hand

_LEAST_ANSWERS = 3
_OF_THE_VALUE: dict[str, Callable[[float], float]] = {
    "it gives 1 minus the true value": lambda x: 1 - x,
    "it gives a percentage": lambda x: 100 * x,
    "it counts one too many": lambda x: x + 1,
    "it counts one too few": lambda x: x - 1,
    "it gives the square root, as a standard deviation is": lambda x: math.sqrt(abs(x)),
    "it rounds down to a whole number": lambda x: math.floor(x) if math.isfinite(x) else x,
}


def diagnose(entries: Sequence[Entry], names: Sequence[str], values: Sequence[float]) -> str | None:
    """`values` are the entries' true ones, roughly."""
    pairs = [(x, y) for x, y in zip(entries, values, strict=True) if x.answer.value is not None]
    if len(pairs) < _LEAST_ANSWERS or all(fits(x.answer, y, slack=10) for x, y in pairs):
        return None
    found = [
        name
        for name, model in _OF_THE_VALUE.items()
        if all(fits(entry.answer, model(value)) for entry, value in pairs)
    ]
    truths = {_key(entry.point): value for entry, value in zip(entries, values, strict=True)}
    for name, moved in _moves(entries[0].point, names):
        known = [(x, truths[key]) for x, _ in pairs if (key := _key(moved(x.point))) in truths]
        is_enough = len(known) >= max(_LEAST_ANSWERS, len(pairs) / 2)
        if is_enough and all(fits(entry.answer, value) for entry, value in known):
            found.append(name)
    return ", or ".join(found) or None


def diagnose_residues(entries: Sequence[Entry], modulus: int) -> str | None:
    pairs = [(x.answer.value, x.truth) for x in entries if not x.verdict.passed]
    gaps = [x - (at_hand(y) or 0) for x, y in pairs if x is not None and not isinstance(y, float)]
    if gaps and not any(gap % modulus for gap in gaps):
        return f"it does not bring its result into the range 0 to {modulus - 1}"
    return None


def _key(point: Point) -> str:
    return repr(point)


def _moves(sample: Point, names: Sequence[str]) -> Iterator[tuple[str, Callable[[Point], Point]]]:
    def shifted(place: int, by: int) -> Callable[[Point], Point]:
        return lambda point: tuple(
            x + by if i == place and type(x) is int else x for i, x in enumerate(point)
        )

    for place, name in enumerate(names):
        for sign, by in (("+", 1), ("−", -1)) * (type(sample[place]) is int):
            yield f"off by one: it answers for {name} {sign} 1", shifted(place, by)
    if len(names) == 2:
        yield f"it swaps {names[0]} and {names[1]}", lambda point: point[::-1]
