"""Whether one trial leaves anything behind that could change the next.

A trial that ends with the heap changed gives a new start. That start is harmless if it is
bisimilar to the first: their rows match edge for edge, in weight and label, and lead to the same
state or to a pair of which this holds again. Runs from a new start may leave yet other heaps,
which are checked in turn. So by induction every trial has the first one's distribution.
"""

import dis
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Sized
from fractions import Fraction
from functools import partialmethod
from types import CellType, FunctionType, MemberDescriptorType
from typing import Any, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option
from exactdelina.chains.model import Model, edges_of
from exactdelina.game.builder.states import RESTART, START, Absorbing, State
from exactdelina.game.runtime.assumptions import Premise, Reduction
from exactdelina.game.runtime.context import Deoptimisation, Refusal, current, playing
from exactdelina.game.runtime.heap.constants import Snapshot
from exactdelina.game.runtime.heap.kinds import Namespace, UnsavableError
from exactdelina.game.runtime.heap.roots import Heap, Repeated
from exactdelina.game.runtime.heap.snapshots import Saver
from exactdelina.game.runtime.origins import is_ours, owner

_MOST_PAIRS = 50_000


class CarriedStateError(InputError):
    """One trial leaves something behind that bears on the next."""


class _CarriesState(Refusal):
    error = CarriedStateError


class Leftovers:
    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self._before_setup_plays = heap.repeated and heap.repeated.before_setup_plays
        self._names: dict[Snapshot, str] = {}  # of what differs in each heap that was left
        self._waiting: list[Snapshot] = []
        self._matched: set[tuple[State, State]] = set()

    def note(self, returned: Iterable[Any] = (), decks: Sequence[Any] = ()) -> None:
        """Keep the heap as a trial has just left it, but with its totals as they first were.

        `returned` are the objects that the trial's result holds, and `decks` its lazy lists.
        """
        heap = self._heap
        for value in heap.changed() if heap.left is not None else ():
            _note_names(heap, value)
            if any(x is deck for deck in decks for x in heap.holder_of(value).read(value)):
                current().stop(Deoptimisation(Reduction.LAZY_LISTS))  # it may be the heap's own
            if any(value is x for x in returned) or id(value) in (heap.constants.in_results or ()):
                kind = type(value).__name__
                reason = f"each trial keeps the same {kind}, which the next changes; keep a copy"
                current().stop(Refusal(reason))
        if not (repeated := heap.repeated):
            return
        for value in (x for x in returned if id(x) in heap.holders):
            if id(value) in repeated.keepers:
                _drop_totals(repeated, value)
            for name, text in repeated.through_results.items():
                if name in getattr(value, "__dict__", ()) if name else isinstance(value, Sized):
                    _refuse(f"`{text}`, which may be a part of the game,", repeated)
        if not (changed := heap.changed()):
            return
        heap.ever_changed.update(map(id, changed))
        for space, values in repeated.totals:
            space.write(values)
        if not (changed := [x for x in heap.changed() if id(x) not in repeated.tallies]):
            return
        try:
            snapshot = (
                None if current().has_symbols else Saver(heap.constants).snapshot(changed, [])
            )
        except (UnsavableError, RecursionError):
            snapshot = None
        if snapshot is None:
            self._refuse(self._name(changed[0]))
        if snapshot not in self._names:
            self._names[snapshot] = self._name(changed[0])
            self._waiting.append(snapshot)

    def _name(self, value: Any) -> str:
        if type(value) is CellType:
            return "a variable of its closure"
        if not isinstance(value, Namespace):
            start = set(map(id, self._heap.holders[id(value)].start))
            own = (k for k, x in getattr(value, "__dict__", {}).items() if id(x) not in start)
            label = self._heap.reach.labels.get(id(value), "a variable")
            if label != "an argument" and not callable(value):
                return label
            return next((f"its attribute `{name}`" for name in own), f"a {type(value).__name__}")
        triples = zip(value.names, value.read(), self._heap.holders[id(value)].start, strict=True)
        return next(f"`{name}`" for name, now, start in triples if now is not start)

    def _refuse(self, name: str) -> NoReturn:
        assert self._heap.repeated
        _refuse(name, self._heap.repeated)

    def check(self, model: Model[int], is_closed: bool) -> None:
        """Refuse the game unless each heap that has been left so far is as good as the first."""
        current().begin()
        if is_closed and (repeated := self._heap.repeated):
            for kept in repeated.drawn.keys() - self._heap.ever_changed:
                reason = (
                    f"`{repeated.drawn[kept]}` is drawn at random as the setup plays the game, and "
                    "the trials keep that; draw it in each trial, or leave that play out"
                )
                current().stop(Refusal(reason, repeated.line))
        if before := self._before_setup_plays:
            changed = set(self._heap.ever_changed)
            with before():
                self._heap.touch(holder.value for holder in self._heap.holders.values())
                self.note()
            self._heap.ever_changed = changed
            self._before_setup_plays = None
            self._heap.reset()
        while self._waiting:
            pairs = [(START, (RESTART, snapshot := self._waiting.pop()))]
            for pair in pairs:
                if pair in self._matched:
                    continue
                self._matched.add(pair)
                onward = None if Absorbing in map(type, pair) else _paired(model, *pair)
                if onward is None or len(self._matched) > _MOST_PAIRS:
                    current().begin()  # the last run may have been stopped at a draw
                    self._refuse(self._names[snapshot])
                pairs += onward


