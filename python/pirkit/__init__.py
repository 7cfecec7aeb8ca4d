"""Open, inspect, edit, convert and run PaddlePaddle models without Paddle."""

from ._core import Attribute, Block, Builder, Operation, Program, Type, Value, __version__
from .comparison import Comparison, compare
from .errors import (
    ErasedError,
    Error,
    FileError,
    FormatError,
    InputError,
    InvalidProgramError,
    MissingDependencyError,
    RunError,
    UnconvertibleError,
    UsageError,
)
from .model import Model, Port, convert, load, parse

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
    "__version__",
    "compare",
    "convert",
    "load",
    "parse",
]
