"""Open, inspect, edit, convert and run PaddlePaddle models without Paddle."""

from . import paddle2onnx
from ._core import Attribute, Block, Builder, Operation, Program, Type, Value, __version__
from .comparison import Comparison, compare
from .errors import (
    ErasedError,
    Error,
    FileError,
    FormatError,
    InputError,
    InternalError,
    InvalidProgramError,
    MissingDependencyError,
    RunError,
    UnconvertibleError,
    UsageError,
)
from .model import Model, Port, Written, convert, load, parse

__all__ = [
    "Attribute",
    "Block",
    "Builder",
    "Comparison",
    "ErasedError",
    "Error",
    "FileError",
    "FormatError",
    "InputError",
    "InternalError",
    "InvalidProgramError",
    "MissingDependencyError",
    "Model",
    "Operation",
    "Port",
    "Program",
    "RunError",
    "Type",
    "UnconvertibleError",
    "UsageError",
    "Value",
    "Written",
    "__version__",
    "compare",
    "convert",
    "load",
    "paddle2onnx",
    "parse",
]
