"""The flags of `pirkit convert`, as keyword arguments."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

from . import _core
from .errors import UsageError


class SaveOptions(TypedDict, total=False):
    format: str
    """One of json, pdmodel, onnx and pir. By default the destination's extension."""
    target: str | None
    shapes: Mapping[str, Sequence[int | str]]
    inputs: Sequence[str]
    outputs: Sequence[str]
    rename: Mapping[str, str]
    optimize: bool | None
    passes: Sequence[str]
    program_only: bool
    readable: bool
    opset: int | None
    raise_opset: bool
    """Take `opset` as the lowest wanted, and go higher if the model needs it."""
    fp16: bool
    metadata: Mapping[str, str]


def native_options(options: SaveOptions) -> _core.SaveOptions:
    known = SaveOptions.__annotations__
    if unknown := sorted(set(options) - set(known)):
        raise UsageError(f"there is no option {unknown[0]!r}; the options are {', '.join(known)}")

    native = _core.SaveOptions()
    if "format" in options:
        native.set_format(options["format"])
    if target := options.get("target"):
        native.set_target(target)
    native.set_surgery(
        options.get("inputs", ()),
        options.get("outputs", ()),
        [(name, list(map(str, dims))) for name, dims in options.get("shapes", {}).items()],
        list(options.get("rename", {}).items()),
    )
    native.optimize = options.get("optimize")
    native.passes = list(options.get("passes", ()))
    native.program_only = options.get("program_only", False)
    native.readable = options.get("readable", False)
    native.opset = options.get("opset")
    native.raise_opset = options.get("raise_opset", False)
    native.fp16 = options.get("fp16", False)
    native.metadata = list(options.get("metadata", {}).items())
    return native
