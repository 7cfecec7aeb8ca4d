"""The arrays that a model is fed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._ports import Port
from .errors import InputError

Array = NDArray[Any]
Feed = dict[str, Array]

# NumPy's own dtypes. Other packages register more, which ONNX Runtime does not take.
NUMPY_DTYPES = {np.dtype(code).name for code in "?" + np.typecodes["AllInteger"] + "efdFD"}


def spell(dtype: object, shape: Sequence[int] | None) -> str:
    return f"{dtype}[{', '.join('?' if size < 0 else str(size) for size in shape or ())}]"


def numpy_dtype(port: Port) -> np.dtype[Any]:
    if port.dtype not in NUMPY_DTYPES:
        cause = f"NumPy has no {port.dtype or 'such'} arrays, so it cannot be fed"
        raise InputError(cause, f"input {port.name!r}")
    return np.dtype(port.dtype)


def fitted(port: Port, given: ArrayLike) -> Array:
    """An array must have the input's dtype. Python's numbers are cast, but no float to an int."""
    dtype = numpy_dtype(port)
    try:
        array = np.asarray(given)
        if not hasattr(given, "dtype") and np.can_cast(array.dtype, dtype, "same_kind"):
            array = np.asarray(given, dtype)
    except (ValueError, OverflowError) as error:
        raise InputError(str(error), f"input {port.name!r}") from None
    wanted = port.shape or ()
    sizes_agree = all(want in (-1, size) for want, size in zip(wanted, array.shape))
    if array.dtype != dtype or array.ndim != len(wanted) or not sizes_agree:
        cause = f"expected {spell(port.dtype, wanted)}, got {spell(array.dtype, array.shape)}"
        raise InputError(cause, f"input {port.name!r}")
    return array


def match_inputs(
    ports: Sequence[Port], by_position: Sequence[ArrayLike], by_name: Mapping[str, ArrayLike]
) -> Feed:
    names = [port.name for port in ports]
    takes = f"the model takes {', '.join(map(repr, names)) or 'none'}"
    if len(by_position) > len(ports):
        raise InputError(f"{len(by_position)} inputs were given, and {takes}")
    given = dict(zip(names, by_position))
    for name, values in by_name.items():
        if name not in names:
            raise InputError(f"there is no input {name!r}; {takes}")
        if name in given:
            raise InputError("it was given both by position and by name", f"input {name!r}")
        given[name] = values
    for port in ports:
        if port.name not in given:
            cause = f"it is missing; expected {spell(port.dtype, port.shape)}"
            raise InputError(cause, f"input {port.name!r}")
    return {port.name: fitted(port, given[port.name]) for port in ports}


def channel_axis(port: Port) -> int | None:
    """None unless the input can be a batch of images."""
    if port.shape is None or len(port.shape) != 4:
        return None
    return next((axis for axis in (1, 3) if port.shape[axis] in (1, 3)), None)


def image_facts(
    ports: Sequence[Port], batch: int, original: Sequence[int], resized: Sequence[int]
) -> Feed:
    """The inputs that PaddleDetection's models take beside an image. Sizes are height and width."""
    facts = {"im_shape": np.array(resized), "scale_factor": np.divide(resized, original)}
    return {
        port.name: np.tile(facts[port.name], (batch, 1)).astype(numpy_dtype(port))
        for port in ports
        if port.name in facts and port.shape is not None and port.shape[1:] == (2,)
    }
