"""Which values never change, and `Constants`, in which snapshots find them by number."""

import collections
import datetime
import enum
import re
import sys
import types
from collections.abc import Hashable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactdelina.game.runtime.heap.kinds import UNBOUND, Kind, kind_of
from exactdelina.game.runtime.origins import is_ours, owner, owner_of_module
from exactdelina.game.runtime.parameters import Parameter
from exactdelina.game.runtime.uniform.joint import Joint

Snapshot = tuple[Any, ...]
CONSTANT, SEEN, WRITE = range(3)
PLAIN = frozenset({int, str, type(None)})
_DATES = datetime.date, datetime.datetime, datetime.time, datetime.timedelta
_BY_VALUE = frozenset({float, complex, bytes, range, Fraction, Decimal, *_DATES})
_FIXED = (
    enum.Enum,
    re.Pattern,
    types.CodeType,
    types.ModuleType,
    types.GenericAlias,
    types.UnionType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    types.MemberDescriptorType,
    types.GetSetDescriptorType,
    types.EllipsisType,
    types.NotImplementedType,
    type(collections.namedtuple("_Pair", "first").first),  # type: ignore[attr-defined]
)
_FIXED_MODULES = ("datetime", "logging", "operator", "pathlib", "typing")
_FIXED_NAMES = (
    "Forgotten",
    "Hands",
    "IdealGenerator",
    "IdealMethod",
    "Outlined",
    "Pending",
    "Probe",
    "Scaling",
    "Turns",
    "ufunc",
    "_ArrayFunctionDispatcher",
)


def is_fixed(value: Any) -> bool:
    """Tell whether it holds nothing that a game could change and then see."""
    cls = type(value)
    if cls is types.BuiltinFunctionType:
        return value.__self__ is None or isinstance(value.__self__, types.ModuleType | type)
    if cls is types.FunctionType:
        file = value.__code__.co_filename
        return is_ours(file) or (not value.__closure__ and owner(file) != "user")
    if issubclass(cls, type):
        return owner_of_module(value.__module__) != "user"
    return (
        issubclass(cls, _FIXED)
        or cls.__module__.partition(".")[0] in _FIXED_MODULES
        or (cls.__name__ in _FIXED_NAMES and owner_of_module(cls.__module__) == "python")
        or cls.__module__ == "numpy.dtypes"
        or cls.__module__.startswith("exactdelina.game.scripts.ideal.")
        or (cls.__module__, cls.__name__) == ("exactdelina.dice.distribution", "Distribution")
    )


def value_key(value: Any) -> Hashable | None:
    """Give a key for a value of a type that has no identity to speak of, or else None."""
    cls: Any = type(value)
    if cls in (bytes, Fraction, Joint):
        return cls, value
    if cls is Parameter:
        return cls, value.element
    if cls in _BY_VALUE:
        return cls, repr(value)
    numpy = sys.modules.get("numpy")
    if numpy and issubclass(cls, numpy.generic) and not issubclass(cls, numpy.void):
        return cls, value.dtype.str, value.tobytes()
    return None


def is_immutable(value: Any) -> bool:
    """Tell whether it is plain data that cannot change, all the way down."""
    if isinstance(value, tuple | frozenset):
        return all(map(is_immutable, value))
    is_plain = type(value) in PLAIN or isinstance(value, bool | enum.Enum)
    return is_plain or value_key(value) is not None


class Constants:
    """These are the values that snapshots refer to by number."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.by_id: dict[int, Snapshot] = {}
        self.by_value: dict[Hashable, Snapshot] = {}
        self.kinds: dict[type, Kind | None] = {}
        self._shared_kinds: dict[type, Kind] = {}
        self.keeps_identity = False  # the game may tell equal tuples apart, with `is`
        self.sets_may_grow, self.keeps_set_order = True, False
        # If this is a dict, results hold the heap's own objects, not copies. It gets them, by id.
        self.in_results: dict[int, Any] | None = None
        for value in True, False, UNBOUND:
            self.add(value)

    def add(self, value: Any) -> Snapshot:
        if id(value) not in self.by_id:
            self.by_id[id(value)] = CONSTANT, len(self.values)
            self.values.append(value)
        return self.by_id[id(value)]

    def of_value(self, value: Any) -> Snapshot:
        """Give the constant for a value that has a `value_key`."""
        if (key := value_key(value)) not in self.by_value:
            self.by_value[key] = self.add(value)
        return self.by_value[key]

    def joint_in(self, snapshot: Snapshot) -> Joint | None:
        """Give the distribution of a snapshot's uniform draws, if it has any."""
        last = snapshot[-1]
        if type(last) is not tuple or last[0] != WRITE or last[1][0] != CONSTANT:
            return None
        return found if type(found := self.values[last[1][1]]) is Joint else None

    def kind(self, cls: type) -> Kind | None:
        if cls not in self.kinds:
            self.kinds[cls] = kind = kind_of(cls)
            if kind and not kind.cls:
                kind.cls = cls
        return self.kinds[cls]

    def shared_kind(self, cls: type, kind: Kind) -> Kind:
        """Give the kind for a tuple whose identity is kept."""
        if cls not in self._shared_kinds:
            self._shared_kinds[cls] = Kind(kind.make, kind.header, shared=True)
            self._shared_kinds[cls].cls = cls
        return self._shared_kinds[cls]
