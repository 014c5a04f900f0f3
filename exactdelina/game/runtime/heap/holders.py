"""`Holder`: one part of the heap that can change, and how to see that it has."""

from collections.abc import Callable, Iterable, Sequence
from operator import is_
from typing import Any

from exactdelina.game.runtime.heap.constants import Constants
from exactdelina.game.runtime.heap.generated import Objects
from exactdelina.game.runtime.heap.kinds import UNBOUND, Namespace

_SHORT = 12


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


def compiled_scan(holders: Iterable[Holder]) -> Callable[[], list[Holder]]:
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
