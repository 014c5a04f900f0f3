"""Values as nested tuples, which compare and hash, and which give back fresh copies.

Which values are the same object is kept, and `1`, `True` and `1.0` differ. A saved value is:

- an `int`, a `str` or None, as it is;
- `(CONSTANT, n)`, for what never changes, or for an object of the heap;
- `(SEEN, n)`, for the n-th shared object of this snapshot;
- `(kind, header, contents)`, for anything else.

A snapshot is a tuple of saved values, and of `(WRITE, object, contents)`, which refills an object.
If it has uniform draws, its last item is `(WRITE, joint, draws)`, which gives them their values.
"""

import types
from collections.abc import Container, Iterable, Sequence
from typing import Any

from exactdelina.game.runtime.draws.deck import LazyList
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.constants import (
    PLAIN,
    SEEN,
    WRITE,
    Constants,
    Snapshot,
    is_fixed,
    value_key,
)
from exactdelina.game.runtime.heap.kinds import UNBOUND, Kind, UnsavableError
from exactdelina.game.runtime.uniform.blocks import span_in
from exactdelina.game.runtime.uniform.joint import Joint, joint_of
from exactdelina.game.runtime.uniform.numbers import Continuous, ContinuousDraw

# The objects of a script that its results hold as they are, and that count as themselves, by id.
BY_IDENTITY: dict[int, Any] = {}
_SHORT = 6  # a longer tuple may be a table, which is kept as a constant


class Saver:
    """A saver makes one snapshot.

    `objects` lists the shared objects met, after those that were `given`. A snapshot has no link to
    the draws outside it, so one of a part of a state must be made `without_draws`.
    """

    def __init__(
        self, constants: Constants, given: Sequence[Any] = (), without_draws: bool = False
    ) -> None:
        self.constants, self.objects = constants, list(given)
        self._without_draws = without_draws
        self.joint: Joint | None = None
        self.seen: dict[int, Snapshot | None] = {id(x): (SEEN, n) for n, x in enumerate(given)}
        self.size, self._keeps_identity = 0, constants.keeps_identity
        self.has_late, self._tuples = False, constants.kind(tuple)
        self._late: list[Any] = []
        self._framing: Container[int] = ()
        self._swapped: dict[int, Any] = {}

    def swap(self, old: Any, new: Any) -> None:
        """Save `new` wherever `old` is met."""
        self._swapped[id(old)] = new

    def snapshot(
        self, refilled: Iterable[Any], values: Sequence[Any], framing: Iterable[Any] = ()
    ) -> Snapshot:
        """Save the values, and the contents of the `refilled` objects.

        The tuples in `framing` are ours, and so have no identity that a game could see.
        """
        self._framing = {id(()), *map(id, framing)} if self._keeps_identity else ()
        items = [*map(self._refill, refilled), *self._all(values)]
        while self._late:
            items.append(self._refill(self._late.pop()))
        if ContinuousDraw in self.constants.kinds:
            items += self._of_draws([x for x in self.objects if type(x) is ContinuousDraw])
        return tuple(items)

    def _of_draws(self, draws: Sequence[ContinuousDraw]) -> list[Snapshot]:
        if not draws:
            return []
        if self._without_draws or any(span_in(x.terms) for x in draws):
            raise UnsavableError("a uniform draw")
        self.joint, self.has_late = joint_of([x.terms for x in draws]), True
        return [(WRITE, self.constants.of_value(self.joint), self._all(draws))]

    def _refill(self, value: Any) -> Snapshot:
        kind = self.constants.kind(type(value))
        if kind is None or kind.read is None:
            raise UnsavableError(f"a {type(value).__name__} that a helper uses")
        return WRITE, self._one(value), self._all(self.contents(value, kind))

    def _all(self, values: Sequence[Any]) -> Snapshot:
        self.size += len(values)
        return tuple([x if type(x) in PLAIN else self._one(x) for x in values])

    def _one(self, value: Any) -> Snapshot:
        if self._swapped:
            value = self._swapped.get(id(value), value)
        is_short = type(value) is tuple and 0 < len(value) <= _SHORT and not self._keeps_identity
        if is_short and PLAIN.issuperset(map(type, value)):  # as a roll of several dice is
            self.size += len(value)
            return self._tuples, value, None
        identity = id(value)
        if identity in self.seen:
            if (found := self.seen[identity]) is None:
                raise UnsavableError("an object that is made from itself")
            return found
        return self.constants.by_id.get(identity) or self._new(value)

    def _new(self, value: Any) -> Snapshot:
        constants, cls = self.constants, type(value)
        if cls is not tuple and cls is not list:
            if (key := value_key(value)) is not None:
                return constants.by_value.get(key) or constants.of_value(value)
            if is_fixed(value):
                return constants.add(value)
            if id(cls) not in constants.by_id:
                if not is_fixed(cls):
                    raise UnsavableError(f"an object of {cls.__name__}, a class made in the game")
                constants.add(cls)
            if cls is types.FunctionType:
                constants.add(value.__globals__)
        if (kind := constants.kind(cls)) is None:
            raise UnsavableError(f"a {cls.__name__}")
        if (
            not kind.shared
            and self._keeps_identity
            and issubclass(cls, tuple)
            and id(value) not in self._framing
        ):
            kind = constants.shared_kind(cls, kind)
        if not kind.shared:
            return kind, self._all(self.header(value, kind)), None
        place = SEEN, len(self.objects)
        self.objects.append(value)
        self.seen[id(value)] = None
        saved_header = self._all(kind.header(value)) if kind.header else ()
        self.seen[id(value)] = place
        if kind.late:
            self._late.append(value)
            self.has_late = True
        if kind.late or not kind.read:
            return kind, saved_header, None
        return kind, saved_header, self._all(self.contents(value, kind))

    def header(self, value: Any, kind: Kind) -> Sequence[Any]:
        if type(value) is frozenset:
            return self._ordered(value)
        return kind.header(value) if kind.header else ()

    def contents(self, value: Any, kind: Kind) -> Sequence[Any]:
        assert kind.read
        return self._ordered(value) if type(value) is set else kind.read(value)

    def _ordered(self, value: Any) -> Sequence[Any]:
        """Give a set's contents in a form from which a set is made that acts the same."""
        contents = sets.read(value)
        if not self.constants.keeps_set_order:
            return sets.unordered(contents)
        has_history = self.constants.sets_may_grow and sets.has_history(value)
        if has_history or not sets.can_be_remade(contents):
            raise UnsavableError("a set whose order depends on its history")
        return contents


