"""How each type of value is taken apart and put together again."""

import collections
import enum
import functools
import gc
import random
import sys
import types
import warnings
from collections.abc import Callable, Sequence
from itertools import chain, islice
from operator import is_
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.runtime.draws.deck import LazyList
from exactdelina.game.runtime.draws.standard import GENERATORS
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.settings import Setting
from exactdelina.game.runtime.symbolic.pools import SYMBOLS
from exactdelina.game.runtime.uniform.joint import Joint
from exactdelina.game.runtime.uniform.numbers import Continuous, ContinuousDraw

_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_ITERATORS = words(
    "list_iterator list_reverseiterator tuple_iterator str_iterator str_ascii_iterator "
    "range_iterator bytes_iterator enumerate zip reversed map filter iterator "
    "count cycle repeat product permutations combinations"
)
_NAMING_ERRORS = AttributeError | NameError | ImportError
_DICT_PARTS = {"dict_key": "keys", "dict_value": "values", "dict_item": "items"}


class Unbound:
    """This is the value of a name that has none."""


UNBOUND = Unbound()


class UnsavableError(Exception):
    """A value cannot go in a snapshot. The argument says what it is."""


class Kind:
    """`make(*header(x))` is a new x, and `write(x, read(x))` gives it the contents that change.

    If it is `shared`, two references to one x differ from two equal ones. `late` contents are
    written last, since they may refer to what is being made from them.
    """

    __slots__ = ("cls", "header", "is_plain_object", "late", "make", "read", "shared", "write")

    def __init__(
        self,
        make: Callable[..., Any],
        header: Callable[[Any], Sequence[Any]] | None = None,
        read: Callable[[Any], Sequence[Any]] | None = None,
        write: Callable[[Any, Sequence[Any]], object] | None = None,
        shared: bool = False,
        late: bool = False,
    ) -> None:
        self.make, self.header, self.read, self.write = make, header, read, write
        self.shared, self.late = shared or read is not None, late
        self.cls: type | None = None  # it is set when the kind is looked up
        self.is_plain_object = False  # its contents are a count, and then those of its `__dict__`


class Namespace:
    """It stands for some names of a module or a class."""

    def __init__(self, holder: Any, names: Sequence[str]) -> None:
        self.holder, self.names = holder, names
        self.values = holder if isinstance(holder, dict) else vars(holder)

    def read(self) -> list[Any]:
        get = self.values.get
        return [get(name, UNBOUND) for name in self.names]

    def write(self, values: Sequence[Any]) -> None:
        is_class = isinstance(self.holder, type)
        for name, old, new in zip(self.names, self.read(), values, strict=True):
            if new is old:
                continue
            if new is UNBOUND:
                delattr(self.holder, name) if is_class else self.values.pop(name)
            elif is_class:
                setattr(self.holder, name, new)
            else:
                self.values[name] = new


class Entries(Namespace):
    """It stands for some keys of a dict."""


def _read_dict(x: Any) -> list[Any]:
    return [*dict.keys(x), *dict.values(x)]


def _read_ordered(x: Any) -> list[Any]:
    return [*collections.OrderedDict.keys(x), *collections.OrderedDict.values(x)]


def _write_dict(x: Any, values: Sequence[Any], base: Any = dict) -> None:
    half = len(values) // 2
    if base.__len__(x) > half or not all(map(is_, base.keys(x), values)):
        base.clear(x)
    for key, value in zip(values[:half], values[half:], strict=True):
        base.__setitem__(x, key, value)


def _write_default(x: Any, values: Sequence[Any]) -> None:
    x.default_factory = values[0]
    _write_dict(x, values[1:])


def cell_value(cell: Any) -> Any:
    """Give what a closure's cell holds, or `UNBOUND` if it is empty."""
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND


def _read_cell(x: Any) -> list[Any]:
    return [cell_value(x)]


def _write_cell(x: Any, values: Sequence[Any]) -> None:
    x.cell_contents = values[0]
    if values[0] is UNBOUND:
        del x.cell_contents


