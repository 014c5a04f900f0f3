"""`Uses`: the calls of code other than the script's that are given the results of trials."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from types import BuiltinFunctionType, MethodType, ModuleType
from typing import Any

from exactdelina.base.errors import ExactDelinaError, OutOfTimeError
from exactdelina.base.layout import words
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.scripts.ideal import functions
from exactdelina.game.scripts.ideal.functions import is_array
from exactdelina.game.scripts.ideal.numbers import LUCKY, Ideal
from exactdelina.game.scripts.ideal.samples import Endless, Results, Sample
from exactdelina.game.scripts.ideal.solving import StandIns
from exactdelina.game.scripts.ideal.unknown import Clock, Display, NoIdealValue, Unknown, stop

REAL = NotImplemented  # the call is to be made as it is
_SHORT = 100  # items that are searched for a sample
_KEEPING = words("append setdefault get insert isinstance type setattr partial hasattr getattr")
_SHOWING = words("print str repr format write pprint info debug warning")
_CHANGING = words("shuffle heappush insort at put copyto fill")
_READING = words("index count get keys values items copy most_common")
_UNFOLLOWED = "this use of the results is not followed"


class Uses:
    """`stand_ins` are the containers that are seen as something else.

    `on_answer` is told of each expression whose results are counted or averaged.
    """

    def __init__(
        self,
        on_answer: Callable[[ast.expr, Any], None],
        on_refusal: Callable[[BaseException], None],
    ) -> None:
        self._on_answer, self._on_refusal = on_answer, on_refusal
        self.stand_ins: StandIns = {}

    def seen(self, value: Any) -> Any:
        """Give the sample or the unknown value that a real container stands for, or else itself."""
        if found := self.stand_ins.get(id(value)):
            return found[1]
        if type(value) is list and len(value) <= _SHORT and Results in map(type, value):
            return value[0].sample if len(value) == 1 else Unknown(_UNFOLLOWED)
        return value

    def result(
        self, callee: Any, args: Sequence[Any], options: dict[str, Any], node: ast.Call
    ) -> Any:
        """Give the ideal result of a call, or REAL."""
        holder, name = holder_of(callee), getattr(callee, "__name__", "")
        own, seen = self.seen(holder), [self.seen(x) for x in args]
        named = {key: self.seen(x) for key, x in options.items()}
        given, is_plain_callee = [*seen, *named.values()], own is holder and not is_array(holder)
        if is_plain_callee and name in _SHOWING:
            for value in (x for x in given if isinstance(x, Unknown) and type(x) is not Clock):
                stop(value.why)
            return REAL
        if (callee is isinstance or callee is type) and args and type(args[0]) is Unknown:
            return args[0]
        is_library = is_from(callee, "library") or (
            is_from(callee, "numpy") and not isinstance(callee, type)
        )
        if is_plain_callee and name in _KEEPING and not is_library:
            return REAL
        is_nested = is_library and any(map(self._holds_results, given))
        if is_plain_callee and not (is_nested or any(map(is_ideal, given))):
            return self._of_numbers(callee, args, options)
        try:
            found = self._ideal(callee, name, own, [self._inside(x) for x in seen], named)
        except OutOfTimeError:
            raise
        except (NoIdealValue, ExactDelinaError) as reason:
            self._on_refusal(reason)
            return self.unfollowed(callee, [Unknown(str(reason)), *given])
        if found is NotImplemented:
            return self.unfollowed(callee, [own, *given])
        if not is_array(found) and not isinstance(found, Unknown):
            if is_array(own) or type(own) is Sample:
                self._on_answer(getattr(node.func, "value", node), own)
            elif node.args and seen:
                self._on_answer(node.args[0], seen[0])
        return found

    def _of_numbers(self, callee: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
        """Give the result of a call that may be given totals, or `len` for lists of results."""
        if any(x is len for x in (*args, *options.values())):
            named = {key: self._length if x is len else x for key, x in options.items()}
            return callee(*(self._length if x is len else x for x in args), **named)
        if Ideal in map(type, args) and (exact := functions.of_numbers(callee, args)):
            return exact(*args)
        if not options and (exact := functions.of_lists_of_numbers(callee, args)):
            return exact(*args)
        if functions.is_a_matter_of_luck(callee, args):
            return Unknown(LUCKY)
        return functions.of_rankings(callee, args, options)

    def _ideal(
        self, callee: Any, name: str, own: Any, args: list[Any], options: dict[str, Any]
    ) -> Any:
        holder = holder_of(callee)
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
        return len(value) if not is_ideal(seen) else functions.of_samples(len, [seen], {})

    def _inside(self, value: Any) -> Any:
        """Give a short list with its items as they are seen."""
        is_short = type(value) in (list, tuple) and len(value) <= _SHORT
        return type(value)(map(self.seen, value)) if is_short else value

    def _holds_results(self, value: Any, depth: int = 2) -> bool:
        if not isinstance(value, list | tuple | dict) and "dict_" not in type(value).__name__:
            return False
        items = map(self.seen, islice(value.values() if isinstance(value, dict) else value, _SHORT))
        return any(is_ideal(x) or (depth and self._holds_results(x, depth - 1)) for x in items)

    def unfollowed(self, callee: Any, given: Sequence[Any]) -> Any:
        """Give an unknown result, unless the call may change something that is known."""
        found = next((x for x in given if isinstance(x, Unknown | Display)), Unknown(_UNFOLLOWED))
        holder = holder_of(callee)
        is_method = isinstance(holder, list | dict | set) or is_array(holder)
        may_change = is_method or getattr(callee, "__name__", "") in _CHANGING
        if may_change and not isinstance(self.seen(holder), Unknown) and _is_changing(callee):
            stop(found.why if isinstance(found, Unknown) else _UNFOLLOWED)
        return Unknown(found.why) if isinstance(found, Endless | Results) else found


def _is_changing(callee: Any) -> bool:
    name = getattr(callee, "__name__", "")
    return name not in _READING and (not is_array(holder_of(callee)) or name == "sort")


def is_ideal(value: Any) -> bool:
    return isinstance(value, Sample | Unknown | Display) or is_array(value)


def holder_of(callee: Any) -> Any:
    method: Any = callee.func if type(callee) is partial and hasattr(callee, "__self__") else callee
    holder = method.__self__ if type(method) in (BuiltinFunctionType, MethodType) else None
    return None if isinstance(holder, ModuleType) else holder


def is_from(callee: Any, *homes: str) -> bool:
    holder = callee if holder_of(callee) is None else holder_of(callee)
    module = getattr(callee, "__module__", None) or type(holder).__module__
    return owner_of_module(module) in homes or str(module).partition(".")[0] in homes