class ResultSaver(Saver):
    """A result stands alone: it holds copies of the heap's objects, and no unseen cards."""

    def __init__(self, constants: Constants) -> None:
        super().__init__(constants)
        self.decks: list[LazyList] = []  # that it has dealt out
        self._keeps_identity, self._inside = False, set[int]()

    def _one(self, value: Any) -> Snapshot:
        if id(value) in self._inside:
            raise UnsavableError("itself")
        self._inside.add(id(value))
        try:
            return self._copy(value)
        finally:
            self._inside.remove(id(value))

    def _copy(self, value: Any) -> Snapshot:
        cls = type(value)
        if (
            issubclass(cls, Continuous)
            and cls is not ContinuousDraw
            and id(value) not in self._swapped
        ):
            self.swap(value, value.copy())
        if cls is LazyList and id(value) not in self._swapped:
            self.decks.append(value)
            self.swap(value, list(value))
        if id(value) in self.constants.by_id and id(value) not in self.seen:
            kind = self.constants.kind(cls)
            is_code = callable(value) or (cls is dict and "__builtins__" in value)
            if kind and value is not UNBOUND and not is_code and cls is not object:
                if self.constants.in_results is None or not kind.read or cls is Joint:
                    return self._new(value)
                self.constants.in_results[id(value)] = value
                BY_IDENTITY[id(value)] = value
        return super()._one(value)

    def _ordered(self, value: Any) -> Sequence[Any]:
        return sets.unordered(sets.read(value))


class Loader:
    """A loader reads one snapshot, whose `Saver` was given the counterparts of `given`."""

    def __init__(self, constants: Constants, given: Sequence[Any] = ()) -> None:
        self.constants, self.objects = constants, list(given)
        self.refilled: list[Any] = []

    def values(self, snapshot: Snapshot) -> list[Any]:
        values = []
        for item in snapshot:
            if type(item) is not tuple:
                values.append(item)
            elif item[0] == WRITE:
                self.refilled.append(target := self._one(item[1]))
                kind = self.constants.kind(type(target))
                assert kind
                assert kind.write
                kind.write(target, self._all(item[2]))
            else:
                values.append(self._one(item))
        return values

    def _all(self, items: Snapshot) -> list[Any]:
        return [self._one(x) if type(x) is tuple else x for x in items]

    def _one(self, item: Snapshot) -> Any:
        if len(item) == 2:
            return (self.objects if item[0] else self.constants.values)[item[1]]
        kind, header, contents = item
        if not kind.shared:
            return kind.make(*self._all(header))
        place = len(self.objects)
        self.objects.append(None)
        self.objects[place] = made = kind.make(*self._all(header)) if header else kind.make()
        if contents is not None:
            kind.write(made, self._all(contents))
        return made
