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
from exactdelina.game.runtime.heap.generated import Objects
from exactdelina.game.runtime.heap.kinds import UNBOUND, Entries, Namespace
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.settings import DECIMAL, SETTINGS, Setting
from exactdelina.game.runtime.heap.snapshots import PLAIN, Constants, is_immutable
from exactdelina.game.runtime.origins import Line
from exactdelina.game.runtime.uniform import library

_SCANS_TO_COMPILE, _SHORT = 200, 12


class Holder:
    """A holder can change. It has its `real` contents, and those that a game `starts` with."""

    __slots__ = ("read", "real", "start", "value", "write")

    def __init__(self, value: Any, constants: Constants) -> None:
        kind = constants.kind(type(value))
        assert kind
        assert kind.read
        assert kind.write
        self.value, self.read, self.write = value, kind.read, kind.write
        self.real = kind.read(value)
        self.start = list(self.real)

    def differs(self, contents: Sequence[Any]) -> bool:
        now = self.read(self.value)
        if len(now) != len(contents):
            return True
        return not all(map(is_, now, contents)) and not all(map(_is_same, now, contents))

    def fill(self, contents: Sequence[Any]) -> None:
        if self.differs(contents):
            self.write(self.value, contents)

    def give_back(self, users: Sequence[Any], lent: Sequence[Any]) -> None:
        """Restore the user's contents, with what another thread has since changed in `lent`."""
        now, value = self.read(self.value), self.value
        if not self.differs(lent):
            self.fill(users)
        elif isinstance(value, Namespace):
            self.fill([a if b is c else c for a, b, c in zip(users, lent, now, strict=True)])
        elif type(value) is dict:
            theirs, before, after = map(_as_dict, (users, lent, now))
            theirs |= {k: x for k, x in after.items() if k not in before or before[k] is not x}
            kept = {k: x for k, x in theirs.items() if k in after or k not in before}
            self.fill([*kept, *kept.values()])
        elif type(value) is list and all(map(is_, lent, now)):
            self.fill([*users, *now[len(lent) :]])


def _compiled_scan(holders: Iterable[Holder]) -> Callable[[], list[Holder]]:
    """Give a scan that passes over a short holder at a glance, if it has the very same contents."""
    objects, lines = Objects(), ["found = []"]
    for holder in holders:
        value, start, name = holder.value, holder.start, objects.name
        same = "False"
        if isinstance(value, Namespace):
            get, pairs = f"{name(value.values)}.get", zip(value.names, start, strict=True)
            tests = (
                f"{name(key)} not in {name(value.values)}"
                if x is UNBOUND
                else f"{get}({name(key)}, {name(UNBOUND)}) is {name(x)}"
                for key, x in pairs
            )
            same = " and ".join(tests)
        elif type(value) in (set, dict) and len(start) == (type(value) is set):
            same = f"not {name(value)}"
        elif type(value) is list and len(start) <= _SHORT:
            tests = (f"{name(value)}[{place}] is {name(x)}" for place, x in enumerate(start))
            same = " and ".join([f"len({name(value)}) == {len(start)}", *tests])
        differs = f"{name(holder)}.differs({name(start)})"
        lines.append(f"if not ({same}) and {differs}: found.append({name(holder)})")
    return objects.function("", [*lines, "return found"])


def _as_dict(contents: Sequence[Any]) -> dict[Any, Any]:
    return dict(zip(contents[: len(contents) // 2], contents[len(contents) // 2 :], strict=True))


def _is_same(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) and type(a) in (int, str, bytes) and a == b)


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
            new, kind = library.replaced(patches.ideal(value)), self.constants.kind(type(value))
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
            self._differing = _compiled_scan(self.watched)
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
