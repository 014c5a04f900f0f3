"""Values that an ideal run does not have, such as the last trial's.

One may be passed around and computed with, as for a plot. The run ends only if it is printed, or
if it decides what the script does next.
"""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.scripts.modules import Absent

BINARY = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()  # noqa: SIM905
COMPARING = "lt", "le", "gt", "ge", "eq", "ne"
_COMPUTING = (
    *(side + name for name in BINARY for side in ("", "r")),
    *COMPARING,
    *("neg", "pos", "abs", "invert", "round", "floor", "ceil", "getitem", "call", "array_ufunc"),
)
_SHOWING = "repr", "str", "format"
_DECIDING = "bool", "hash", "iter", "len", "contains", "index", "int", "float", "array", "setitem"


class NoIdealValue(BaseException):
    """The run ends here. It is no `Exception`, so that the script lets it pass."""


def stop(reason: str) -> NoReturn:
    """End the ideal run, or the solving of a trial that has met such a value."""
    if playing.context:
        refuse(reason)
    raise NoIdealValue(reason)


def _with_methods(cls: type, names: tuple[str, ...], method: Callable[..., Any]) -> None:
    for name in names:
        setattr(cls, f"__{name}__", method)


class Unknown:
    """`why` is a sentence that says why it has no value."""

    def __init__(self, why: str) -> None:
        self.why = why

    def _computed(self, *_: object, **__: object) -> Any:
        return stop(self.why) if playing.context else self

    def _needed(self, *_: object, **__: object) -> NoReturn:
        stop(self.why)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Unknown(self.why)._computed()


_with_methods(Unknown, _COMPUTING, lambda self, *_, **__: self._computed())
_with_methods(Unknown, (*_SHOWING, *_DECIDING), Unknown._needed)


class _Key(Unknown):
    """This is a key or a member that stands for any number of them."""

    __hash__, __eq__ = object.__hash__, object.__eq__


def spoil(container: Any, why: str) -> None:
    """Make a container's contents unknown, so that no code takes them for what the trials left."""
    if isinstance(container, list):
        container[:] = [Unknown(why)] * max(len(container), 1)
    elif isinstance(container, dict):
        for key in *container, _Key(why):
            container[key] = Unknown(why)
    elif isinstance(container, set):
        container.add(_Key(why))


class Clock(Unknown):
    """A reading of the clock is printed as a question mark."""

    def __init__(self) -> None:
        super().__init__("this depends on the clock")


_with_methods(Clock, _SHOWING, lambda *_: "?")


class Repeats(Unknown):
    """This is a `range` whose length is a total of earlier trials."""

    def __init__(self, count: Any) -> None:
        super().__init__("this loop's length is a total of the trials")
        self.turns = count


class Display(Absent):
    """It stands for a plot, a window or a progress bar, and passes over all that is done to it."""

    def __init__(self, name: str, items: Any = None) -> None:
        """A progress bar goes over `items`."""
        super().__init__(name, lambda *_: None)
        self.wrapped = items

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self

    def _needed(self, *_: object) -> NoReturn:
        stop(f"this uses a value from {self.__name__}, which is not run")


_with_methods(Display, (*_SHOWING, "bool", "len", "index", "float"), Display._needed)
_with_methods(Display, tuple(set(_COMPUTING) - {"call", "eq", "ne"}), lambda self, *_, **__: self)


class Bars(Display):
    """It stands for tqdm, whose bars go over what they are given."""

    def __getattr__(self, name: str) -> Any:
        if name in ("trange", "tnrange"):
            return lambda *ends, **_: range(*ends)
        return super().__getattr__(name)

    def __call__(self, iterable: Any = None, *args: Any, **options: Any) -> Any:
        return self if iterable is None else Bars(self.__name__, iterable)

    def __iter__(self) -> Iterator[Any]:
        yield from self.wrapped
