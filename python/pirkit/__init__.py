"""Open, inspect, edit, convert and run PaddlePaddle models without Paddle."""

from . import paddle2onnx
from ._core import Attribute, Block, Builder, Operation, Program, Type, Value, __version__
from ._ports import Port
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
from .gradients import grad
from .model import Model, Written, convert, load, parse
from .patterns import Pattern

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
    "Pattern",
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
    "grad",
    "load",
    "paddle2onnx",
    "parse",
]
