"""Where Paddle2ONNX defines its exporters."""

from pirkit.paddle2onnx import dygraph2onnx, export

__all__ = ["dygraph2onnx", "export"]
