"""Inputs that ONNX leaves to its runtimes: NaN, overflow, empty tensors and ranks that vary.

Paddle's own releases differ on some of these too, so the family is for ONNX only.
"""

from collections.abc import Sequence

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import NEWEST
from ..tensors import Sizes
from .convolution import LAYOUTS
from .resampling import MODES

NOT_FINITE = [np.nan, np.inf, -np.inf]


def sprinkled(draw: Draw, sizes: Sizes, values: Sequence[float]) -> Tensor:
    """An input of which about a quarter is these values."""
    dtype = draw.choice("float32", "float32", "float64")

    def array(dims: list[int]) -> np.ndarray:
        special = draw.random.choice(values, dims)
        return np.where(draw.random.random(dims) < 0.25, special, draw.array(dims)).astype(dtype)

    return draw.given(*map(array, sizes.runs()))


def sometimes(draw: Draw, dims: list[int], axes: Sequence[int], size: int) -> Tensor:
    """An input whose `axes` are dynamic, and have `size` in the first run."""
    first = [size if axis in axes else other for axis, other in enumerate(dims)]
    return draw.given(draw.array(first), draw.array(dims))


@case(releases=NEWEST)  # Before, the result depends on the place in a vector register.
def extremes_of_nan(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 1, 3)
    x, axes, keep = sprinkled(draw, sizes, NOT_FINITE), sizes.axes(0) or None, draw.bool()
    return [reducer(x, axes, keep) for reducer in (paddle.max, paddle.min, paddle.amax)]


@case
def ranking_of_nan(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 1, 3, least=2)
    x, axis = sprinkled(draw, sizes, NOT_FINITE), sizes.axis()
    return [
        paddle.argmax(x, draw.choice(None, axis)),
        paddle.argmin(x, axis, keepdim=True),
        paddle.argsort(x, axis, draw.bool()),
        paddle.topk(x, 2, axis, draw.bool())[0],
    ]


@case(releases=NEWEST)
def nan_through_a_layer(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 3, 3, least=2)
    sizes.fix(2, 2)
    x = sprinkled(draw, sizes, [np.nan]).astype("float32")
    scores = F.sigmoid(F.linear(x, draw.weight([2, 4]), draw.weight([4]))).transpose([0, 2, 1])
    return [find(scores, axis) for find in (paddle.max, paddle.argmax) for axis in (1, 2)]


@case(releases=NEWEST)
def functions_of_infinities(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 2, 2, least=3)
    x = sprinkled(draw, sizes, [*NOT_FINITE, 0.0])
    return [
        paddle.logsumexp(x, sizes.axis()),
        paddle.isclose(x, x.flip(0)),
        paddle.erfinv(x),
        paddle.digamma(x.abs().clip(max=9)),
        F.softshrink(x),
        F.thresholded_relu(x, draw.float(-1, 1), draw.float(-1, 1)),
    ]


@case
def grid_far_outside(draw: Draw) -> Tensor:
    x = draw.input([1, 2, *draw.ints(2, 2, 4)])
    distances = 10.0 ** draw.random.choice([0, 0, 1, 12, 30], [1, 4, 4, 2])
    grid = draw.given((draw.array(distances.shape, low=-1, high=1) * distances).astype("float32"))
    return F.grid_sample(x, grid, "bilinear", draw.choice("zeros", "border"), draw.bool())


@case(releases=NEWEST)  # Paddle 2 reduces no empty tensor.
def reductions_of_nothing(draw: Draw) -> list[Tensor]:
    x, axis = sometimes(draw, [3, 4, 2], [draw.int(0, 2)], 0), draw.axis(3)
    reducers = paddle.mean, paddle.sum, paddle.prod, paddle.logsumexp
    return [reducer(x, axis, draw.bool()) for reducer in reducers] + [x.mean()]


@case(releases=NEWEST)
def reshape_of_nothing(draw: Draw) -> list[Tensor]:
    empty = draw.int(0, 2)
    first = [0 if axis == empty else 2 for axis in range(3)]
    x = draw.given(draw.array(first), draw.array([3, 4, 5]))
    a, b, c = (paddle.shape(x)[axis] for axis in range(3))
    return [x.reshape([c, a, b]), x.reshape([a * b, 1, c]), x.reshape([c, b * a])]


@case
def squeeze_of_dynamic_axes(draw: Draw) -> Tensor:
    x = sometimes(draw, [3, 1, 2, 4], draw.choice([0], [2], [0, 2]), 1)
    x = x.squeeze(draw.choice(None, None, [0], [1, 2]))
    steps = [
        lambda y: F.relu(y) * 2 + 1,
        lambda y: F.linear(y, draw.weight([4, 4]), draw.weight([4])),
        lambda y: F.softmax(y, -1),
        lambda y: y - y.max(-1, keepdim=True),
        lambda y: y.flip(0),
        lambda y: y.unsqueeze(0),
        lambda y: y.reshape([-1, 4]),
    ]
    for _ in range(draw.int(1, 3)):
        x = draw.choice(*steps)(x)
    return draw.choice(x, x.argmax(-1), x.sum(0), x.shape[-1] + x)


@case
def two_ops_at_a_rank_that_varies(draw: Draw) -> Tensor:
    x = draw.given(draw.array([3, 1, 2, 4]), draw.array([1, 1, 2, 4]))
    return x.squeeze().unsqueeze(0).argmax(-1)


@case(releases=["3.3.1"])
def outputs_that_are_always_empty(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 3])
    return [x * 2, x[1:].sum(-1), paddle.zeros([2, 0], "bool"), paddle.zeros([0, 3], "int32")]


@case
def products_that_wrap_around(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 2, least=3)
    return sizes.input(["int32"], -9999, 9999).prod(sizes.axes(0) or None, draw.bool())


@case
def quotients_near_the_limit(draw: Draw) -> list[Tensor]:
    x, size = (draw.input([20], "int32", low=low, high=2e9) for low in (-2e9, 1))
    fixed = paddle.full([], 1_500_000_000, "int32")
    return [x // (size * draw.choice(1, -1)), x // fixed]


@case
def scale_that_keeps_the_sizes(draw: Draw) -> Tensor:
    mode, rank = draw.choice(*MODES)
    x = draw.input([1, 2, *draw.ints(rank, 8, 9)], dynamic=[-1] * draw.bool())
    layout = LAYOUTS[rank][0].replace("L", "W")
    return F.interpolate(
        x, scale_factor=draw.choice(1.03, 1.0625, 1.11), mode=mode, data_format=layout
    )


@case
def nearest_sample_at_reflected_halves(draw: Draw) -> Tensor:
    x = draw.input([1, 2, 4, 4])
    grid = (draw.input([1, 6, 6, 2], low=-3, high=3) * 2).floor() / 2
    return F.grid_sample(x, grid, "nearest", "reflection", align_corners=False)
