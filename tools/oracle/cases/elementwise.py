"""Arithmetic, comparisons and activations."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case

SPECIALS = [0.0, -0.0, 1.0, -1.0, 2.5, -2.5, np.inf, -np.inf, np.nan]


def floats(draw: Draw, low: float = -4, high: float = 4) -> Tensor:
    shape = draw.choice([], [5], [2, 3, 4], [2, 3, 4])
    dtype = draw.choice("float32", "float64")
    return draw.input(shape, dtype, low=low, high=high, dynamic=[0] if shape else [])


def pairs(draw: Draw, values: list[float], dtype: str) -> tuple[Tensor, Tensor]:
    """Every value against every other."""
    left, right = np.meshgrid(values, values)
    return draw.given(left.astype(dtype)), draw.given(right.astype(dtype))


@case
def trigonometry(draw: Draw) -> list[Tensor]:
    x = floats(draw, -0.95, 0.95)
    names = "sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfinv expm1 log1p"
    return [*(getattr(paddle, name)(x) for name in names.split()), paddle.acosh(x + 2)]


@case
def logarithms_and_roots(draw: Draw) -> list[Tensor]:
    x = floats(draw, 0.01, 50)
    names = "log log2 log10 sqrt rsqrt reciprocal square"
    return [getattr(paddle, name)(x) for name in names.split()]


@case
def functions_of_integers(draw: Draw) -> list[Tensor]:
    x = draw.input([6], draw.choice("int32", "int64"), low=1, high=9)
    return [paddle.exp(x), paddle.log(x), paddle.log1p(x), paddle.abs(-x), paddle.square(x), x**3]


@case
def special_functions(draw: Draw) -> list[Tensor]:
    limit = draw.choice(1, 6, 30)
    x = floats(draw, -limit, limit)
    return [getattr(paddle, name)(x) for name in ["lgamma", "digamma", "i0", "i0e", "i1", "i1e"]]


@case
def rounding(draw: Draw) -> list[Tensor]:
    x = draw.given(np.arange(-12, 13).astype(draw.choice("float32", "float64")) / 4)
    return [paddle.round(x), paddle.trunc(x), paddle.floor(x), paddle.ceil(x), paddle.sign(x)]


@case
def scale_and_clip(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64", "int32", "int64")
    x = draw.input([3, 4], dtype, low=-9, high=9)
    scaled = paddle.scale(x, draw.float(-3, 3), draw.float(-3, 3), draw.bool())
    bound = draw.input([1], dtype)
    return [scaled, paddle.clip(x, min=-2), paddle.clip(x, max=3), paddle.clip(x, bound, 5)]


@case
def division(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64", "int32", "int64")
    x, y = pairs(draw, [-7.5, -4, -1, 1, 2, 7.25], dtype)
    return [paddle.floor_divide(x, y), paddle.remainder(x, y), paddle.maximum(x, y), x * y - x]


@case
def pairs_of_special_values(draw: Draw) -> list[Tensor]:
    x, y = pairs(draw, SPECIALS, draw.choice("float32", "float64"))
    numbers = [paddle.fmax(x, y), paddle.fmin(x, y), paddle.atan2(x, y), paddle.heaviside(x, y)]
    truths = [x <= y, x >= y, x != y, paddle.isfinite(x), paddle.logical_xor(x, y)]
    return [*numbers, *truths]


@case
def closeness(draw: Draw) -> list[Tensor]:
    x, y = pairs(draw, [0, 1, 1.05, 2, np.nan], draw.choice("float32", "float64"))
    options = {"rtol": draw.choice(0.0, 0.1), "atol": 0.01, "equal_nan": draw.bool()}
    close = [paddle.isclose(x, y, **options), paddle.allclose(x, x, **options)]
    return [*close, paddle.equal_all(x[:2, :2], x[:2, :2]), paddle.equal_all(x, y[:2])]


@case
def bits(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("bool", "uint8", "int8", "int32", "int64")
    low = 0 if dtype == "uint8" else -100
    x, y = (draw.input([12], dtype, low=low, high=100) for _ in range(2))
    return [x & y, x | y, x ^ y, ~x]


@case(releases=["3.0.0", "3.3.1"])
def shifts(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("int8", "int16", "int32", "int64")
    x = draw.input([24], dtype, low=-100, high=100)
    distance = draw.input([24], dtype, low=-1, high=9)
    shifts = paddle.bitwise_left_shift, paddle.bitwise_right_shift
    return [shift(x, distance, draw.bool()) for shift in shifts]


@case
def activations(draw: Draw) -> list[Tensor]:
    x = floats(draw)
    names = "relu relu6 sigmoid log_sigmoid silu hardswish tanhshrink softsign mish selu"
    return [
        *(getattr(F, name)(x) for name in names.split()),
        F.gelu(x, draw.bool()),
        F.leaky_relu(x, draw.float(-1, 2)),
        F.elu(x, draw.float(-1, 2)),
        F.celu(x, draw.choice(-1.5, 0.5, 2.0)),
        F.hardsigmoid(x, draw.float(0, 1), draw.float(0, 1)),
        F.hardtanh(x, draw.float(-2, 0), draw.float(0, 2)),
        F.hardshrink(x, draw.float(0, 2)),
        F.softshrink(x, draw.float(0, 2)),
        F.thresholded_relu(x, draw.float(-1, 2)),
        F.softplus(x, draw.float(0.5, 2), draw.choice(1, 20)),
        F.softmax(x, -1),
        F.log_softmax(x, 0),
        paddle.stanh(x, draw.float(0, 2), draw.float(0, 2)),
        paddle.logit(x / 4, draw.float(0.01, 0.2)),
    ]


@case
def activations_by_channel(draw: Draw) -> list[Tensor]:
    layout = draw.choice("NCHW", "NHWC")
    x = draw.input([2, 6, 3, 6], dynamic=[0, 2])
    return [
        F.prelu(x, draw.weight([draw.choice(1, 6)]), layout),
        F.maxout(x, draw.choice(2, 3), 1 if layout == "NCHW" else -1),
        F.dropout(x, 0.3, training=False, mode="downscale_in_infer"),
    ]


@case(releases=["3.0.0", "3.3.1"])
def rrelu(draw: Draw) -> Tensor:
    return F.rrelu(floats(draw), draw.float(0, 0.2), draw.float(0.2, 0.9), training=False)
