"""Reading a .pdparams checkpoint, which is a pickled dict of NumPy arrays.

Python's own unpickler calls what a file names. Even NumPy's constructors are not safe to call with
a stranger's arguments. So the opcodes are interpreted here, and nothing is imported or called.
"""

from __future__ import annotations

import pickletools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._views import tensor_parts
from .errors import FormatError

_NAME_TABLE = "StructuredToParameterName@@"
_SPLIT_TABLE = "UnpackBigParamInfor@@"

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_LITERAL = re.compile(r"(SHORT_)?BIN(INT|FLOAT|STRING|BYTES|UNICODE)\d?|LONG\d|BYTEARRAY8")
_TUPLE_SIZES = {"EMPTY_TUPLE": 0, "TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}
_ADMITTED = {
    "_codecs.encode",
    "builtins.bytes",
    "builtins.tuple",
    "collections.OrderedDict",
    "numpy.dtype",
    "numpy.ndarray",
    "numpy.core.multiarray._reconstruct",
    "numpy.core.multiarray.scalar",
    "numpy.core.numeric._frombuffer",
}


@dataclass(eq=False)
class _Named:
    """Stands for a class or a function."""

    name: str


@dataclass(eq=False)
class _Object:
    """Stands for a NumPy object: what was to make it, and the state that it was to get."""

    maker: str
    arguments: tuple[Any, ...]
    state: Any = None


def _named(module: str, name: str) -> _Named:
    if not (isinstance(module, str) and isinstance(name, str)):
        raise TypeError("a name is no string")
    usual = module.replace("__builtin__", "builtins").replace("numpy._core", "numpy.core")
    if f"{usual}.{name}" not in _ADMITTED:
        raise FormatError(
            f"it names {module}.{name}, and a checkpoint may hold only NumPy arrays and plain "
            "containers; nothing in it was run"
        )
    return _Named(name)


def _raw(data: Any) -> bytes | bytearray:
    """Python 2 and protocol 2 have no type for bytes, so they store them as strings."""
    if not isinstance(data, (str, bytes, bytearray)):
        raise TypeError("the data of an array is no bytes")
    return data.encode("latin-1") if isinstance(data, str) else data


def _call(maker: _Named, arguments: tuple[Any, ...]) -> Any:
    if maker.name in ("encode", "tuple"):
        return arguments[0]
    if maker.name == "bytes":
        return b""
    if maker.name == "OrderedDict":
        pairs = arguments[0] if arguments else ()
        return _update({}, [part for key, value in pairs for part in (key, value)])
    return _Object(maker.name, arguments)


def _update(entries: dict[Any, Any], items: list[Any]) -> dict[Any, Any]:
    # Only strings are kept as keys. They name the weights, and hashing a deep tuple is very slow.
    pairs = zip(items[::2], items[1::2])
    dict.update(entries, ((key, value) for key, value in pairs if isinstance(key, str)))
    return entries


class _Machine:
    """The stack machine of pickle's protocols 2 to 5."""

    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def pop(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def pop_marked(self) -> list[Any]:
        return self.pop(len(self.stack) - self.marks.pop())

    def step(self, opcode: str, argument: Any) -> None:
        if opcode == "MARK":
            self.marks.append(len(self.stack))
        elif opcode in ("MEMOIZE", "BINPUT", "LONG_BINPUT"):
            self.memo[len(self.memo) if argument is None else argument] = self.stack[-1]
        elif opcode in ("APPEND", "APPENDS"):
            items = self.pop(1) if opcode == "APPEND" else self.pop_marked()
            list.extend(self.stack[-1], items)
        elif opcode in ("SETITEM", "SETITEMS"):
            items = self.pop(2) if opcode == "SETITEM" else self.pop_marked()
            _update(self.stack[-1], items)
        elif opcode == "BUILD":
            state = self.stack.pop()
            if isinstance(self.stack[-1], _Object):
                self.stack[-1].state = state
        elif opcode not in ("PROTO", "FRAME", "STOP"):
            self.stack.append(self.value(opcode, argument))

    def value(self, opcode: str, argument: Any) -> Any:
        if _LITERAL.fullmatch(opcode):
            return argument
        if opcode in _CONSTANTS:
            return _CONSTANTS[opcode]
        if opcode in ("EMPTY_DICT", "EMPTY_LIST"):
            return {} if opcode == "EMPTY_DICT" else []
        if opcode == "TUPLE" or opcode in _TUPLE_SIZES:
            return tuple(self.pop_marked() if opcode == "TUPLE" else self.pop(_TUPLE_SIZES[opcode]))
        if opcode in ("BINGET", "LONG_BINGET"):
            return self.memo[argument]
        if opcode in ("GLOBAL", "STACK_GLOBAL"):
            return _named(*(argument.split(" ", 1) if argument else self.pop(2)))
        if opcode == "REDUCE":
            return _call(*self.pop(2))
        raise FormatError(f"it has the opcode {opcode}, which no checkpoint needs; nothing was run")


def _dtype(dtype: _Object) -> np.dtype[Any]:
    code, order = dtype.arguments[0], dtype.state[1]
    is_text = isinstance(code, str) and isinstance(order, str)
    if not (is_text and re.fullmatch(r"[<>|=][biufc]\d+", order + code)):
        raise FormatError("it holds an array of something other than numbers")
    return np.dtype(f"{order}{code}")


def _array(value: _Object) -> np.ndarray[Any, Any]:
    if value.maker == "_frombuffer":
        data, dtype, shape, order = value.arguments
        is_fortran = order == "F"
    else:
        _, shape, dtype, is_fortran, data = value.state
    element = _dtype(dtype)
    return np.frombuffer(_raw(data), element).reshape(shape, order="F" if is_fortran else "C")


def _is_array(value: object) -> bool:
    return isinstance(value, _Object) and value.maker in ("_reconstruct", "_frombuffer")


def _arrays(entries: dict[str, Any], budget: int) -> dict[str, np.ndarray[Any, Any]]:
    """The arrays by parameter name, or by their keys where the file gives no such name.

    Together they may take `budget` bytes.
    """
    names, arrays = dict(entries.get(_NAME_TABLE, {})), {}
    for key, value in entries.items():
        if isinstance(value, tuple) and len(value) == 2 and _is_array(value[1]):
            names[key], value = value
        if _is_array(value):
            arrays[key] = _array(value)
            budget -= arrays[key].nbytes
        if budget < 0:
            raise FormatError("it names the same data over and over")
    for key, split in entries.get(_SPLIT_TABLE, {}).items():
        pieces = [arrays.pop(piece) for piece in split["slices"]]
        arrays[key] = np.concatenate(pieces).reshape(split["OriginShape"])
    renamed = {
        names[key]: array for key, array in arrays.items() if isinstance(names.get(key), str)
    }
    return {key: array for key, array in arrays.items() if key not in names} | renamed


def read_tensors(pickled: bytes) -> dict[str, tuple[Any, ...]]:
    """The native code calls this."""
    machine = _Machine()
    try:
        for opcode, argument, _ in pickletools.genops(pickled):
            machine.step(opcode.name, argument)
        if not isinstance(entries := machine.stack.pop(), dict):
            raise FormatError("it holds no dict of arrays, as a checkpoint does")
        # A shared weight is stored once and listed often, so the arrays may outgrow the file.
        arrays = _arrays(entries, budget=64 * len(pickled))
        return {
            name.encode(errors="replace").decode(): tensor_parts(a) for name, a in arrays.items()
        }
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise FormatError(f"the checkpoint is cut off or damaged: {error}") from None
