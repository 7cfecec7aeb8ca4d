"""Paddle2ONNX's names for pirkit's exporter."""

from . import command, convert
from .convert import dygraph2onnx, export

__all__ = ["command", "convert", "dygraph2onnx", "export"]
__version__ = version = "2.1.0+pirkit"
