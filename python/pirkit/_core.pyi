import os
from collections.abc import Callable, MutableMapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__: str

class Type:
    """A type, as the text form spells it: `Type("f32[?,3]")`."""

    def __init__(self, text: str) -> None: ...
    @property
    def dtype(self) -> str | None:
        """As NumPy names it. None, like `shape`, for a type that is no tensor or array."""
    @property
    def shape(self) -> tuple[int, ...] | None:
        """A dynamic size is -1."""

class Attribute:
    """An attribute that no Python value stands for, in the text form: `Attribute("cpu")`."""

    def __init__(self, text: str) -> None: ...

class Value:
    """The result of an op, or an argument of a block."""

    name: str
    def dominates(self, op: Operation) -> bool:
        """Whether `op` may use it."""
    @property
    def type(self) -> Type: ...
    @type.setter
    def type(self, type: Type | str) -> None: ...
    @property
    def op(self) -> Operation | None:
        """The op that defines it; None for a block's argument."""
    @property
    def block(self) -> Block: ...
    @property
    def index(self) -> int: ...
    @property
    def uses(self) -> list[tuple[Operation, int]]:
        """Each user, and the position among its operands."""
    @property
    def is_erased(self) -> bool: ...
    def replace_all_uses_with(self, replacement: Value, *, but: Operation | None = None) -> None:
        """The op `but` keeps this value."""

class Operation:
    """An op. An edit that raises changes nothing. `str(op)` is its text form."""

    operands: list[Value | None]
    """None is an omitted operand. The list is a copy: assign it, or use `set_operand`."""
    @property
    def traits(self) -> list[str]:
        """The words in the `traits` clause of its record."""
    @property
    def effect(self) -> str:
        """What it does besides computing its results: "none", "random" or "stateful"."""
    def dominates(self, other: Operation) -> bool:
        """Whether it has run whenever `other` starts."""
    @property
    def name(self) -> str:
        """With its dialect: "pd_op.conv2d"."""
    @property
    def results(self) -> list[Value]: ...
    @property
    def result(self) -> Value:
        """The first result."""
    @property
    def attrs(self) -> MutableMapping[str, Any]:
        """Python values. One that is assigned takes the kind that the op declares."""
    @property
    def num_regions(self) -> int: ...
    @property
    def regions(self) -> list[list[Block]]:
        """The blocks of each region. Paddle's ops have one block a region."""
    @property
    def block(self) -> Block: ...
    @property
    def location(self) -> str:
        """Where it stood in its file."""
    @property
    def is_erased(self) -> bool: ...
    def operand(self, name: str) -> Value | None:
        """By the name in the op's signature."""
    def set_operand(self, index: int, value: Value | None) -> None: ...
    def walk(self, *, post_order: bool = False) -> list[Operation]: ...
    def move_before(self, other: Operation) -> None: ...
    def move_after(self, other: Operation) -> None: ...
    def replace_with(self, values: Sequence[Value | None]) -> None:
        """Redirects the uses of each result, and erases the op."""
    def erase(self) -> None:
        """Raises if a result is still used."""
    def _attributes(self) -> dict[str, Any]: ...
    def _set_attribute(self, name: str, value: Any) -> None: ...
    def _remove_attribute(self, name: str) -> bool: ...

class Block:
    """A list of ops, with positional and keyword arguments. Erasing a used one raises."""

    @property
    def ops(self) -> list[Operation]: ...
    @property
    def parent_op(self) -> Operation | None: ...
    @property
    def args(self) -> list[Value]: ...
    @property
    def kwargs(self) -> dict[str, Value]: ...
    def walk(self, *, post_order: bool = False) -> list[Operation]: ...
    def add_arg(self, type: Type | str) -> Value: ...
    def erase_arg(self, index: int) -> None: ...
    def clear_args(self) -> None: ...
    def add_kwarg(self, key: str, type: Type | str) -> Value: ...
    def erase_kwarg(self, key: str) -> None: ...
    def clear_kwargs(self) -> None: ...
    def clear_ops(self) -> None: ...

class Program:
    """The ops of a model. `str(program)` is its text form."""

    @property
    def body(self) -> Block: ...
    def walk(self, *, post_order: bool = False) -> list[Operation]:
        """Every op, nested ones too. It is a list, so a loop over it may edit the program."""
    def value(self, name: str) -> Value:
        """The result of this name."""
    def verify(self) -> None:
        """Raises one InvalidProgramError that lists every fault."""
    def infer_types(self) -> None:
        """Derives every type again from those of the inputs and parameters."""
    def _apply_pattern(
        self, source: str, result: str, where: Callable[[dict[str, Any]], object] | None
    ) -> int: ...
    def _isolate_storage(self) -> None: ...
    def _optimize(self) -> None: ...
    def _grad(
        self, of: list[Value], with_respect_to: list[Value], weights: list[Value], /
    ) -> list[Value]: ...
    def _run_pass(self, name: str) -> None: ...

