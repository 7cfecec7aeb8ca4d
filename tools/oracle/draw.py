"""What a case may draw at random, and the list of cases. Runs inside a Paddle environment."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import paddle

Tensor = Any
Choice = TypeVar("Choice")
Feed = dict[str, np.ndarray]
Shape = Sequence[builtins.int]


class Draw:
    """The random choices of one model, and the inputs of its two runs."""

    def __init__(self, seed: Sequence[builtins.int], differentiable: builtins.bool = False) -> None:
        self.differentiable = differentiable
        self.variables: list[Tensor] = []  # The inputs and weights that take gradients.
        self.random = np.random.default_rng(seed)
        self.inputs: list[Tensor] = []
        self.feeds: list[Feed] = [{}, {}]
        self.weights: dict[str, np.ndarray] = {}

    def int(self, low: builtins.int, high: builtins.int) -> builtins.int:
        """Both bounds are included."""
        return builtins.int(self.random.integers(low, high + 1))

    def ints(
        self, count: builtins.int, low: builtins.int, high: builtins.int
    ) -> list[builtins.int]:
        return [self.int(low, high) for _ in range(count)]

    def float(self, low: builtins.float, high: builtins.float) -> builtins.float:
        return round(builtins.float(self.random.uniform(low, high)), 3)

    def bool(self) -> builtins.bool:
        return self.int(0, 1) == 1

    def choice(self, *options: Choice) -> Choice:
        return options[self.int(0, len(options) - 1)]

    def axis(self, rank: builtins.int) -> builtins.int:
        return self.int(-rank, rank - 1)

    def array(
        self,
        shape: Shape,
        dtype: str = "float32",
        low: builtins.float = -2,
        high: builtins.float = 2,
    ) -> np.ndarray:
        """Uniform values. For integers both bounds are included."""
        if dtype == "bool":
            return np.asarray(self.random.random(shape) < 0.5)
        if "int" in dtype:
            bounds = builtins.int(low), builtins.int(high) + 1
            return np.asarray(self.random.integers(*bounds, shape), dtype)
        return np.asarray(self.random.uniform(low, high, shape), dtype)

    def input(
        self,
        shape: Shape,
        dtype: str = "float32",
        *,
        low: builtins.float = -2,
        high: builtins.float = 2,
        dynamic: Sequence[builtins.int] = (),
    ) -> Tensor:
        """A random input. The axes in `dynamic` are declared so, and are longer by 1 in run two."""
        free = {axis % len(shape) for axis in dynamic}
        longer = [size + (axis in free) for axis, size in enumerate(shape)]
        runs = (self.array(sizes, dtype, low, high) for sizes in (shape, longer))
        return self.given(*runs)

    def given(
        self,
        first: np.ndarray,
        second: np.ndarray | None = None,
        *,
        lod: Sequence[Sequence[builtins.int]] | None = None,
    ) -> Tensor:
        """An input with these values in the two runs; dynamic where their sizes differ.

        `lod` holds the offsets of the sequences, for each run.
        """
        runs = (first, first if second is None else second)
        shape = [a if a == b else -1 for a, b in zip(runs[0].shape, runs[1].shape)]
        name = f"x{len(self.inputs)}"
        for index, feed in enumerate(self.feeds):
            feed[name] = runs[index]
            if lod:
                feed[name + "@lod"] = np.array([lod[index]])
        self.inputs.append(paddle.static.data(name, shape, str(first.dtype), 1 if lod else 0))
        return self.noted(self.inputs[-1], first)

    def noted(self, tensor: Tensor, values: np.ndarray) -> Tensor:
        if self.differentiable and values.dtype.kind == "f":
            tensor.stop_gradient = False
            self.variables.append(tensor)
        return tensor

    def weight(
        self,
        shape: Shape,
        dtype: str = "float32",
        *,
        low: builtins.float = -1,
        high: builtins.float = 1,
    ) -> Tensor:
        return self.parameter(self.array(shape, dtype, low, high))

    def parameter(self, values: np.ndarray) -> Tensor:
        name = f"w{len(self.weights)}"
        self.weights[name] = values
        zeros = paddle.nn.initializer.Constant(0)
        attr = paddle.ParamAttr(name=name, initializer=zeros)
        made = paddle.create_parameter(list(values.shape), str(values.dtype), attr=attr)
        return self.noted(made, values)


@dataclass(frozen=True)
class Case:
    build: Callable[[Draw], Any]
    releases: Sequence[str] | None
    compare: str
    order: builtins.int
    onednn: builtins.bool

    @property
    def name(self) -> str:
        return self.build.__name__


def case(
    build: Callable[[Draw], Any] | None = None,
    *,
    releases: Sequence[str] | None = None,
    compare: str = "values",
    order: builtins.int = 0,
    onednn: builtins.bool = False,
) -> Any:
    """Marks a function as a case.

    `compare` is "values", "unit" (values, on a scale of at least 1), "rows" (in any order) or
    "shapes". With an `order`, the model also gives the derivatives of its outputs up to that one.
    With `onednn`, it is saved as the predictor's passes leave it.
    """
    if build is None:
        return lambda function: Case(function, releases, compare, order, onednn)
    return Case(build, releases, compare, order, onednn)
