"""Paddle2ONNX's command, and the function behind it that PaddleNLP and others call."""

from __future__ import annotations

import sys
from typing import Any

from pirkit import __main__
from pirkit.paddle2onnx import export


def c_paddle_to_onnx(*values: Any, **settings: Any) -> bytes | None:
    """It has the arguments of release 1's `export`, without `custom_op_info`."""
    later = (
        "enable_optimize",
        "deploy_backend",
        "calibration_file",
        "external_file",
        "export_fp16_model",
    )
    return export(*values[:5], **dict(zip(later, values[8:])), **settings)


def main() -> None:
    sys.exit(__main__.main(["paddle2onnx", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
