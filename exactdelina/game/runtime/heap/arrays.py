"""NumPy's arrays as a `Kind`. A view is saved as its place in the array that it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactdelina.game.runtime.heap.kinds import Kind, UnsavableError
from exactdelina.game.runtime.uniform.arrays import ContinuousArray, of_objects


def _header(x: Any) -> Sequence[Any]:
    owner = x if x.base is None else x.base
    if x.dtype.hasobject or x.dtype.names or type(owner) is not np.ndarray or not owner.flags.forc:
        raise UnsavableError("an array of objects, or of borrowed memory")
    if x.flags.writeable and not owner.flags.writeable:
        raise UnsavableError("a view that can write to an array that cannot")
    start = x.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
    return x.shape, x.dtype.str, x.base, start, x.strides


def _make(shape: Any, dtype: str, base: Any, start: int, strides: Any) -> Any:
    buffer = None if base is None else base.ravel("K")
    return np.ndarray(shape, dtype, buffer, start, strides)


def _write(x: Any, values: Sequence[Any]) -> None:
    is_writeable, *data = values
    if data and x.tobytes() != data[0]:
        x.flags.writeable = True
        x[...] = np.frombuffer(data[0], x.dtype).reshape(x.shape)
    if x.flags.writeable != is_writeable:
        x.flags.writeable = is_writeable


def _read(x: Any) -> list[Any]:
    return [x.flags.writeable, x.tobytes()] if x.base is None else [x.flags.writeable]


def _header_of_draws(x: Any) -> Sequence[Any]:
    if x.items.base is not None:
        raise UnsavableError("a view of an array of uniform draws")
    return x.items.shape, x.ranking


def _write_draws(x: Any, values: Sequence[Any]) -> None:
    x.items[...] = of_objects(values, x.items.shape)


ARRAY = Kind(_make, _header, _read, _write)
OF_DRAWS = Kind(
    lambda shape, ranking: ContinuousArray(np.empty(shape, object), ranking),
    _header_of_draws,
    lambda x: list(x.items.flat),
    _write_draws,
)
