"""What generated steps call."""

import re
import sys
from collections.abc import Callable, Sequence
from traceback import walk_tb
from typing import Any

from exactdelina.base.errors import ExactDelinaError
from exactdelina.base.watchdog import Interrupted
from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.assumptions import Premise, Reduction
from exactdelina.game.runtime.context import (
    MAX_OPTIONS,
    WHOLE_TYPES,
    Deoptimisation,
    Refusal,
    Signal,
    current,
)
from exactdelina.game.runtime.draws.cards import Forgotten, Pending
from exactdelina.game.runtime.draws.deck import LazyList, shuffled, streamed
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.origins import Line, innermost, owner
from exactdelina.game.runtime.parameters import Parameter
from exactdelina.game.runtime.questions import Asked
from exactdelina.game.runtime.symbolic.counters import LOOKED_UP, Far, Symbol, give_up
from exactdelina.game.runtime.symbolic.pools import FarPool, FarText, length
from exactdelina.game.runtime.uniform.numbers import Continuous, ContinuousDraw
from exactdelina.game.runtime.uniform.refusals import AS_FLOAT, NotExact

_LINE = "_ed_line"
# An error that only our stand-ins, or our way of running the code, can have caused.
_NOT_THE_GAMES = {
    "IdealGenerator|IdealMethod": "this use of a NumPy generator is not modelled",
    "'_ed_(?!len_|sum_|fits_)": "exactdelina has mishandled this line; please report that bug",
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
    if context.is_parametric and isinstance(error, TypeError | AttributeError):
        line = innermost(list(walk_tb(error.__traceback__))[::-1])
        context.stop(Refusal(f"this use of a symbol has no formula ({_text(error)})", line))
    frames = list(walk_tb(error.__traceback__))[::-1]
    line = innermost(frames)
    if context.has_deck and isinstance(error, TypeError | AttributeError):
        # Code that needs a real list may say so in any words.
        is_foreign = frames and owner(frames[0][0].f_code.co_filename) != "user"
        if is_foreign or re.search("LazyList|Dealing|must be a? ?list", _text(error)):
            context.stop(Deoptimisation(Reduction.LAZY_LISTS))
    if context.may_hide_an_error:
        context.stop(Deoptimisation(Premise.NOTHING_RAISES))
    if isinstance(error, ExactDelinaError):
        context.stop(Refusal(str(error), line))
    if isinstance(error, RecursionError):
        context.stop(Refusal("this recursion is too deep for Python; write it as a loop", line))
    if isinstance(error, TypeError | AttributeError | RuntimeError | ValueError | NameError):
        if re.search("ContinuousDraw|ContinuousArray", _text(error)):
            context.stop(NotExact(AS_FLOAT, line))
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


def fold(held: tuple[Any, ...], value: Any, asked: Asked | None) -> tuple[Any, ...]:
    """Give a comprehension's values so far and one more, as short as its questions allow."""
    return tuple(asked.condensed((*held, value))) if asked else (*held, value)


def append(values: Any, value: Any, asked: Asked) -> None:
    """Append to a list, and leave it as short as its questions allow."""
    values.append(value)
    kept(values, asked)


def lazy(cards: Sequence[Any], forgets: Forgotten | None) -> LazyList:
    current().has_deck = True
    return LazyList(cards, forgets)


def dealt(draw: Any, cards: Any, *count: Any, how: tuple[Alike | None, Forgotten | None]) -> Any:
    """Give a sample, or with no `count` NumPy's permutation of a range, as a lazy list."""
    if not count and type(cards) is int and 0 <= cards <= MAX_OPTIONS:
        cards, count = list(sys.modules["numpy"].arange(cards)), (cards,)
    if type(cards) not in (list, tuple, range, str) or list(map(type, count)) != [int]:
        return draw(cards, *count)
    if not 0 <= count[0] <= len(cards) <= MAX_OPTIONS:
        return draw(cards, *count)
    alike, forgets = how
    deck = shuffled(alike.representatives(cards) if alike else list(cards), forgets)
    return lazy(deck.cards[: count[0]], forgets)


def kept(values: Any, asked: Asked) -> Any:
    """Leave a new list as short as its questions allow."""
    if type(values) is list:
        values[:] = asked.condensed(values)
    return values


def hand(deck: Any, start: Any, stop: Any, step: Any, alike: Alike | None) -> Any:
    """Give a slice whose order is never seen."""
    part = slice(start, stop, step)
    return deck.hand(part, alike) if type(deck) is LazyList else deck[part]


def handful(draws: Any, asked: Asked) -> Any:
    """Mark an array of uniform draws as one whose order is never seen, and so is ours to choose."""
    if issubclass(type(draws), Continuous) and type(draws) is not ContinuousDraw:
        draws.ranking = asked.ranking if draws.items.ndim == 1 else None
    return draws


def first(draw: Any, /, *args: Any, **options: Any) -> Any:
    return draw(*args, **options)[0]


def size(count: int) -> int:
    if count < 0:
        raise ValueError("negative dimensions are not allowed")
    return count


def array(values: Sequence[Any]) -> Any:
    return sys.modules["numpy"].array(values, dtype=None if len(values) else int)


def text(value: Any, asked: Asked) -> Any:
    """Give the shortest text that ends as this one does, and has the same patterns in it."""
    if type(value) is not str:
        current().stop(Deoptimisation(Reduction.ANSWERS))
    return asked.of_text(value)


def is_equal(a: Any, b: Any) -> bool:
    """Compare two items as a comparison of lists does."""
    return a is b or bool(a == b)


def is_read(key: Any, keys: frozenset[Any]) -> bool:
    """Tell whether a key may be one of those that are read. A negative index may be any."""
    return (
        (type(key) is not str and type(key) not in WHOLE_TYPES)
        or key in keys
        or (type(key) is not str and key < 0)
    )


def dropped(reach: Any, holder: Any, name: str) -> None:
    """Note that an addition to an attribute, or with no name to an item, has been left out."""
    if id(holder) in reach.labels:
        reach.dropped.setdefault(id(holder), (holder, set()))[1].add(name)


def take(holder: Any, key: Any, is_attribute: bool) -> int:
    """Give the integer in a cell, and leave 0 there."""
    cells = vars(holder) if is_attribute else holder
    try:
        found = cells[key]
    except LookupError:
        found = None
    if type(found) is not int:
        current().stop(Deoptimisation(Reduction.CELLS))
    cells[key] = 0
    return found


def capped(count: int, amount: Any, cap: int) -> int:
    """Add to a count that never falls, and whose values from the cap on are all treated alike."""
    if not amount >= 0:
        current().stop(Deoptimisation(Reduction.CAPS))
    return int(min(count + amount, cap))


def whole(value: Any) -> Any:
    """Check a term of a sum that is kept in the place of a list."""
    if type(value) not in WHOLE_TYPES and type(value) not in (bool, ContinuousDraw):
        current().stop(Deoptimisation(Reduction.ANSWERS))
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
    if type(value) is Parameter:
        return 0.5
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
    **{x.__name__: x for x in (caught, shown, whole, unshared, operands, hash)},
    **{x.__name__: x for x in (fold, append, lazy, hand, handful, first, size, array)},
    **{x.__name__: x for x in (is_equal, is_read, take, capped, streamed)},
    **{x.__name__: x for x in (dealt, kept, text, min, dropped)},
    "settle": Pending.draw,
    **{x.__name__: x for x in (type, int, len, iter, next, list, set, dict, isinstance, super)},
    **{x.__name__: x for x in (counted, extreme, length, over, range, format, sum, any, all)},
    **{x.__name__: x for x in (BaseException, NameError)},
    "UNBOUND": UNBOUND,
    "WHOLE_TYPES": WHOLE_TYPES,
    "nothing": "",
}
