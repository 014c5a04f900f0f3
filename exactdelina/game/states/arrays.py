"""NumPy's arrays as a `Kind`. A view is saved as its place in the array that it shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactdelina.game.states.kinds import Kind, UnsavableError


def _header(x: Any) -> Sequence[Any]:
    owner = x if x.base is None else x.base
    if x.dtype.hasobject or x.dtype.names or type(owner) is not np.ndarray or not owner.flags.forc:
        raise UnsavableError("an array of objects, or of borrowed memory")
    start = x.__array_interface__["data"][0] - owner.__array_interface__["data"][0]
    return x.shape, x.dtype.str, x.base, start, x.strides


def _make(shape: Any, dtype: str, base: Any, start: int, strides: Any) -> Any:
    buffer = None if base is None else base.ravel("K")
    return np.ndarray(shape, dtype, buffer, start, strides)


def _write(x: Any, values: Sequence[Any]) -> None:
    if values and x.tobytes() != values[0]:
        x[...] = np.frombuffer(values[0], x.dtype).reshape(x.shape)


ARRAY = Kind(_make, _header, lambda x: [x.tobytes()] if x.base is None else [], _write)
