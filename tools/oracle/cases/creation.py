"""Tensors made from numbers and sizes, and random ones."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..tensors import ANY, FLOATS, INDICES, NUMBERS, Sizes, fed, maybe_fed, maybe_fed_list


@case
def full(draw: Draw) -> Tensor:
    x, dtype = Sizes(draw, 0).input(ANY), draw.choice(*ANY)
    shape = maybe_fed_list(draw, draw.ints(draw.int(0, 3), 1, 3))
    value = fed(draw, [draw.int(-3, 3)], dtype) if draw.bool() else draw.int(-3, 3)
    like = paddle.full_like(x, draw.float(0, 9), draw.choice(None, *ANY))
    return paddle.full(shape, value, dtype), like, paddle.ones_like(x), paddle.zeros(shape, dtype)


@case
def assign_value(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 0), draw.choice("float32", *INDICES)
    values = draw.array(sizes.dims, dtype, -(2**20), 2**20)
    return draw.input(sizes.dims, dtype) + paddle.assign(values)


@case
def arange(draw: Draw) -> Tensor:
    dtype = draw.choice(*NUMBERS)
    step = draw.choice(1, 3) if "int" in dtype else draw.choice(1, 0.1, 0.3, 0.25)
    start, sign = draw.int(-3, 3), draw.choice(1, -1)
    end = start + sign * (draw.int(1, 9) if "int" in dtype else draw.int(1, 30) / 10)
    return paddle.arange(start, fed(draw, [end], dtype), sign * step, dtype)


@case
def linspace(draw: Draw) -> Tensor:
    dtype = draw.choice(*NUMBERS)
    start, stop = fed(draw, [draw.float(0, 3)], dtype), draw.int(-3, 9)
    count = maybe_fed(draw, draw.int(1, 9))
    return paddle.linspace(start, stop, count, dtype), paddle.logspace(start, 4, count, 2, dtype)


@case
def eye_and_triangle_indices(draw: Draw) -> Tensor:
    rows, columns, offset = draw.int(1, 5), draw.int(1, 5), draw.int(-1, 1)
    dtype = draw.choice(*INDICES)
    indices = draw.choice(paddle.tril_indices, paddle.triu_indices)(
        rows + 1, columns + 1, offset, dtype
    )
    eye = paddle.eye(maybe_fed(draw, rows), draw.choice(None, columns), draw.choice(*NUMBERS))
    return eye, indices + draw.input([1], dtype)


@case
def one_hot(draw: Draw) -> Tensor:
    return F.one_hot(Sizes(draw, 0).input(INDICES, 0, 3), maybe_fed(draw, draw.int(4, 6)))


@case
def meshgrid(draw: Draw) -> Tensor:
    dtype = draw.choice(*NUMBERS)
    return paddle.meshgrid([Sizes(draw, 1, 1).input([dtype]) for _ in range(draw.int(2, 3))])


@case(compare="shapes")
def random_shapes(draw: Draw) -> Tensor:
    shape, dtype = paddle.shape(Sizes(draw).input()), draw.choice(*FLOATS)
    return [
        paddle.uniform(shape, dtype),
        paddle.randn(shape, dtype),
        paddle.randint(-3, 9, shape, draw.choice(*INDICES)),
        paddle.empty(shape, dtype),
    ]


@case
def random_certainties(draw: Draw) -> Tensor:
    """What holds of random values in every run."""
    certain = fed(draw, np.eye(5)[draw.ints(3, 0, 4)], draw.choice(*FLOATS))
    uniform, low = paddle.uniform([200], min=2, max=3), draw.int(-4, 4)
    integers = paddle.randint(low, low + 3, [200])
    normal = paddle.normal(5.0, 2.0, [20000])
    return [
        paddle.bernoulli(certain),
        paddle.multinomial(certain, 1),
        paddle.multinomial(certain, 4, replacement=True),
        paddle.sort(paddle.randperm(draw.int(1, 9))),
        paddle.floor(uniform).min(),
        paddle.stack([integers.min(), integers.max()]),
        paddle.floor(paddle.stack([normal.mean(), (normal - 5).square().mean()]) + 0.5),
    ]