def _note_names(heap: Heap, value: Any) -> None:
    """Note the globals or attributes in which a changed part of the heap differs from its start."""
    assert heap.left is not None
    heap.ever_changed.add(id(value))
    start = heap.holders[id(value)].start
    if isinstance(value, Namespace):
        holder, now = value.holder, dict(zip(value.names, value.read(), strict=True))
        before = dict(zip(value.names, start, strict=True))
    elif now := getattr(holder := value, "__dict__", {}):
        size = start[0] // 2 if type(value) is not FunctionType else 0
        before = dict(zip(start[1 : size + 1], start[size + 1 : 2 * size + 1], strict=True))
    names = {name for name, x in now.items() if name not in before or before[name] is not x}
    names.update(x for x in heap.reach.names.set_attributes if _is_slot(holder, x))
    if names:
        heap.left.setdefault(id(holder), (holder, set()))[1].update(names)


def _is_slot(holder: Any, name: str) -> bool:
    return type(getattr(type(holder), name, None)) is MemberDescriptorType


def _refuse(name: str, repeated: Repeated) -> NoReturn:
    word = name.strip("`")
    hint = f", or give {word}=VALUE for one trial from that start" * word.isidentifier()
    reason = (
        f"these trials carry state: each leaves {name} changed for the next; ask for "
        f"{Option.LONG_RUN}, or set it at the start of the function{hint * (word != name)}"
    )
    current().stop(_CarriesState(reason, repeated.line))


def _drop_totals(repeated: Repeated, keeper: Any) -> None:
    """Start again without this object's totals, as one has been seen from outside the code."""
    if repeated.needs_totals:
        _refuse(f"its attribute `{min(repeated.keepers[id(keeper)])}`", repeated)
    del repeated.keepers[id(keeper)]
    repeated.totals[:] = [x for x in repeated.totals if x[0].holder is not vars(keeper)]
    repeated.tallies.difference_update(map(id, vars(keeper).values()))
    current().stop(Deoptimisation(Premise.TOTALS_ARE_UNSEEN))


def watch_totals(heap: Heap) -> None:
    """Notice any look at a total that the source does not spell out, as in a dataclass's `==`."""
    repeated = heap.repeated
    assert repeated
    keepers = (x for x in heap.reach.objects if id(x) in repeated.keepers)
    for cls in {type(x) for x in keepers}.intersection(heap.reach.classes):
        heap.lend(cls, "__getattribute__", partialmethod(_watched, cls.__getattribute__, repeated))


def _watched(keeper: Any, real: Callable[..., Any], repeated: Repeated, name: str) -> Any:
    names = repeated.keepers.get(id(keeper))
    if names and playing.context and (name in names or name in ("__dict__", "__reduce_ex__")):
        code, place = (frame := sys._getframe(1)).f_code, frame.f_lasti
        is_spelled = name in names and dis.opname[code.co_code[place]].startswith("LOAD_")
        is_written = owner(code.co_filename) == "user" and not code.co_filename.startswith("<")
        if not (is_spelled and is_written) and not is_ours(code.co_filename):
            _drop_totals(repeated, keeper)
    return real(keeper, name)


def _paired(model: Model[int], first: State, second: State) -> list[tuple[State, State]] | None:
    """Give the next states that differ, in pairs of equal chance, or None if they do not pair."""
    surplus = defaultdict[Any, Fraction](Fraction)
    for state, sign in (first, 1), (second, -1):
        total = int(sum((row := model.expand(state))[1]))
        for successor, weight, rewards in edges_of(row):
            surplus[successor, rewards] += Fraction(sign * int(weight), total)
    ours, theirs = ([(k, x * sign) for k, x in surplus.items() if x * sign > 0] for sign in (1, -1))
    if [(edge[1], chance) for edge, chance in ours] != [
        (edge[1], chance) for edge, chance in theirs
    ]:
        return None
    return [(a[0][0], b[0][0]) for a, b in zip(ours, theirs, strict=True)]
