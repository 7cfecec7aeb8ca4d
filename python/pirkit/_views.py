"""Mappings that read and write straight through to a model."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

# NumPy lacks these, so their bits are shown as integers, as Paddle shows them.
BITS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}


def tensor_parts(values: ArrayLike) -> tuple[NDArray[Any], str, tuple[int, ...]]:
    """The bytes, the dtype and the shape, as the native code takes a tensor."""
    import numpy as np

    array = np.asarray(values)
    native = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    return native.reshape(-1).view(np.uint8), array.dtype.name, array.shape


class Attributes(MutableMapping[str, Any]):
    def __init__(self, op: _core.Operation) -> None:
        self._op = op

    def __getitem__(self, name: str) -> Any:
        return self._op._attributes()[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._op._set_attribute(name, value)

    def __delitem__(self, name: str) -> None:
        if not self._op._remove_attribute(name):
            raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._op._attributes())

    def __len__(self) -> int:
        return len(self._op._attributes())

    def __repr__(self) -> str:
        return repr(self._op._attributes())


class Weights(MutableMapping[str, "NDArray[Any]"]):
    """Read-only views, with no copy made. Assign an array to replace a weight."""

    def __init__(self, model: _core.Model) -> None:
        self._model = model

    def __getitem__(self, name: str) -> NDArray[Any]:
        if (weight := self._model.weight(name)) is None:
            raise KeyError(name)
        data, dtype, shape = weight
        return data.view(BITS.get(dtype, dtype)).reshape(shape)

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        data, dtype, shape = tensor_parts(values)
        if (old := self._model.weight(name)) and BITS.get(old[1]) == dtype:
            dtype = old[1]
        self._model.set_weight(name, data, dtype, shape)

    def __delitem__(self, name: str) -> None:
        if not self._model.remove_weight(name):
            raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._model.weight_names())

    def __len__(self) -> int:
        return len(self._model.weight_names())
