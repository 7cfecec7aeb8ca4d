"""Inputs of random rank, size and dtype, for the cases of ops that take any tensor."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import paddle

from .draw import Draw, Tensor

FLOATS = ("float32", "float32", "float64")
NUMBERS = (*FLOATS, "int32", "int64")
ANY = (*NUMBERS, "bool")
INDICES = ("int32", "int64")
# Every runtime takes these. A case keeps to them where it can, since one refused op hides the rest.
COMMON = ("float32", *INDICES)


class Sizes:
    """A shape in which some axes are dynamic. `dims` are those of the first run."""

    def __init__(self, draw: Draw, least_rank: int = 1, most_rank: int = 4, least: int = 1) -> None:
        self.draw = draw
        self.rank = draw.int(least_rank, most_rank)
        self.dims = draw.ints(self.rank, least, least + 4)
        self.dynamic = [axis for axis in range(self.rank) if draw.int(0, 2) == 0]

    def fix(self, axis: int, size: int) -> None:
        self.dims[axis] = size
        self.dynamic = [other for other in self.dynamic if other != axis % self.rank]

    def axis(self) -> int:
        return self.draw.axis(self.rank)

    def axes(self, least: int = 1) -> list[int]:
        """Distinct, in any order, and counted from either end."""
        chosen = self.draw.random.permutation(self.rank)[: self.draw.int(least, self.rank)]
        return [int(axis) - self.rank * self.draw.bool() for axis in chosen]

    def runs(self) -> list[list[int]]:
        return [self.dims, [size + (axis in self.dynamic) for axis, size in enumerate(self.dims)]]

    def input(self, dtypes: Sequence[str] = FLOATS, low: float = -4, high: float = 4) -> Tensor:
        dtype = self.draw.choice(*dtypes)
        return self.draw.input(self.dims, dtype, low=low, high=high, dynamic=self.dynamic)

    def with_nans(self) -> Tensor:
        arrays = [self.draw.array(dims) for dims in self.runs()]
        return self.draw.given(*(np.where(values > 1.2, np.nan, values) for values in arrays))


def fed(draw: Draw, value: object, dtype: str = "int64") -> Tensor:
    """`value` as an input, so that it is known only at run time."""
    return draw.given(np.array(value, dtype))


def maybe_fed(draw: Draw, value: int) -> object:
    return fed(draw, [value], "int32") if draw.int(0, 2) == 0 else value


def maybe_fed_list(draw: Draw, values: list[int]) -> object:
    """A list, a tensor, or a list with tensors in it."""
    form = draw.int(0, 3)
    if form == 0 and values:
        return fed(draw, values, "int32")
    return [maybe_fed(draw, value) for value in values] if form == 1 else values


def complex_input(sizes: Sizes) -> Tensor:
    return paddle.complex(sizes.input(["float32"]), sizes.input(["float32"]))
