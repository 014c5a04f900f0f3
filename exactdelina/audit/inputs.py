"""The inputs of an audit: what they are called, and how a program is given one."""

import inspect
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from copy import deepcopy
from typing import Any, NamedTuple

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.layout import clipped, printable
from exactdelina.loop.contest import MAX_INPUTS

Point = tuple[Any, ...]
_FIELD = re.compile(r"\{(\w*|[A-Za-z_ ][^{}\"'\n]*)\}")  # braces around anything else are text
_LENGTH = re.compile(r"len\((\w+)\)")
_WIDEST = 40


class Inputs(NamedTuple):
    """Each point has a value for each name. With `by_name`, functions get them as keywords."""

    names: tuple[str, ...]
    points: Sequence[Point]
    by_name: bool = False

    def where(self, point: Point) -> str:
        texts = (printable(x if type(x) is str else _text(x)) for x in point)
        short = (clipped(x, _WIDEST) for x in texts)
        return " ".join(map("{}={}".format, self.names, short)) or "the only input"

    def call(self, function: Callable[..., Any], point: Point) -> Any:
        point = fresh(point)
        if self.by_name:
            return function(**dict(zip(self.names, point, strict=True)))
        return function(*point)

    def writer(self, template: str | None) -> Callable[[Point], str]:
        """Give what writes an input.

        A field is a name, a place from 0, empty for the next value, or `len(...)` of one of those.
        """
        if template is None:
            return _words
        places, following = list[int](), itertools.count()
        lengths = [_LENGTH.fullmatch(x) for x in _FIELD.findall(template)]
        for whole, length in zip(_FIELD.findall(template), lengths, strict=True):
            field = length[1] if length else whole
            if field in self.names:
                places.append(self.names.index(field))
            elif field.isdecimal() or not field:
                places.append(int(field[:9]) if field else next(following))
            else:
                places.append(len(self.names))
            if places[-1] >= len(self.names):
                known = ", ".join(f"{{{name}}}" for name in self.names) or "none"
                raise InputError(f"the input has no value for {{{whole}}}; its fields are {known}")
            if length and not all(isinstance(x[places[-1]], Sized) for x in self.points):
                raise InputError(
                    f"the input has {{{whole}}}, but {field} is no list; use {{{field}}}"
                )
        if self.names and not places:
            raise InputError(
                f"the input {shown(template)} needs a field, as in {{{self.names[0]}}}"
            )
        between = _FIELD.split(template.removesuffix("\n"))[::2]

        def write(point: Point) -> str:
            fields = [
                _words(len(point[n]) if x else point[n])
                for n, x in zip(places, lengths, strict=True)
            ]
            return "".join(map(str.__add__, between, [*fields, ""]))

        return write


def fresh(point: Point) -> Point:
    """Solvers often sort or empty a list in place, and the next one must not see that."""
    return tuple(deepcopy(x) if _may_change(x) else x for x in point)


def _may_change(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes | range)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those with a name of their own."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [x for x in found if x.kind not in (x.VAR_POSITIONAL, x.VAR_KEYWORD)]


def listed(reference: Callable[..., Any], given: Iterable[Any] | None) -> Inputs:
    """Each input is a tuple of arguments, a dict of keywords, or one bare argument."""
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        raise InputTypeError("give the inputs in a list, as in inputs=[(n,) for n in range(100)]")
    items = list(itertools.islice(given, MAX_INPUTS + 1))
    if not items:
        raise InputError("there are no inputs; give at least one")
    if len(items) > MAX_INPUTS:
        raise LimitError(f"the limit is {MAX_INPUTS:,} inputs; give fewer")
    if isinstance(items[0], Mapping):
        if any(not isinstance(x, Mapping) or x.keys() != items[0].keys() for x in items):
            raise InputError("the inputs have different keys; give each the same ones")
        return Inputs(tuple(items[0]), [tuple(x[k] for k in items[0]) for x in items], True)
    points = [x if isinstance(x, tuple) else (x,) for x in items]
    if len(sizes := set(map(len, points))) > 1:
        raise InputError("the inputs have different lengths; give each the same arguments")
    names, size = [x.name for x in parameters_of(reference)], sizes.pop()
    return Inputs((*names[:size], *(f"x{i}" for i in range(len(names), size))), points)


def _text(value: Any) -> str:
    try:
        return str(value)
    except ValueError:  # an integer too long to print
        return shown(value)


def _words(value: Any) -> str:
    """A list is its items, with spaces between."""
    return " ".join(map(_words, value)) if isinstance(value, list | tuple) else _text(value)
