"""What generated steps call."""

import re
from bisect import insort
from collections.abc import Callable, Hashable
from contextlib import suppress
from traceback import walk_tb
from typing import Any

from exactdelina.base.errors import ExactDelinaError
from exactdelina.base.watchdog import Interrupted
from exactdelina.game.runtime.assumptions import Reduction
from exactdelina.game.runtime.context import WHOLE_TYPES, Deoptimisation, Refusal, Signal, current
from exactdelina.game.runtime.draws.uniform import CONTINUOUS, Continuous, ContinuousDraw
from exactdelina.game.runtime.draws.values import can_be_sorted
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.origins import Line, innermost, owner
from exactdelina.game.runtime.symbolic.counters import LOOKED_UP, Far, Symbol, give_up
from exactdelina.game.runtime.symbolic.pools import FarPool, FarText, length

_SUMMED = "bool", "AtLeast"
_LINE = "_ed_line"
# An error that only our stand-ins, or our way of running the code, can have caused.
_NOT_THE_GAMES = {
    "ContinuousDraw|ContinuousArray": CONTINUOUS,
    "IdealGenerator|IdealMethod": "this use of a NumPy generator is not modelled",
    "'_ed_(?!len_|sum_)": "exactdelina has mishandled this line; please report that bug",
    "No active exception to reraise": "a bare `raise` outside `except` cannot be followed",
    r"super\(\): no": "this `super()` cannot be followed; write `super(Class, self)`",
}


def caught(error: BaseException) -> BaseException:
    """Mark an exception of the game's own with the line that raised it. Others go on up."""
    context = current()
    if isinstance(error, Interrupted | KeyboardInterrupt | MemoryError):
        raise error
    if context.signal or isinstance(error, Signal):
        raise context.signal or error
    if context.has_symbols and isinstance(error, TypeError | AttributeError):
        give_up(LOOKED_UP)  # a real value might not have caused it
    frames = list(walk_tb(error.__traceback__))[::-1]
    line = innermost(frames)
    if context.has_deck and isinstance(error, TypeError | AttributeError):
        # Code that needs a real list may say so in any words.
        is_foreign = frames and owner(frames[0][0].f_code.co_filename) != "user"
        if is_foreign or re.search("ShuffledList|Dealing|must be a? ?list", _text(error)):
            context.stop(Deoptimisation(Reduction.LAZY_SHUFFLES))
    if isinstance(error, ExactDelinaError):
        context.stop(Refusal(str(error), line))
    if isinstance(error, RecursionError):
        context.stop(Refusal("this recursion is too deep for Python; write it as a loop", line))
    if isinstance(error, TypeError | AttributeError | RuntimeError | ValueError | NameError):
        for sign, reason in _NOT_THE_GAMES.items():
            if re.search(sign, _text(error)):
                context.stop(Refusal(reason, line))
    if line:
        blame(error, line)
    return error


def _text(error: BaseException) -> str:
    return " ".join(part for part in error.args if type(part) is str)


def blame(error: BaseException, line: Line) -> None:
    """Give a line to an exception that has passed no line of the user's."""
    if owner(line.file) == "user":
        vars(error).setdefault(_LINE, tuple(line))


def line_of(error: BaseException) -> Line | None:
    return Line(*found) if (found := vars(error).get(_LINE)) else None


def fold(how: str, held: tuple[Any, ...], value: Any) -> tuple[Any, ...]:
    """Give the values so far and one more, as short as the function that takes them allows."""
    both = *held, value
    if how == "sum" and all(type(x) in WHOLE_TYPES or type(x).__name__ in _SUMMED for x in both):
        return (sum(both),)
    if how in ("list", "sum") or not can_be_sorted(both):
        return both
    if how in ("max", "min"):
        return (max(both) if how == "max" else min(both),)
    if how in ("any", "all"):
        return (any(both) if how == "any" else all(both),)
    if how in ("set", "sorted set"):
        both = tuple(dict.fromkeys(both))
    return both if how == "set" else tuple(sorted(both))


def insert(values: Any, value: Any) -> None:
    """Do what `append` does, but keep the list sorted, as nothing looks at its order."""
    if type(values) is list and can_be_sorted([*values, value]):
        values.sort()
        insort(values, value)
    else:
        values.append(value)


def remember(values: list[Any], value: Any) -> list[Any]:
    """Give a list with one more value, where only `in` looks at it."""
    both = [*values, value]
    return sorted(set(both)) if can_be_sorted(both) else both


def lump(cards: Any, tests: Callable[[Any], Hashable]) -> None:
    """Let one card stand for all that answer the tests alike."""
    listed = cards if type(cards) is list else []
    parts = (x for card in listed for x in (card if type(card) is tuple else [card]))
    if listed and all(type(x) in (int, str) for x in parts):
        firsts: dict[Hashable, Any] = {}
        with suppress(Exception):  # the game may never make the test that fails
            cards[:] = [firsts.setdefault(tests(card), card) for card in cards]


def whole(value: Any) -> Any:
    """Check a term of a sum that is kept in the place of a list."""
    if type(value) not in WHOLE_TYPES and type(value) is not bool:
        current().stop(Deoptimisation(Reduction.HISTORIES))
    return value


def unshared(value: Any) -> None:
    """Require that a variable which takes a reward is no array.

    An array would be changed in place by `+=`, and seen under its other names.
    """
    if hasattr(type(value), "__iadd__") and getattr(value, "shape", None) is not None:
        current().stop(Deoptimisation(Reduction.REWARDS))


def shown(value: Any) -> Any:
    """Give any value that will do for one which is only formatted and printed."""
    if issubclass(type(value), Symbol):
        return value.stands_for()
    if issubclass(type(value), Continuous):
        return 0.5 if type(value) is ContinuousDraw else value.example()
    return value


def counted(spell: Callable[[Any], str], number: Any) -> Any:
    """Give the number of dice as the start of some notation."""
    return FarText(number, "") if type(number) is Far and spell in (str, format) else spell(number)


def extreme(how: Callable[[Any], Any], dice: Any) -> Any:
    """Give `max` or `min` of a pool."""
    if type(dice) is FarPool:
        return dice[-1 if how is max else 0]
    return how(dice)


def over(how: Callable[[Any], Any], dice: Any, term: Callable[[int], Any]) -> Any:
    """Give `sum`, `any` or `all` of a term for each die of a pool."""
    return dice.folded(how, term) if type(dice) is FarPool else how(map(term, dice))


def operands(callee: Any, /, *args: Any, **options: Any) -> tuple[Any, Any, Any]:
    return callee, args, tuple(options.items())


def construct(cls: Any, /, *args: Any, **options: Any) -> Any:
    """Call a plain class, spelled out so that its `__init__` can be cut into steps."""
    made, initialise = object.__new__(cls), cls.__init__
    if initialise(made, *args, **options) is not None:
        raise TypeError("__init__() should return None")
    return made


NAMES = {
    **{
        x.__name__: x
        for x in (caught, fold, insert, remember, lump, shown, whole, unshared, operands)
    },
    **{x.__name__: x for x in (type, int, len, iter, next, list, set, dict, isinstance, super)},
    **{x.__name__: x for x in (counted, extreme, length, over, range, format, sum, any, all)},
    **{x.__name__: x for x in (BaseException, NameError)},
    "UNBOUND": UNBOUND,
    "WHOLE_TYPES": WHOLE_TYPES,
    "nothing": "",
}
