"""Paddle2ONNX's functions, for programs that were written against it."""

from __future__ import annotations

import importlib
import os
from typing import Any

from .errors import UsageError
from .model import PathLike, load
from .options import SaveOptions

# What follows `auto_upgrade_opset` in Paddle2ONNX 1. Paddle2ONNX 2 has one more at each end.
_SETTINGS_OF_1 = (
    "verbose",
    "enable_onnx_checker",
    "enable_experimental_op",
    "enable_optimize",
    "custom_op_info",
    "deploy_backend",
    "calibration_file",
    "external_file",
    "export_fp16_model",
)
_SETTINGS_OF_2 = ("dist_prim_all", *_SETTINGS_OF_1, "optimize_tool")
_FOR_JIT_SAVE = (
    "output_spec",
    "with_hook",
    "combine_params",
    "clip_extra",
    "skip_forward",
    "input_names_after_prune",
)


def _by_name(values: tuple[Any, ...], settings: dict[str, Any]) -> dict[str, Any]:
    """Names the positional `values`. Release 2 has a bool where release 1 has the custom ops."""
    place = _SETTINGS_OF_1.index("custom_op_info")
    is_of_1 = len(values) > place and not isinstance(values[place], int)
    names = _SETTINGS_OF_1 if is_of_1 else _SETTINGS_OF_2
    unknown = settings.keys() - names[len(values) :]
    if unknown or len(values) > len(names):
        raise TypeError(f"export() cannot take {', '.join(unknown) or 'so many arguments'}")
    return dict(zip(names, values), **settings)


def export(
    model_filename: PathLike | None = None,
    params_filename: PathLike | None = None,
    save_file: PathLike | None = None,
    opset_version: int = 7,
    auto_upgrade_opset: bool = True,
    *values: Any,
    model_file: PathLike | None = None,
    params_file: PathLike | None = None,
    **settings: Any,
) -> bytes | None:
    """Writes `save_file`, or returns the ONNX model if that is None.

    It takes the arguments of Paddle2ONNX 1 and 2, by position or by name. Those for Paddle2ONNX's
    own checks, logs and simplifiers have no effect.
    """
    settings = _by_name(values, settings)
    if settings.get("custom_op_info"):
        raise UsageError("pirkit writes standard ONNX, with no custom ops")
    if not (source := model_filename or model_file):
        raise TypeError("export() needs model_filename")
    model = load(source, params_filename or params_file or None)
    backend = settings.get("deploy_backend", "onnxruntime").lower()
    options = SaveOptions(
        format="onnx",
        target="onnx" if backend in ("onnxruntime", "tensorrt", "others") else backend,
        opset=opset_version,
        raise_opset=bool(auto_upgrade_opset),
        optimize=bool(settings.get("enable_optimize", True)),
        fp16=bool(settings.get("export_fp16_model")),
    )
    if save_file is None:
        return model.to_bytes(**options)[0]
    model.save(save_file, **options)
    return None


def dygraph2onnx(
    layer: Any, save_file: PathLike, input_spec: Any = None, opset_version: int = 9, **configs: Any
) -> None:
    """Exports a `paddle.nn.Layer`. `paddle.onnx.export` calls this."""
    import tempfile

    for_saving = {name: configs.pop(name) for name in _FOR_JIT_SAVE if name in configs}
    if "auto_update_opset" in configs:
        configs["auto_upgrade_opset"] = configs.pop("auto_update_opset")
    with tempfile.TemporaryDirectory() as folder:
        stem = os.path.join(folder, "model")
        importlib.import_module("paddle").jit.save(layer, stem, input_spec, **for_saving)
        export(stem, None, save_file, opset_version, **configs)