def _write_function(x: Any, values: Sequence[Any]) -> None:
    x.__defaults__, x.__kwdefaults__, x.__name__ = values[:3]
    _write_dict(x.__dict__, values[3:])


def _read_error(x: Any) -> list[Any]:
    return [x.__cause__, x.name if isinstance(x, _NAMING_ERRORS) else None, *x.args]


def _write_error(x: Any, values: Sequence[Any], base: Any) -> None:
    base.__init__(x, *values[2:])
    x.__cause__ = values[0]
    if isinstance(x, _NAMING_ERRORS):
        x.name = values[1]


def _fill_draws(joint: Joint, draws: Sequence[Any]) -> None:
    for draw, terms in zip(draws, joint.fresh(), strict=True):
        draw.terms = terms


def _reduced(x: Any) -> Sequence[Any]:
    try:
        return x.__reduce__()  # type: ignore[no-any-return]
    except (TypeError, RuntimeError):
        raise UnsavableError(f"a {type(x).__name__}") from None


def _rebuilt(make: Any, args: Any, *state: Any) -> Any:
    made = make(*args)
    if state and state[0] is not None:
        made.__setstate__(*state)
    return made


def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that it gives no warning.

    Python 3.12 warns that 3.14 cannot take the iterators of itertools apart.
    """

    def quiet(*args: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return function(*args)

    return quiet


def _dict_of(x: Any) -> Any:
    return next((found for found in gc.get_referents(x) if isinstance(found, dict)), {})


def _dict_iterator(part: str) -> Kind:
    def make(mapping: Any, left: int) -> Any:
        made = iter(getattr(dict, part)(mapping))
        collections.deque(islice(made, len(mapping) - left), 0)
        return made

    return Kind(make, lambda x: (_dict_of(x), len(_reduced(x)[1][0])), shared=True)


# For each base: how to read and write what it holds, beside any attributes.
_BASES: dict[type, tuple[Any, Any]] = {
    object: (lambda x: [], lambda x, values: None),
    types.SimpleNamespace: (lambda x: [], lambda x, values: None),
    list: (list.copy, lambda x, values: list.__setitem__(x, slice(None), values)),
    bytearray: (lambda x: [bytes(x)], lambda x, v: bytearray.__setitem__(x, slice(None), v[0])),
    dict: (_read_dict, _write_dict),
    set: (sets.read, sets.write),
    collections.defaultdict: (lambda x: [x.default_factory, *_read_dict(x)], _write_default),
    collections.OrderedDict: (
        _read_ordered,
        functools.partial(_write_dict, base=collections.OrderedDict),
    ),
    collections.deque: (
        lambda x: [x.maxlen, *collections.deque.__iter__(x)],
        lambda x, values: collections.deque.__init__(x, values[1:], values[0]),
    ),
}
_KNOWN: dict[type, Kind | None] = {
    tuple: Kind(lambda *items: items, lambda x: x),
    frozenset: Kind(lambda *contents: sets.frozen(contents), sets.read),
    slice: Kind(slice, lambda x: (x.start, x.stop, x.step)),
    types.MethodType: Kind(types.MethodType, lambda x: (x.__func__, x.__self__)),
    types.BuiltinFunctionType: Kind(getattr, lambda x: (x.__self__, x.__name__)),
    types.MethodWrapperType: Kind(getattr, lambda x: (x.__self__, x.__name__)),
    functools.partial: Kind(
        lambda call, args, options: functools.partial(call, *args, **dict(options)),
        lambda x: (x.func, x.args, tuple(x.keywords.items())),
    ),
    types.CellType: Kind(types.CellType, None, _read_cell, _write_cell, late=True),
    types.FunctionType: Kind(
        lambda code, names, closure: types.FunctionType(code, names, closure=closure),
        lambda x: (x.__code__, x.__globals__, x.__closure__),
        lambda x: [x.__defaults__, x.__kwdefaults__, x.__name__, *_read_dict(x.__dict__)],
        _write_function,
    ),
    Namespace: Kind(Namespace, None, Namespace.read, Namespace.write),
    Entries: Kind(Entries, None, Namespace.read, Namespace.write),
    Setting: Kind(Setting, None, lambda x: x.read(), lambda x, values: x.write(values)),
    LazyList: Kind(
        lambda forgets: LazyList((), forgets),
        lambda x: (x.forgets,),
        LazyList.runs,
        LazyList.set_runs,
    ),
    ContinuousDraw: Kind(ContinuousDraw, lambda x: (x.is_numpy,), shared=True),
    Joint: Kind(Joint, None, lambda _: (), _fill_draws),
    **{cls: Kind(cls, lambda x: x.parts) for cls in SYMBOLS},
    # Ideal generators are all alike.
    **dict.fromkeys(GENERATORS, Kind(lambda: random._inst)),
}


def kind_of(cls: type) -> Kind | None:
    """Give a type's kind, or None if its values cannot be taken apart."""
    if cls not in _KNOWN:
        found = _new_kind(cls)
        if cls.__module__ not in sys.stdlib_module_names:  # the user's classes come and go
            return found
        _KNOWN[cls] = found
    return _KNOWN[cls]


