"""The execution context. Its `pick` is a game's one source of chance, and follows a prefix.

Code is run with the picks so far. If it asks for one more, it is stopped, and later run again for
each answer. So any code at all can be explored, provided that it repeats itself.
"""

import random
import threading
from collections.abc import Callable, Container, Sequence
from types import FrameType
from typing import Any, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.runtime.assumptions import Assumption
from exactdelina.game.runtime.origins import Line, current_line
from exactdelina.game.runtime.substitution import Substitution

MAX_OPTIONS = 10**6
# Integers that add exactly. NumPy's own is put here when it is met.
WHOLE_TYPES: set[type] = {int}


class Signal(BaseException):
    """A signal ends a run.

    It is no `Exception`, and the context keeps it too, in case it is swallowed.
    """


class NewDraw(Signal):
    def __init__(self, weights: tuple[int, ...]) -> None:
        self.weights = weights


class Sides(tuple[int, ...]):
    """These are the weights of the sides into which a comparison cuts some uniform draws."""

    __slots__ = ()


class NewCut(NewDraw):
    def __init__(self, weights: tuple[int, ...]) -> None:
        self.weights = Sides(weights)


class Refusal(Signal):
    error = InputError  # the class of what the user gets

    def __init__(self, reason: str, line: Line | None = None) -> None:
        self.reason, self.line = reason, line


class Deoptimisation(Signal):
    """An assumption does not hold for this game, so its model must be built again without it."""

    def __init__(self, assumption: Assumption, note: str = "") -> None:
        self.assumption, self.note = assumption, note


class ExecutionContext:
    def __init__(self) -> None:
        self.prefix: Sequence[int] = ()
        self.taken: list[int] = []
        self.signal: Signal | None = None
        self.asked: Any = None  # the `Asked` for the list of values that this draw gives
        self.has_deck = False  # a lazy list has been made
        self.may_hide_an_error = False  # a loop that can raise is taken in any order
        self.has_symbols = False  # stand-ins for values far out are in play
        self.keeps_identity = False  # the game may tell equal tuples apart, with `is`
        self.may_choose = False  # the game is played for an aim
        self.weighed: Callable[[Sequence[Any]], tuple[int, ...]] = lambda xs: tuple(map(int, xs))
        self.is_parametric = False  # the game has symbols
        self.is_viewing = False  # a function of the results is running, and must not draw
        self.draws: list[Callable[[], object]] = []  # weakly, this run's uniforms, if it may choose
        self.has_uniforms = False
        self.has_cancelled = False  # uniform draws have cancelled, which floats may not quite do
        self.most_alive: tuple[int, Line | None] = 0, None  # uniform draws at once, and where
        self.is_heap_changed: Callable[[], object] = bool
        self.runs = 0  # that have been replayed
        self.drew_really = False  # the game has moved the real generators
        self.notes: set[str] = set()
        self.outermost: FrameType | None = None
        self.printing: Container[Any] = ()  # the positions of operations that only print
        self.substitution = Substitution()  # the functions that have been given guards

    def begin(self, prefix: Sequence[int] = ()) -> None:
        self.prefix, self.signal, self.asked = prefix, None, None
        self.taken.clear()
        self.draws.clear()

    def stop(self, signal: Signal) -> NoReturn:
        self.signal = self.signal or signal
        raise self.signal


class Rehearsal:
    """In a rehearsal, real plays draw from seeded generators of their own.

    So they disturb no other thread.
    """

    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.generators: dict[type, Any] = {}  # NumPy's, by their classes
        self.is_cut_off = False  # the play has been stopped, though it may have swallowed that

    def cut_off(self, _: str = "") -> NoReturn:
        self.is_cut_off = True
        raise Signal


class _Playing(threading.local):
    context: ExecutionContext | None = None
    # In a real trial, gives the place of the option to take.
    player: Callable[[Sequence[Any], FrameType, Any], int] | None = None
    rehearsal: Rehearsal | None = None


playing = _Playing()


class following:  # noqa: N801
    """This thread follows a context for the length of a block.

    It is no generator, which an interruption could leave to restore an old context at any time.
    """

    def __init__(self, context: ExecutionContext | None) -> None:
        self._context = context

    def __enter__(self) -> None:
        self._before, playing.context = playing.context, self._context

    def __exit__(self, *_: object) -> None:
        playing.context = self._before


def current() -> ExecutionContext:
    if playing.context is None:
        raise RuntimeError("a value from inside a game was used after the game was solved")
    return playing.context


def refuse(reason: str, kind: type[Refusal] = Refusal) -> NoReturn:
    context = current()
    context.stop(kind(reason, current_line(context.outermost)))


def pick(weights: Sequence[Any], kind: type[NewDraw] = NewDraw, must_ask: bool = False) -> int:
    """Give an index, with chances in proportion to the weights.

    Some may be 0. If only one is not, that is no step of the run, unless it `must_ask`.
    """
    is_open = must_ask or (len(weights) > 1 and weights[0] and weights[-1])
    if not is_open and sum(map(bool, weights)) == 1:
        return next(i for i, weight in enumerate(weights) if weight)
    context = current()
    if context.signal or len(context.taken) == len(context.prefix):
        context.stop(kind(context.weighed(weights)))
    context.taken.append(index := context.prefix[len(context.taken)])
    if index >= len(weights) or not (must_ask or weights[index]):
        refuse(UNREPEATABLE)
    return index


def allow_options(count: int) -> None:
    if count > MAX_OPTIONS:
        refuse(f"this draw has over {MAX_OPTIONS:,} outcomes; draw from a smaller range")


def pick_below(count: int) -> int:
    context = current()
    allow_options(count)
    if count > 1 and not context.signal and len(context.taken) < len(context.prefix):
        context.taken.append(index := context.prefix[len(context.taken)])
        return index if index < count else refuse(UNREPEATABLE)
    return pick((1,) * count)


UNREPEATABLE = (
    "this code did not repeat itself when it was run again with the same draws, so it has "
    "randomness or memory that cannot be seen, such as the order of a set of objects; draw with "
    "`random`, and keep state in variables"
)
