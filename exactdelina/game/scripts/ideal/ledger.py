"""`Ledger`: entering what all the turns of a loop add, in the script's own places."""

import numbers
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from exactdelina.game.scripts.ideal.laws import Law, Pairs, merged
from exactdelina.game.scripts.ideal.numbers import real_of
from exactdelina.game.scripts.ideal.places import Place
from exactdelina.game.scripts.ideal.samples import (
    BY_LUCK,
    EndlessCounts,
    Results,
    Sample,
    Size,
    count_of,
)
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.unknown import NoIdealValue, Unknown, spoil, stop
from exactdelina.real.number import Real

Mean = Real | dict[Any, Real]
_MOST_KEYS = 1000
_MOST_FIRST = 3  # items that a list starts with, which count as so many more results


class Ledger:
    """It enters what all the turns of a loop have added, in the script's own places.

    `variables` are the function's own that are to be set. `stand_ins` are the containers that must
    from now on be seen as something else. `means` are for one trial.
    """

    def __init__(self, size: Size) -> None:
        self._size, self.variables, self.means = size, dict[str, Any](), dict[str, Mean]()
        self.has_idle_total = False  # to which nothing is ever added
        self.stand_ins: list[tuple[Any, Any]] = []

    def lose(self, place: Place, why: str) -> None:
        """Make a place, or the container that it holds, unknown."""
        is_container = isinstance(place.value, list | dict | set) or hasattr(place.value, "fill")
        if is_container:
            self.stand_ins.append((place.value, Unknown(why)))
            spoil(place.value, why)
        if not is_container or hasattr(place.value, "fill"):
            place.store(Unknown(why), self.variables)

    def enter(self, total: Total, parts: Callable[[Sequence[str]], Law]) -> None:
        place = total.place.now(self.variables)
        try:
            if total.kind == "lost":
                stop(f"`{total.name}` is a matter of luck")
            if total.is_fixed:
                return place.store(place.value + self._size * (total.step or 0), self.variables)
            value, shares = place.value, list(total.shares(parts, self._size))
            self.has_idle_total |= not any(
                x.law.examples not in ([0], [False]) or total.depth for _, x in shares
            )
            if total.depth and hasattr(value, "astype"):  # an array of integers would cut them off
                added = (y for _, x in shares for y in x.law.examples if total.step is None)
                if value.dtype.kind != "f" and not all(isinstance(x, int) for x in added):
                    stop(f"`{total.name}` cuts off what is added to it")
                self.stand_ins.append((value, Unknown(f"`{total.name}` has another name here")))
                value = value.astype(float)
            for key, sample in shares:
                if total.depth and total.step is not None and total.is_once:
                    self._count(total, value, sample)
                elif total.depth:
                    self._add_at(total, value, key, sample)
                else:
                    value = self._added(total, total.name, value, sample)
            if value is not place.value:
                place.store(value, self.variables)
        except NoIdealValue as reason:
            self.lose(place, str(reason))

    def _count(self, total: Total, counts: Any, keys: Sample) -> None:
        step, scale = total.step or 0, (real_of(keys.size) or 0) / (real_of(self._size) or Real(1))
        pairs, is_complete = keys.law.listed
        is_fancy = is_complete and not all(isinstance(key, Hashable) for key, _ in pairs)
        pairs = _by_place(total, counts, pairs) if is_fancy else pairs
        self.means[total.name] = {key: step * scale * chance for key, chance in pairs}
        is_open = total.creates or isinstance(counts, Counter | defaultdict)
        if is_complete:
            if not is_fancy:
                keys.require_room_to_count()
            for key, chance in pairs:
                holder, last, old = _cell(total, counts, key)
                holder[last] = old + step * count_of(keys.size, chance)
        elif is_open and total.depth == step == 1 and not counts:
            self.stand_ins.append((counts, endless := EndlessCounts(keys)))
            spoil(counts, endless.why)
        else:
            stop(f"the keys of `{total.name}` go on without end")

    def _add_at(self, total: Total, container: Any, key: Any, sample: Sample) -> None:
        if not isinstance(key, Hashable):
            stop(f"`{total.name}` gets several items at a time")
        holder, last, old = _cell(total, container, key)
        holder[last] = self._added(total, name := f"{total.name}[{key!r}]", old, sample)
        if name in self.means and total.kind == "add":
            found: Any = self.means.setdefault(total.name, {})
            found[key] = self.means.pop(name)

    def _added(self, total: Total, name: str, old: Any, sample: Sample) -> Any:
        """Give the value that a sample's items make of an old one."""
        if total.kind == "add":
            added = sample.total()
            self.means[name] = (real_of(added) or Real(0)) / real_of(self._size)
            return old + added
        if total.kind in ("max", "min"):
            return (max if total.kind == "max" else min)(old, sample.extreme(total.kind == "max"))
        self._describe(name, sample.law)
        if (share := (real_of(sample.size) or Real(0)) / real_of(self._size)) != 1:
            self.means[f"len({name})"] = share
        if total.kind == "set":
            old.update(sample.members())
        elif hasattr(old, "astype"):
            return self._as_array(name, old, sample)
        elif 0 < len(old) <= _MOST_FIRST and total.kind != "slot" and all(map(sample.has_any, old)):
            old[:] = [Results(Sample(sample.term, sample.size + len(old)))]
        elif old and total.kind != "slot":
            self.stand_ins.append((old, Unknown(f"`{name}` mixes the results with other values")))
            old.append(Unknown(BY_LUCK))
        else:
            old[:] = [Results(sample)]
        return old

    def _as_array(self, name: str, old: Any, sample: Sample) -> Any:
        from exactdelina.game.scripts.ideal.arrays import Array  # it needs NumPy

        if (made := Array.of_sample(sample)).ndim > 1:
            stop(f"`{name}` gets several items at a time")
        is_wider = old.dtype == float and made.dtype.kind == "i"  # a cast would hide a count
        made = Array(made.cells, 0, made.trials, float) if is_wider else made.astype(old.dtype)
        self.stand_ins.append((old, made))
        self._describe(name, made.items().law)
        return made

    def _describe(self, name: str, law: Law) -> None:
        """Note the mean of a list's items, or else the share of each."""
        if mean := mean_of(law):
            self.means[name] = mean[0]


