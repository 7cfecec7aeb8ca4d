"""Paddle2ONNX's name for pirkit's exporter."""

from pirkit.paddle2onnx import export

__all__ = ["export"]
__version__ = "2.1.0+pirkit"
