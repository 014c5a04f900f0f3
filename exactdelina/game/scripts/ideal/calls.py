"""The calls of an ideal run: those that draw for all trials at once, or are given their results."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from exactdelina.base.errors import ExactDelinaError, OutOfTimeError
from exactdelina.base.layout import words
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.guard import SCRIPT_MARK
from exactdelina.game.runtime.origins import Line, owner_of_module
from exactdelina.game.scripts import handfuls
from exactdelina.game.scripts.ideal import functions
from exactdelina.game.scripts.ideal.bookkeeping import CLOCKS
from exactdelina.game.scripts.ideal.functions import is_array, numpy_side
from exactdelina.game.scripts.ideal.laws import Origin
from exactdelina.game.scripts.ideal.numbers import LUCKY, Ideal
from exactdelina.game.scripts.ideal.samples import Endless, Results, Sample, Size
from exactdelina.game.scripts.ideal.solving import StandIns
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.unknown import Clock, Display, NoIdealValue, Unknown, stop
from exactdelina.game.scripts.lookup import DRAWS, is_draw
from exactdelina.game.scripts.loops import SOME, names_trials
from exactdelina.game.scripts.modules import DISPLAYS
from exactdelina.game.scripts.sources import Source

REAL = NotImplemented  # the call is to be made as it is
_SHORT = 100  # items that are searched for a sample
_SEEDING = words("seed setstate set_state default_rng Random RandomState")
_KEEPING = words("append setdefault get insert isinstance type setattr partial hasattr getattr")
_SHOWING = words("print str repr format write pprint info debug warning")
_FOLLOWED = "this use of the results is not followed"


class Calls:
    """`stand_ins` are the containers that are seen as something else.

    `on_draw` is told of each real draw, and `on_answer` of what is worked out from an array.
    """

    def __init__(
        self, on_draw: Callable[[], None], on_answer: Callable[[ast.expr, Any], None]
    ) -> None:
        self._on_draw, self._on_answer = on_draw, on_answer
        self.stand_ins: StandIns = {}
        self.drawn_at: Line | None = None  # the first draw for all trials at once
        self.has_results, self._seedings, self._origins = False, 0, 0

    def new_origin(self, line: Line | None = None, trials: Size = 0) -> Origin:
        self.has_results, self._origins = True, self._origins + 1
        self.drawn_at = self.drawn_at or line
        return Origin(self._origins, self._seedings, line, trials)

    def note_seed(self) -> None:
        self._seedings += 1

    def seen(self, value: Any) -> Any:
        """Give the sample or the unknown value that a real container stands for, or else itself."""
        if found := self.stand_ins.get(id(value)):
            return found[1]
        if type(value) is list and len(value) <= _SHORT and Results in map(type, value):
            return value[0].sample if len(value) == 1 else Unknown(_FOLLOWED)
        return value

    def result(
        self,
        callee: Any,
        args: Sequence[Any],
        options: dict[str, Any],
        node: ast.Call,
        source: Source,
    ) -> Any:
        """Give the ideal result of a call, or REAL."""
        if isinstance(callee, Unknown | Display) or _is_own(callee):
            return REAL
        name = getattr(callee, "__name__", "")
        if any(callee is x for x in CLOCKS):
            return Clock()
        if name in _SEEDING and (args or options):
            self.note_seed()
            return callee() if any(isinstance(x, Clock) for x in args) else REAL
        if is_draw(callee) or (name in DRAWS and _is_from(callee, "library")):
            return self._drawn(callee, args, options, node, source)
        if name != "partial" and any(map(is_draw, args)):
            self._on_draw()
        if str(getattr(callee, "__module__", "")).partition(".")[0] in DISPLAYS:
            return Display(name)
        if not self.has_results and not any(isinstance(x, Unknown) for x in args):
            return REAL
        is_lazy = (callee is zip or callee is enumerate) and any(
            map(_is_ideal, map(self.seen, args))
        )
        if is_lazy and isinstance(source.parent.get(node), ast.Assign | ast.Return):
            return Unknown("an iterator over the results must be used where it is made")
        return self._of_results(callee, name, args, options, node)

    def _drawn(
        self,
        callee: Any,
        args: Sequence[Any],
        options: dict[str, Any],
        node: ast.Call,
        source: Source,
    ) -> Any:
        given = [*map(self.seen, args), *map(self.seen, options.values())]
        is_shuffle = getattr(callee, "__name__", "") in ("shuffle", "permutation", "permuted")
        if any(isinstance(x, Unknown | Sample) or (is_shuffle and is_array(x)) for x in given):
            return self._unfollowed(callee, given)
        is_numpys = type(getattr(callee, "__self__", None)).__module__.startswith("numpy")
        at, are_trials = (
            source.line(node),
            partial(handfuls.are_trials, node, source.scope_of(node)),
        )
        if is_numpys:
            draw = numpy_side().Draw(callee, args, options)
            long = [n for n, size in enumerate(draw.shape) if float(size) >= SOME]
            if any(map(is_array, given)) or are_trials(draw.shape):
                axis = _axis_of_trials(node, draw.shape, long)
                return draw.made(axis, self.new_origin(at, 0 if axis is None else draw.shape[axis]))
        elif patches.draw_name(callee) == "choices" and are_trials([options.get("k", 1)]):
            rest = {k: x for k, x in options.items() if k != "k"}
            fields = ", ".join(["{}"] * len(args) + [f"{k}={{}}" for k in rest])
            tables = [x and tuple(x) for x in (*args, *rest.values())]
            term = Term.of_draw(
                f"{{}}({fields})[0]", [callee, *tables], self.new_origin(at, options["k"])
            )
            return Sample(term, options["k"]).as_list()
        if any(map(is_array, given)):
            return self._unfollowed(callee, given)
        self._on_draw()
        return REAL

    def _of_results(
        self, callee: Any, name: str, args: Sequence[Any], options: dict[str, Any], node: ast.Call
    ) -> Any:
        holder = _holder_of(callee)
        own, seen = self.seen(holder), [self.seen(x) for x in args]
        named = {key: self.seen(x) for key, x in options.items()}
        given = [*seen, *named.values()]
        if any(x is len for x in given) and not any(map(_is_ideal, given)):
            swapped = [self._length if x is len else x for x in args]
            return callee(
                *swapped, **{k: self._length if x is len else x for k, x in options.items()}
            )
        if Ideal in map(type, args) and (exact := functions.of_numbers(callee, args)):
            return exact(*args)
        if not options and (exact := functions.of_lists_of_numbers(callee, args)):
            return exact(*args)
        is_library = not isinstance(callee, type) and _is_from(callee, "library", "numpy")
        if own is holder and not is_array(holder):
            if name in _SHOWING:
                return next(
                    (stop(x.why) for x in given if type(x) is not Clock and isinstance(x, Unknown)),
                    REAL,
                )
            if not any(map(_is_ideal, given)) and name not in _KEEPING:
                if functions.is_a_matter_of_luck(callee, args):
                    return Unknown(LUCKY)
                if (found := functions.of_rankings(callee, args, options)) is not NotImplemented:
                    return found
            is_nested = (is_library or _is_from(callee, "library")) and any(
                map(self._holds_results, given)
            )
            if (name in _KEEPING and not is_library) or not (
                is_nested or any(map(_is_ideal, given))
            ):
                return REAL
        try:
            found = self._ideal(callee, name, own, [self._inside(x) for x in seen], named)
        except OutOfTimeError:
            raise
        except (NoIdealValue, ExactDelinaError) as reason:
            return self._unfollowed(callee, [Unknown(str(reason)), *given])
        if found is NotImplemented:
            return self._unfollowed(callee, [own, *given])
        if not is_array(found) and not isinstance(found, Unknown):
            if is_array(own) or type(own) is Sample:
                self._on_answer(getattr(node.func, "value", node), own)
            elif node.args and seen:
                self._on_answer(node.args[0], seen[0])
        return found

    def _ideal(
        self, callee: Any, name: str, own: Any, args: list[Any], options: dict[str, Any]
    ) -> Any:
        holder = _holder_of(callee)
        if isinstance(own, Endless):
            return getattr(own, name)(*args, **options)
        if (found := functions.of_endless(callee, args, options)) is not NotImplemented:
            return found
        if any(isinstance(x, Unknown | Display) for x in (own, *args, *options.values())):
            return NotImplemented
        if is_array(own):
            return callee(*args, **options)
        if isinstance(holder, list | dict):
            return functions.of_method(holder, own, name, args, options)
        return functions.of_samples(callee, args, options)

    def _length(self, value: Any) -> Any:
        seen = self.seen(value)
        return len(value) if not _is_ideal(seen) else functions.of_samples(len, [seen], {})

    def _inside(self, value: Any) -> Any:
        """Give a short list with its items as they are seen."""
        is_short = type(value) in (list, tuple) and len(value) <= _SHORT
        return type(value)(map(self.seen, value)) if is_short else value

    def _holds_results(self, value: Any, depth: int = 2) -> bool:
        if not isinstance(value, list | tuple | dict) and "dict_" not in type(value).__name__:
            return False
        items = map(self.seen, islice(value.values() if isinstance(value, dict) else value, _SHORT))
        return any(_is_ideal(x) or (depth and self._holds_results(x, depth - 1)) for x in items)

    def _unfollowed(self, callee: Any, given: Sequence[Any]) -> Any:
        """Give an unknown result, unless the call may change something that is known."""
        found = next((x for x in given if isinstance(x, Unknown | Display)), Unknown(_FOLLOWED))
        holder = _holder_of(callee)
        is_method = isinstance(holder, list | dict | set) or is_array(holder)
        may_change = is_method or getattr(callee, "__name__", "") in _CHANGING
        if may_change and not isinstance(self.seen(holder), Unknown) and _is_changing(callee):
            stop(found.why if isinstance(found, Unknown) else _FOLLOWED)
        return Unknown(found.why) if isinstance(found, Endless | Results) else found


_CHANGING = words("shuffle heappush insort at put copyto fill")
_READING = words("index count get keys values items copy most_common")


def _is_changing(callee: Any) -> bool:
    name = getattr(callee, "__name__", "")
    return name not in _READING and (not is_array(_holder_of(callee)) or name == "sort")


def _is_ideal(value: Any) -> bool:
    return isinstance(value, Sample | Unknown | Display) or is_array(value)


def _holder_of(callee: Any) -> Any:
    method: Any = callee.func if type(callee) is partial and hasattr(callee, "__self__") else callee
    holder = method.__self__ if type(method) in (BuiltinFunctionType, MethodType) else None
    return None if isinstance(holder, ModuleType) else holder


def _is_own(callee: Any) -> bool:
    """Tell whether it is the script's code, whose own calls are followed in turn."""
    function = callee.__func__ if type(callee) is MethodType else callee
    if type(function) is FunctionType:
        return SCRIPT_MARK in function.__globals__
    cls = callee if isinstance(callee, type) else type(callee)
    return owner_of_module(cls.__module__) == "user"


def _is_from(callee: Any, *homes: str) -> bool:
    holder = callee if _holder_of(callee) is None else _holder_of(callee)
    module = getattr(callee, "__module__", None) or type(holder).__module__
    return owner_of_module(module) in homes or str(module).partition(".")[0] in homes


def _axis_of_trials(call: ast.Call, shape: Sequence[Any], long: Sequence[int]) -> int | None:
    """Of several long axes, take one whose length is named as trials, or else the first."""
    lists = (x.elts for x in ast.walk(call) if isinstance(x, ast.Tuple | ast.List))
    sizes = [x for x in (call.args, *lists) if len(x) == len(shape)][-1:]
    named = [n for x in sizes for n in long if names_trials(x[n])]
    return [*named, *long, None][0]
