"""The flags of `pirkit convert`, as keyword arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from . import _core
from .errors import UsageError


class Surgery(TypedDict, total=False):
    shapes: Mapping[str, Sequence[int | str]]
    inputs: Sequence[str]
    outputs: Sequence[str]
    rename: Mapping[str, str]
    images: Sequence[str]
    """Each as `--image` takes it: "x:scale=1/255:mean=0.5:std=0.5"."""
    grad: Sequence[str]
    wrt: Sequence[str]
    grad_weights: bool


class SaveOptions(Surgery, total=False):
    format: str
    """json, pdmodel, onnx, py, pir or safetensors. By default the destination's extension."""
    target: str | None
    optimize: bool | None
    passes: Sequence[str]
    program_only: bool
    readable: bool
    workarounds: bool
    """False is `--no-workarounds`."""
    narrow: bool
    force: bool
    opset: int | None
    raise_opset: bool
    """Take `opset` as the lowest wanted, and go higher if the model needs it."""
    fp16: bool
    int8: bool
    metadata: Mapping[str, str]


def _shapes(shapes: Mapping[str, Sequence[int | str]]) -> list[tuple[str, list[str]]]:
    if any(isinstance(dims, str) for dims in shapes.values()):
        raise TypeError("the sizes are a list")
    return [(name, list(map(str, dims))) for name, dims in shapes.items()]


def _native_value(name: str, value: Any) -> object:
    if name == "shapes":
        return _shapes(value)
    return list(value.items()) if name in ("rename", "metadata") else value


def native_options(options: Mapping[str, Any], kind: type = SaveOptions) -> _core.SaveOptions:
    known = kind.__annotations__
    native = _core.SaveOptions()
    for name, value in options.items():
        if name not in known:
            raise UsageError(f"there is no option {name!r}; the options are {', '.join(known)}")
        try:
            if value is not None:
                setattr(native, name, _native_value(name, value))
        except (TypeError, AttributeError):
            raise UsageError(
                f"{name} must be {known[name].__forward_arg__}, not {value!r}"
            ) from None
    return native