def _new_kind(cls: type) -> Kind | None:
    name = cls.__name__
    if cls.__module__ in ("builtins", "itertools", "collections", "_collections"):
        if name in _ITERATORS and cls.__module__ == "itertools":
            return Kind(_quietly(_rebuilt), _quietly(_reduced), shared=True)
        if name in _ITERATORS:
            return Kind(_rebuilt, _reduced, shared=True)
        if part := _DICT_PARTS.get(name.removesuffix("iterator")):
            return _dict_iterator(part)
        if name in ("dict_keys", "dict_values", "dict_items"):
            return Kind(getattr(dict, name[5:]), lambda x: (_dict_of(x),))
    if (cls.__module__, name) == ("numpy", "ndarray") or issubclass(cls, Continuous):
        from exactdelina.game.runtime.heap.arrays import ARRAY, OF_DRAWS

        return ARRAY if name == "ndarray" else OF_DRAWS
    base: Any = next(filter(_is_native, cls.__mro__))
    if issubclass(cls, enum.Enum):
        return None
    if issubclass(cls, tuple) and base is tuple and not cls.__dictoffset__:
        return Kind(lambda *items: base.__new__(cls, items), lambda x: tuple(tuple.__iter__(x)))
    if base in _BASES:
        return _instances(cls, base, *_BASES[base])
    if issubclass(base, BaseException):
        return _instances(cls, base, _read_error, functools.partial(_write_error, base=base))
    return None


def _is_native(cls: type) -> bool:
    """Tell whether it is written in C, and so may hold more than its attributes show."""
    own_new = isinstance(vars(cls).get("__new__"), types.BuiltinFunctionType)
    return own_new or cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE


def _instances(cls: type, base: Any, read_base: Any, write_base: Any) -> Kind:
    slots = [
        slot
        for parent in cls.__mro__
        if not _is_native(parent)
        for slot in vars(parent).values()
        if type(slot) is types.MemberDescriptorType
    ]
    has_dict = bool(cls.__dictoffset__)
    if not slots and not has_dict:
        return Kind(lambda: base.__new__(cls), None, read_base, write_base)

    def slot_of(x: Any, slot: Any) -> Any:
        try:
            return slot.__get__(x)
        except AttributeError:
            return UNBOUND

    def read(x: Any) -> list[Any]:
        own = _read_dict(object.__getattribute__(x, "__dict__")) if has_dict else []
        return list(chain([len(own)], own, (slot_of(x, slot) for slot in slots), read_base(x)))

    def write(x: Any, values: Sequence[Any]) -> None:
        end = 1 + values[0]
        if has_dict:
            _write_dict(object.__getattribute__(x, "__dict__"), values[1:end])
        for slot, value in zip(slots, values[end:], strict=False):
            if value is not UNBOUND:
                slot.__set__(x, value)
            elif slot_of(x, slot) is not UNBOUND:
                slot.__delete__(x)
        write_base(x, values[end + len(slots) :])

    kind = Kind(lambda: base.__new__(cls), None, read, write)
    kind.is_plain_object = base is object and not slots
    return kind
