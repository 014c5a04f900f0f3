"""`Total`: what one turn adds to a place, as parts of a game's result."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from exactdelina.game.checkers.results import by_value
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.ideal.laws import Law, merged
from exactdelina.game.scripts.ideal.places import Place
from exactdelina.game.scripts.ideal.samples import (
    Sample,
    Size,
    total_of,
)
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.updates import Update


class Total:
    """Its `kind` is that of its updates, "slot", or "lost" if it has no ideal value.

    `depth` counts the keys that vary. A total that `is_once` is updated at most once in a turn, and
    so needs no container, which lets an endless count be a reward. It `is_always` so updated, or
    else has a flag. A `step` is what every update adds.
    """

    is_once = is_always = creates = False
    step: int | None = None
    start: Any = 0

    def __init__(self, place: Place, kind: str, depth: int, number: int) -> None:
        self.place, self.kind, self.depth, self.name = place, kind, depth, place.text
        self.amount, self.key, self.flag = (f"_{x}{number}" for x in ("amount", "key", "flag"))

    @property
    def _is_scalar(self) -> bool:
        return self.kind == "slot" or (self.kind == "add" and not self.depth)

    @property
    def is_fixed(self) -> bool:
        """Tell whether it just counts the turns."""
        return self._is_scalar and self.is_once and self.is_always and self.step is not None

    def parts(self) -> dict[str, str]:
        """Give its variables in the turn, by their names in the result."""
        if self.kind == "lost" or self.is_fixed:
            return {}
        if self._is_scalar or not self.is_once:
            return {self.name: self.amount}
        found = {self.name: self.key if self.depth else self.amount}
        if self.depth and self.step is None:
            found[f"{self.name}, amount"] = self.amount
        return found if self.is_always else found | {f"{self.name}, kept": self.flag}

    def opening(self) -> list[str]:
        """Give the statements with which a turn begins."""
        first = (
            repr(self.start) if self._is_scalar or self.is_once else "{}" if self.depth else "[]"
        )
        return [f"{x} = {False if x == self.flag else first}" for x in self.parts().values()]

    def closing(self) -> list[str]:
        return []

    def rewritten(self, update: Update, keys: Sequence[ast.expr], at: ast.AST) -> list[ast.stmt]:
        """Give the statements that take the place of an update."""
        key = keys[0] if len(keys) == 1 else syntax.placed(ast.Tuple([*keys], ast.Load()), at)
        method = "append" if update.kind in ("append", "set", "max", "min", "pile") else "extend"
        if self.kind == "lost" or self.is_fixed:
            text = "KEY; X"
        elif self._is_scalar:
            text = "T += X"
        elif self.is_once:
            text = "K = KEY; " * bool(keys) + "T = X" + "; F = True" * (not self.is_always)
        elif self.kind == "add":
            text = "K = KEY; T[K] = T.get(K, 0) + X"
        else:
            text = f"T{'.setdefault(KEY, [])' * bool(keys)}.{method}(X)"
        names = {"T": self.amount, "K": self.key, "F": self.flag}
        return syntax.statements(text, at, KEY=key, X=update.amount, **names)

    def shares(self, parts: Callable[[Sequence[str]], Law], size: Size) -> Iterator[Any]:
        """Give each key, or None, with the sample of what is added there.

        `parts` gives the law of the tuple of some of the turn's variables.
        """
        variables = list(self.parts().values())
        if self._is_scalar or not self.is_once:
            yield from self._from_containers(parts(variables).part(0), size)
            return
        kept = Sample(Term.of_law(parts(variables)), size)
        kept = kept if self.is_always else kept.where(itemgetter(-1))
        first = Sample(Term.of_law(kept.law.part(0)), kept.size)
        if not kept.size:
            return
        if not self.depth or self.step is not None:
            yield None, first
            return
        for key, _ in first.law.pairs:
            found = kept.where(partial(_starts_with, by_value(key)))
            yield key, Sample(Term.of_law(found.law.part(1)), found.size)

    def _from_containers(self, law: Law, size: Size) -> Iterator[Any]:
        if self._is_scalar:
            yield None, Sample(Term.of_law(law), size)
        elif not self.depth:
            yield from ((None, x) for x in _items(law, size))
        else:
            empty: Any = 0 if self.kind == "add" else []
            for key, _ in merged((k, x) for found, x in law.pairs for k in found):
                own = law.map(lambda found, key=key: found.get(key, empty))  # type: ignore[misc]
                samples = [Sample(Term.of_law(own), size)] if empty == 0 else _items(own, size)
                yield from ((key, x) for x in samples)


def _starts_with(key: Any, parts: Sequence[Any]) -> bool:
    return bool(by_value(parts[0]) == key)


def _items(lists: Law, size: Size) -> Iterator[Sample]:
    """Give the sample of all the items in some lists, unless there are none."""
    lengths = lists.map(len)
    if [x for x, _ in lengths.pairs] == [1]:
        yield Sample(Term.of_law(lists.part(0)), size)
    elif count := total_of(size, lengths):
        yield Sample(Term.of_law(lists.flattened()), count)
