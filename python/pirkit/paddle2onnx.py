"""Paddle2ONNX's `export`, for programs that were written against it."""

from __future__ import annotations

from .errors import UsageError
from .model import PathLike, load
from .options import SaveOptions


def export(
    model_filename: PathLike,
    params_filename: PathLike | None,
    save_file: PathLike | None = None,
    opset_version: int = 7,
    auto_upgrade_opset: bool = True,
    dist_prim_all: bool = False,
    verbose: bool = False,
    enable_onnx_checker: bool = True,
    enable_experimental_op: bool = True,
    enable_optimize: bool = True,
    custom_op_info: object = None,
    deploy_backend: str = "onnxruntime",
    calibration_file: str = "",
    external_file: str = "",
    export_fp16_model: bool = False,
    optimize_tool: str | None = "polygraphy",
) -> bytes | None:
    """Writes `save_file`, or returns the ONNX model if that is None.

    The arguments for Paddle2ONNX's own checks, logs and simplifiers have no effect.
    """
    if custom_op_info:
        raise UsageError("pirkit writes standard ONNX, with no custom ops")
    model = load(model_filename, params_filename or None)
    options = SaveOptions(
        format="onnx",
        target="onnx"
        if deploy_backend in ("onnxruntime", "tensorrt", "others")
        else deploy_backend,
        opset=opset_version,
        raise_opset=auto_upgrade_opset,
        optimize=enable_optimize,
        fp16=export_fp16_model,
    )
    if save_file is None:
        return model.to_bytes(**options)[0]
    model.save(save_file, **options)
    return None
