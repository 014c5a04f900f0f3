"""What a script's setup changed by playing the game, as in a demonstration before the trials.

Such a play is one more trial, so the heap before it must be as good a start as the heap after.
"""

import ast
import linecache
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType, FunctionType
from typing import Any, NamedTuple

from exactdelina.game.runtime.guard import SCRIPT_MARK
from exactdelina.game.runtime.heap.constants import Constants, is_immutable
from exactdelina.game.runtime.heap.holders import Holder
from exactdelina.game.runtime.heap.kinds import Namespace
from exactdelina.game.runtime.heap.names import names_of
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import Line, current_line

MOST_CALLS = 6  # of one function; all that follows the start of the last counts as that call


class _Difference(NamedTuple):
    holder: Holder
    before: Sequence[Any]
    after: Sequence[Any]


class History:
    """A history has what the calls of the script's functions were given, and what they changed.

    `overridden` has the line at which each parameter was passed something other than its default,
    by a call that the source does not show, such as a library's.
    """

    def __init__(self) -> None:
        self.overridden = defaultdict[ast.AST, dict[str, Line | None]](dict)
        self._open: dict[tuple[ast.AST, int], list[Holder]] = {}
        self._differences = defaultdict[ast.AST, list[_Difference]](list)

    def enter(self, function: ast.AST, frame: FrameType, count: int) -> None:
        """Note what the function's call with that number, from 1, can reach."""
        self._open[function, id(frame) * (count < MOST_CALLS)] = _holders(frame)

    def note_arguments(self, function: ast.FunctionDef, frame: FrameType) -> None:
        """Note the parameters of a call that may not have their defaults."""
        for name, default in defaults_of(function).items():
            if name not in self.overridden[function]:
                value = frame.f_locals[name]
                is_plain, word = isinstance(default, ast.Constant | ast.Name), ast.unparse(default)
                usual = frame.f_globals.get(word, getattr(default, "value", None))
                is_same = value is usual or (is_immutable(value) and repr(value) == repr(usual))
                if not (is_plain and is_same) and not _is_spelled(function, frame.f_back):
                    self.overridden[function][name] = current_line(None, frame.f_back)

    def leave(self, function: ast.AST, key: int) -> None:
        for holder in self._open.pop((function, key), ()):
            if holder.differs(holder.real):
                after = holder.read(holder.value)
                self._differences[function].append(_Difference(holder, holder.real, after))

    def changed_by(self, function: ast.AST | None) -> "Undoing | None":
        """Give what its calls have changed, apart from what the setup has set again since."""
        if function is None:
            return None
        self.leave(function, 0)
        found = self._differences[function]
        return Undoing(found) if found else None


class Undoing:
    def __init__(self, differences: Sequence[_Difference]) -> None:
        self._differences = differences

    def changes_to_constants(self, heap: Heap) -> Iterator[str]:
        """Give the names of what has changed, which the game uses and cannot itself change."""
        reach = heap.reach
        for holder, _, _ in self._differences:
            if not isinstance(space := holder.value, Namespace):
                own = heap.holders.get(id(space))
                if id(space) in reach.labels and own not in heap.watched:
                    yield reach.labels[id(space)]
            elif (
                name := space.names[0]
            ) not in reach.names.set_globals | reach.names.set_attributes:
                yield from [f"`{name}`"] * (name in reach.spaces.get(id(space.holder), (0, ()))[1])

    @contextmanager
    def __call__(self) -> Iterator[None]:
        """Take the changes back, the last first, for the length of a block."""
        undone = []
        try:
            for holder, before, after in reversed(self._differences):
                if not holder.differs(after):
                    undone.append((holder, after))
                    holder.write(holder.value, before)
            yield
        finally:
            for holder, after in reversed(undone):
                holder.write(holder.value, after)


def defaults_of(function: ast.FunctionDef) -> dict[str, ast.expr]:
    spec = function.args
    names = [x.arg for x in (*spec.posonlyargs, *spec.args)]
    found = dict(zip(names[::-1], spec.defaults[::-1], strict=False))
    return found | {x.arg: y for x, y in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if y}


def _is_spelled(function: ast.FunctionDef, caller: FrameType | None) -> bool:
    """Tell whether the caller's own source shows the call, with its arguments."""
    if caller is None or SCRIPT_MARK not in caller.f_globals:
        return False
    line = linecache.getline(caller.f_code.co_filename, caller.f_lineno)
    return bool(re.search(rf"\b{function.name}\(", line))


def _holders(frame: FrameType) -> list[Holder]:
    """Give each global, attribute and container that the frame's code can reach, as it is now."""
    code, shared, constants = frame.f_code, frame.f_globals, Constants()
    callers = frame.f_back.f_locals.values() if frame.f_back else ()
    roots = [*frame.f_locals.values(), *map(shared.get, names := names_of(code).globals)]
    roots += (x for x in (*shared.values(), *callers) if type(x) is FunctionType and x.__closure__)
    reach = Reach(roots, constants, Line(code.co_filename, frame.f_lineno), is_strict=False)
    spaces = [(shared, set(names)), *reach.spaces.values()]
    attributes = reach.names.attributes.keys() | names_of(code).attributes.keys()
    instances = [x for x in reach.objects if type(x).__dictoffset__ and hasattr(x, "__dict__")]
    spaces += ((vars(x), vars(x).keys() | attributes) for x in instances)
    places = [Namespace(holder, [name]) for holder, names in spaces for name in names]
    apart = {id(x) for x in instances if not isinstance(x, list | dict | set)}
    others = (x for x in reach.objects if id(x) not in apart)
    return [Holder(x, constants) for x in (*places, *others)]
