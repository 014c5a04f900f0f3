"""A function's heap: the globals, closures, defaults, classes and arguments that it reaches.

The heap is as it was when the game was made. What a run has changed in it is part of the state.
After each run it is put back, and afterwards the user gets theirs again. What the game cannot
change is never put back, since another thread may have written it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from operator import is_
from types import CellType, FunctionType
from typing import Any, NamedTuple

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.runtime.draws import generators, patches
from exactdelina.game.runtime.heap import identity
from exactdelina.game.runtime.heap.constants import PLAIN, Constants, is_immutable
from exactdelina.game.runtime.heap.holders import Holder, compiled_scan
from exactdelina.game.runtime.heap.kinds import Entries, Namespace
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.settings import DECIMAL, SETTINGS, Setting
from exactdelina.game.runtime.origins import Line
from exactdelina.game.runtime.uniform import library

_SCANS_TO_COMPILE = 200


class _TypeOrInstance(type):
    def __call__(cls, *args: Any) -> Any:
        if len(args) == 1 and type(args[0]).__module__.startswith("exactdelina.game"):
            return args[0].__class__
        return type(*args)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, type)


class _Type(type, metaclass=_TypeOrInstance):
    """This takes the place of `type`, so that a stand-in has the type that it stands for."""


def _checked_cache(cached: Any) -> Any:
    """Wrap a cached function.

    A cache outlives a run, which is harmless only for a pure function of plain values.
    """

    @wraps(cached)
    def checked(*args: Any, **options: Any) -> Any:
        if playing.context and playing.context.is_heap_changed():
            refuse("a cache may remember globals that the game has changed; leave the cache out")
        answer = cached(*args, **options)
        if playing.context and playing.context.is_heap_changed():
            cached.cache_clear()
            refuse("a cache skips this function's changes to globals; leave the cache out")
        if playing.context and not is_immutable((answer, *args, *options.values())):
            refuse("a cache holds objects here that can change; cache numbers and tuples only")
        return answer

    return checked


class Repeated(NamedTuple):
    """The trials at `line` play the game again and again, each on the heap that the last left.

    `totals`, with their first values, and the objects whose ids are in `tallies`, are taken to
    bear on none. That is watched for the attributes in `keepers`, which are by their objects' ids.
    If `needs_totals`, the script changes them too, so that the game cannot be solved otherwise.
    Inside `before_setup_plays`, the heap is as it was before the setup played the game. Those
    plays made draws that changed the containers in `drawn`, which are by their ids. The script
    may change a result as `through_results` spells out: by attribute, or under None its items.
    """

    line: Line
    totals: list[tuple[Namespace, list[Any]]]
    tallies: set[int]
    keepers: dict[int, Collection[str]]
    needs_totals: bool
    before_setup_plays: Callable[[], AbstractContextManager[None]] | None
    drawn: dict[int, str]
    through_results: dict[str | None, str]


class Heap:
    def __init__(self, roots: Sequence[Any], line: Line, settings: Iterable[Setting] = ()) -> None:
        """The `settings` are a part of it, beside those that the code names."""
        self.constants, self.settings = Constants(), tuple(settings)
        self.repeated: Repeated | None = None
        # If this is a dict, it gets each holder whose names a trial has left changed, with those.
        self.left: dict[int, tuple[Any, set[str]]] | None = None
        self.pinned: set[str] = set()  # the variables that a script's setup was given
        self.words: dict[str, str] = {}  # the arguments that were typed as bare words
        self.reach = reach = Reach(roots, self.constants, line)
        generators.require_independent(reach.draws, reach.labels, line)
        assigned = reach.names.set_globals | reach.names.set_attributes
        spaces = [
            Namespace(holder, sorted(part))
            for holder, names in reach.spaces.values()
            for part in (names & assigned, names - assigned)
            if part
        ]
        named = (setting for setting in SETTINGS if setting.names & reach.used_names)
        values = *reach.objects, *spaces, DECIMAL, *named, *self.settings
        self.holders = {id(x): Holder(x, self.constants) for x in values}
        self._ideal: dict[int, Any] = {}
        for holder in self.holders.values():
            self.constants.add(holder.value)
            holder.start = self.made_ideal(holder.real)
        self.shadow("type", _Type)
        self._watch(filter(self._may_change, self.holders.values()))
        # Most functions have no attributes, and one look at all their dicts shows that.
        self._blank = [x for x in self.watched if self._is_blank(x.value)]
        self._blank_dicts = [vars(holder.value) for holder in self._blank]
        self._watch(x for x in self.watched if not self._is_blank(x.value))
        self.ever_changed: set[int] = set()  # the ids of all that any state has had changed
        self._touched: dict[int, Holder] = {}

    def shadow(self, builtin: str, value: Any) -> None:
        """Let the game find the value under the name of a built-in, unless it has its own."""
        for holder in self.holders.values():
            space = holder.value
            is_module = type(space) is Namespace and type(space.holder) is dict
            if is_module and builtin in set(space.names) - space.holder.keys():
                holder.start[space.names.index(builtin)] = value

    def made_ideal(self, values: Sequence[Any]) -> list[Any]:
        """Give the values, with ideal sources of chance in the place of real ones."""
        return [x if type(x) in PLAIN else self._ideal_one(x) for x in values]

    def _ideal_one(self, value: Any) -> Any:
        if id(value) not in self._ideal:
            new = identity.checked(library.replaced(patches.ideal(value)))
            kind = self.constants.kind(type(value))
            if any(value is cached for cached, _ in self.reach.caches):
                new = _checked_cache(value)
            if (
                new is value
                and kind
                and kind.header
                and not kind.shared
                and id(value) not in self.constants.by_id
                and type(value).__name__[:7] != "builtin"
            ):
                old = kind.header(value)
                if not all(map(is_, parts := self.made_ideal(old), old)):
                    new = kind.make(*parts)
            self._ideal[id(value)] = value, new
        return self._ideal[id(value)][1]

    def _may_change(self, holder: Holder) -> bool:
        names, value = self.reach.names, holder.value
        if type(value) is Setting:
            return bool(value.names & self.reach.used_names)
        if self.reach.goes_by_name:
            return True
        if type(value) is Namespace:
            return not (names.set_globals | names.set_attributes).isdisjoint(value.names)
        if type(value) is CellType:
            return bool(names.set_cells or "cell_contents" in names.set_attributes)
        return bool(names.set_attributes) if type(value) is FunctionType else True

    def _is_blank(self, value: Any) -> bool:
        names = self.reach.names.set_attributes
        is_hidden = self.reach.goes_by_name or any(name.startswith("__") for name in names)
        return type(value) is FunctionType and not vars(value) and not is_hidden

    def _watch(self, holders: Iterable[Holder]) -> None:
        self.watched = dict.fromkeys(self._in_order(holders))
        self._differing, self._scans = self._scan, 0

    def _in_order(self, holders: Iterable[Holder]) -> list[Holder]:
        return sorted(holders, key=lambda holder: self.constants.by_id[id(holder.value)])

    def _scan(self) -> list[Holder]:
        """Give the watched holders that differ from their start. This runs after every step."""
        self._scans += 1
        if self._scans == _SCANS_TO_COMPILE:
            self._differing = compiled_scan(self.watched)
        return [holder for holder in self.watched if holder.differs(holder.start)]

    def holder_of(self, value: Any) -> Holder:
        return self.holders[id(value)]

    def _watch_functions(self) -> None:
        self._watch([*self.watched, *self._blank])
        self._blank, self._blank_dicts = [], []

    @property
    def can_change(self) -> bool:
        return bool(self.watched or self._blank)

    def ignore(self, values: Iterable[Any]) -> None:
        """Stop watching values that are proved never to change."""
        safe = set(map(id, values))
        self._watch(holder for holder in self.watched if id(holder.value) not in safe)

    def narrow(self, table: dict[Any, Any], keys: Sequence[Any]) -> None:
        """Keep only these keys of a dict that never changes, as no others are read."""
        del self.holders[id(table)]
        entries = Entries(table, keys)
        self.holders[id(entries)] = Holder(entries, self.constants)

    def lend(self, cls: type, name: str, value: Any) -> None:
        """Give a class another attribute for as long as the heap is entered."""
        holder = Holder(space := Namespace(cls, [name]), self.constants)
        self.holders[id(space)], holder.start = holder, [value]
        self.constants.add(space)

    def touch(self, values: Iterable[Any]) -> None:
        """Note that these were refilled from a snapshot, whether or not they are watched."""
        for value in values:
            if holder := self.holders.get(key := id(value)):
                self.ever_changed.add(key)
                if holder not in self.watched:
                    self._touched[key] = holder

    def changed(self) -> list[Any]:
        if any(self._blank_dicts):
            self._watch_functions()
        found = self._differing()
        if self._touched:
            found = self._in_order(
                {*found, *(x for x in self._touched.values() if x.differs(x.start))}
            )
        return found and [holder.value for holder in found]

    def holding(self, value: Any) -> list[Any]:
        """Give all the holders that refer to the value now."""
        found = self.holders.values()
        return [x.value for x in found if any(part is value for part in x.read(x.value))]

    def reset(self, ideal: bool = True) -> None:
        if any(self._blank_dicts):
            self._watch_functions()
        for holder in self._differing() if ideal else self.watched:
            holder.fill(holder.start if ideal else holder.real)
        while self._touched:
            holder = self._touched.popitem()[1]
            holder.fill(holder.start)

    @contextmanager
    def entered(self, ideal: bool = True) -> Iterator[None]:
        """Make the heap as it was when the game was made, for the length of a block."""
        holders = self.holders.values()
        users = {holder: holder.read(holder.value) for holder in holders}
        lent = {holder: holder.start if ideal else holder.real for holder in holders}
        lent = {holder: contents for holder, contents in lent.items() if holder.differs(contents)}
        try:
            for holder, contents in lent.items():
                holder.write(holder.value, contents)
            yield
        finally:
            changeable = {*self.watched, *self._blank, *self._touched.values()}
            self._touched.clear()
            for holder, contents in users.items():
                if holder in changeable:
                    holder.fill(contents)
                elif holder in lent:
                    holder.give_back(contents, lent[holder])