def mean_of(law: Law) -> list[Mean]:
    """Give the mean of some numbers, or the chance of each other value, if either can be had."""
    if all(isinstance(x, numbers.Real) for x in law.examples):
        return [law.mean] if law.has_mean else []
    pairs, is_complete = law.listed
    is_few = is_complete and len(pairs) <= _MOST_KEYS
    return [{_hashable(x): chance for x, chance in pairs}] if is_few else []


def _by_place(total: Total, counts: Any, pairs: Pairs) -> list[tuple[Any, Real]]:
    """Give the chance that each place of a row is among those which NumPy is given at once."""
    if getattr(counts, "ndim", 0) != 1 or total.depth > 1:
        stop(f"`{total.name}` gets several items at a time")
    places = sys.modules["numpy"].arange(len(counts))
    try:
        return merged(
            (x, chance) for key, chance in pairs for x in set(places[key].ravel().tolist())
        )
    except IndexError as error:
        raise ScriptError(f"IndexError: {error}, for `{total.name}`") from None


def _hashable(value: Any) -> Any:
    return value if isinstance(value, str | numbers.Number | None) else repr(value)


def _cell(total: Total, container: Any, key: Any) -> tuple[Any, Any, Any]:
    """Give the holder, the last key and the old value of an item."""
    *path, last = key if total.depth > 1 else [key]
    try:
        for step in path:
            container = container[step]
        if total.creates and isinstance(container, dict) and last not in container:
            return container, last, 0 if total.kind == "add" else []
        return container, last, container[last]
    except (LookupError, TypeError) as error:
        raise ScriptError(f"{type(error).__name__}: {error}, for `{total.name}`") from None


class ScriptError(Exception):
    """The script would raise an error in one of its trials."""
