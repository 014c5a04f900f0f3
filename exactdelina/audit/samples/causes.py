"""Why samples of a roll may be off. A model is named only if the samples pass against it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactdelina.audit.samples.evidence import findings
from exactdelina.audit.samples.laws import RollLaw
from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.dice.distribution import Distribution, distribution

_SECONDS, _MOST_FACES, _DEEPEST = 5, 10_000, 6
_STRICT = Fraction(1, 20)  # the risk at which a model must pass


def of_impossible(roll: Distribution, value: Any) -> str | None:
    if roll.lowest is not None and value == roll.lowest - 1:
        return "it is one below the lowest outcome, as when faces are counted from 0"
    if roll.highest is not None and value == roll.highest + 1:
        return "it is one above the highest outcome, as when the end of a range is off by one"
    return None


def of_counts(roll: Distribution, counts: Mapping[Any, int], rare: Fraction) -> str | None:
    with suppress(InputError), budget.serving(budget.Request(_SECONDS)):
        for name, model in _models(roll, counts):
            if all(map((law := RollLaw(model)).is_possible, counts)):
                _, chances, found, scores, _ = law.cells(counts, rare)
                if not findings(found, chances, scores, _STRICT):
                    return f"{name}. The samples fit that"
    return None


def _models(roll: Distribution, counts: Mapping[int, int]) -> Iterator[tuple[str, Distribution]]:
    low, high, total = roll.lowest, roll.highest, sum(counts.values())
    if low is not None and high is not None and high - low < _MOST_FACES:
        chances = dict(roll.items())
        absent = [k for k, p in chances.items() if k not in counts and p * total > 7]
        if 0 < len(absent) <= 5:
            faces = ", ".join(map(str, absent))
            how = ", as when the end of a range is left out" * (absent in ([low], [high]))
            yield (
                f"a missing face: {faces} never comes up{how}",
                roll.given(lambda k: k not in absent),
            )
        if len(set(chances.values())) > 1:
            name = f"it is one even draw from {low} to {high}, not these dice"
            yield name, Distribution(dict.fromkeys(range(low, high + 1), 1))
        elif len(chances) == high - low + 1 > 2:
            yield from _of_one_die(low, high)
    if text := roll.notation:
        for name, change in ("lacks its highest face", -1), ("has one face too many", 1):
            with suppress(InputError):
                other = re.sub(r"(?<=d)[0-9]+", lambda x, n=change: str(int(x[0]) + n), text)  # type: ignore[misc]
                yield f"each die {name}, as in {other}", distribution(other)
        for old, new in ("kh", "kl"), ("kl", "kh"), (">=", ">"), ("adv", "dis"), ("dis", "adv"):
            with suppress(InputError):
                if old in text:
                    yield f"it rolls {text.replace(old, new)}", distribution(text.replace(old, new))
        for depth in range(_DEEPEST + 1) if high is None else ():
            name = f"explosions stop at depth {depth}" if depth else "the dice never explode"
            yield name, distribution(text, depth=depth)
    if shift := round(Fraction(sum(k * n for k, n in counts.items()), total) - roll.mean()):
        yield f"each roll is {abs(shift)} too {'high' if shift > 0 else 'low'}", roll + shift


def _of_one_die(low: int, high: int) -> Iterator[tuple[str, Distribution]]:
    faces = range(low, high + 1)
    name = "the two end faces have half their chance, as when a float is rounded to nearest"
    yield name, Distribution({k: 1 if k in (low, high) else 2 for k in faces})
    for bits in sorted({len(faces).bit_length(), 8, 15, 16}):
        each, spare = divmod(2**bits, len(faces))
        if each and spare:
            name = f"modulo bias: the remainder of a {bits}-bit number favours the low faces"
            yield name, Distribution({k: each + (k - low < spare) for k in faces})