class Builder:
    """Makes ops at one place, each after the one before. A name without a dialect is in `pd_op`."""

    @staticmethod
    def at_end(block: Block) -> Builder: ...
    @staticmethod
    def before(op: Operation) -> Builder: ...
    @staticmethod
    def after(op: Operation) -> Builder: ...
    def op(
        self,
        name: str,
        operands: Sequence[Value | None] = (),
        attrs: dict[str, Any] = {},
        types: Sequence[Type | str] = (),
    ) -> Operation:
        """By the op's signature: it fills in defaults and infers the types of the results.

        `attrs` may also hold a constant for an operand such as `reshape`'s `shape`.
        """
    def create(
        self,
        name: str,
        operands: Sequence[Value | None] = (),
        attrs: dict[str, Any] = {},
        types: Sequence[Type | str] = (),
        num_regions: int = 0,
    ) -> Operation:
        """Any op, exactly as given. Each region gets one empty block."""
    def clone(self, op: Operation, mapping: dict[Value, Value] | None = None) -> Operation:
        """A deep copy, which uses `mapping[value]` in place of each value that is in it.

        `op` may be of another model. Then each value that it reads must be in `mapping`, and its
        results are added there. A parameter brings its weight, under a new name if need be.
        """
    def constant(self, array: ArrayLike) -> Operation:
        """An op that gives a copy of the array. A large one becomes a weight."""
    def parse(self, text: str) -> Operation:
        """One op in the text form, whose operands name values of the program."""

# The rest is for this package alone.

_Path = str | os.PathLike[str]
_Report = tuple[list[Path], list[str]]

class LoadOptions:
    def __init__(
        self,
        weights: _Path | None,
        weights_bytes: bytes | None,
        program_only: bool,
        records: Sequence[_Path],
        mapped: bool,
        /,
    ) -> None: ...

class SaveOptions:
    format: str
    target: str
    shapes: list[tuple[str, list[str]]]
    inputs: list[str]
    outputs: list[str]
    rename: list[tuple[str, str]]
    images: list[str]
    grad: list[str]
    wrt: list[str]
    grad_weights: bool
    optimize: bool | None
    passes: list[str]
    program_only: bool
    readable: bool
    workarounds: bool
    narrow: bool
    force: bool
    opset: int | None
    raise_opset: bool
    fp16: bool
    int8: bool
    metadata: list[tuple[str, str]]

class Model:
    @property
    def program(self) -> Program: ...
    @property
    def revision(self) -> int: ...
    @property
    def program_path(self) -> Path: ...
    @property
    def weights_path(self) -> Path: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def is_from_archive(self) -> bool: ...
    def state(self) -> tuple[Any, ...]: ...
    def clone(self) -> Model: ...
    def save(self, destination: _Path, options: SaveOptions, /) -> _Report: ...
    def save_bytes(self, options: SaveOptions, /) -> tuple[bytes, bytes]: ...
    def view(self, path: _Path, options: SaveOptions, unfold: bool, /) -> None: ...
    def check(self, options: SaveOptions, /) -> None: ...
    def diff(self, other: Model, with_minor: bool, /) -> list[str]: ...
    def summary(self, as_json: bool, /) -> str: ...
    def inputs(self) -> list[tuple[str, Value]]: ...
    def outputs(self) -> list[tuple[str, Value]]: ...
    def weight_names(self) -> list[str]: ...
    def weight(self, name: str, /) -> tuple[NDArray[np.uint8], str, list[int]] | None: ...
    def set_weight(
        self, name: str, data: NDArray[np.uint8], dtype: str, shape: Sequence[int], /
    ) -> None: ...
    def remove_weight(self, name: str, /) -> bool: ...

def load(source: _Path, options: LoadOptions, /) -> Model: ...
def load_bytes(program: bytes, options: LoadOptions, /) -> Model: ...
def restore(options: LoadOptions, /, *state: Any) -> Model: ...
def configuration_beside(model: _Path, /) -> str: ...
def convert(
    source: _Path, destination: _Path, load: LoadOptions, save: SaveOptions, /
) -> _Report: ...
def run_command_line(words: Sequence[bytes], /) -> int: ...
