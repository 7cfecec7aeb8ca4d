"""Ops whose form or meaning differs between Paddle's releases, and ops that older ones lack."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import _C_ops

from ..draw import Draw, Tensor, case
from ..raw import NEWEST, is_legacy, raw_op

SINCE_3_2 = ["3.2.2", "3.3.1"]


def with_nans(draw: Draw, shape: list[int], dynamic_axis: int) -> Tensor:
    longer = [size + (axis == dynamic_axis) for axis, size in enumerate(shape)]
    runs = [draw.array(sizes) for sizes in (shape, longer)]
    return draw.given(*(np.where(run > 1.7, np.float32("nan"), run) for run in runs))


def some_axes(draw: Draw, rank: int) -> list[int]:
    return [axis - rank * draw.bool() for axis in range(rank) if draw.bool()]


@case
def round_halves(draw: Draw) -> Tensor:
    dtype = draw.choice("float32", "float64")
    decimals = draw.choice(0, 0, -1, 1)
    edges = [0.49999997, -0.49999997, -0.2, 1.25, -15.0, 25.0]
    if decimals == 0:  # Otherwise their last bit depends on how a runtime divides by 10.
        edges += [8388607.5, 8388609.0]
    x = draw.given(np.array([*np.arange(-4, 4, 0.5), *edges], dtype))
    rounded = paddle.round(x, decimals) if decimals else paddle.round(x)
    return rounded - x  # Or the large values would hide an error of one.


@case
def cast_through_float16(draw: Draw) -> list[Tensor]:
    """Gives the error of each cast relative to its value, which would otherwise go unnoticed."""
    ties = [2049, 2051, 2055, 4095, 1 + 2**-11, 3 * 2**-25, 2**-25, 2**-14 - 2**-25, 65504]
    values = np.array([*ties, *10 ** draw.array([200], "float64", -9, 4.8)])
    x = draw.given((values * np.sign(draw.array(values.shape))).astype("float32"))
    large = draw.given(np.array([65505, 65519, 65520, -1e38, 0], "float32"))
    overflows = paddle.isinf(large.astype("float16").astype("float32"))
    moved = paddle.assign(x.astype("float16"))
    return [
        x.astype("float16").astype("float32") / x - 1,
        overflows,
        moved.astype("float32") / x - 1,
    ]


@case
def grid_sample_on_halves(draw: Draw) -> Tensor:
    sizes = [draw.choice(1, 2, 4, 5) for _ in range(draw.int(2, 3))]
    x = draw.input([1, 2, *sizes], dynamic=[-1] * draw.bool())
    steps = draw.array([1, *[4] * len(sizes), len(sizes)], "int32", -14, 14)
    grid = draw.given((steps / 8).astype("float32"))
    padding = draw.choice("zeros", "border", "reflection")
    return F.grid_sample(x, grid, "nearest", padding, draw.bool())


@case
def kthvalue_in_every_release(draw: Draw) -> list[Tensor]:
    x = draw.input([5, 6, 7], dynamic=[draw.axis(3)])
    return list(paddle.kthvalue(x, draw.int(1, 5), draw.axis(3), draw.bool()))


@case
def widened_activations(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 4], low=0, high=1, dynamic=[0])
    return [
        F.leaky_relu(x - 0.5, draw.float(0, 2)),
        F.softplus(x, draw.float(0.5, 3), draw.float(0, 2)),
        paddle.logit(x, draw.float(0.01, 0.3)),
    ]


@case
def interpolate_by_inexact_scale(draw: Draw) -> Tensor:
    x = draw.input([1, 2, draw.choice(5, 10, 20), draw.choice(10, 30, 50)], dynamic=[0])
    scales = [draw.choice(0.58, 0.7, 0.85, 0.9, 1.06, 1.1, 1.14, 1.45, 2.1, 2.3) for _ in range(2)]
    return F.interpolate(x, scale_factor=scales, mode=draw.choice("nearest", "bilinear", "bicubic"))


@case(releases=NEWEST)
def in_place_activations(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 4], dynamic=[0]) * 2
    before = paddle.tanh(x)
    x = _C_ops.silu_(x) if draw.bool() else _C_ops.leaky_relu_(x, draw.float(0, 1))
    return [before, x + 1]


@case(releases=NEWEST)
def linear_v2(draw: Draw) -> Tensor:
    x = draw.input([*draw.ints(draw.int(1, 3), 1, 3), 4], dynamic=[0])
    transposed = draw.bool()
    weight = draw.weight([5, 4] if transposed else [4, 5])
    return _C_ops.linear_v2(x, weight, draw.weight([5]), transposed)


@case(releases=["3.1.1", *SINCE_3_2])
def masked_fill_broadcast(draw: Draw) -> Tensor:
    shapes = [([2, 3, 4], [2, 3, 4]), ([2, 3, 4], [2, 1, 4]), ([2, 1, 4], [2, 3, 1])]
    x_shape, mask_shape = draw.choice(*shapes)
    dynamic = [0] * draw.bool()
    dtype = draw.choice("float32", "int64")
    x = draw.input(x_shape, dtype, dynamic=dynamic)
    mask = draw.input(mask_shape, "bool", dynamic=dynamic)
    fill = draw.int(-9, 9) if draw.bool() else draw.input(draw.choice([], [1], [4]), dtype)
    return paddle.masked_fill(x, mask, fill)


@case(releases=SINCE_3_2)
def median_of_one_axis(draw: Draw) -> Tensor:
    x = with_nans(draw, draw.ints(3, 1, 5), draw.int(0, 2))
    axis = draw.choice(None, draw.axis(3), draw.axis(3))
    return paddle.median(x, axis, draw.bool(), draw.choice("avg", "min"))


@case(releases=SINCE_3_2)
def median_of_integers(draw: Draw) -> Tensor:
    x = draw.input(draw.ints(3, 1, 4), "int64", low=-9, high=9, dynamic=[draw.axis(3)])
    return _C_ops.median(x, some_axes(draw, 3), draw.bool(), draw.choice("avg", "min"))[0]


@case(releases=SINCE_3_2)
def range_with_its_end(draw: Draw) -> Tensor:
    dtype = draw.choice("float32", "float64", "int64")
    step = draw.choice(1, 3, -2) if dtype == "int64" else draw.choice(0.1, 0.25, -0.3, 2.0)
    start = draw.int(-3, 3)
    ends = [np.array([start + step * draw.int(0, 9)], dtype) for _ in range(2)]
    x = draw.given(*ends)
    return paddle.range(start, x if draw.bool() else ends[0].item(), step, dtype) + x


@case(releases=NEWEST)
def var_and_std(draw: Draw) -> Tensor:
    x = draw.input(draw.ints(3, 2, 4), draw.choice("float32", "float64"), dynamic=[draw.axis(3)])
    function = draw.choice(_C_ops.var, _C_ops.std)
    return function(x, some_axes(draw, 3), draw.bool(), draw.bool(), draw.choice(0.0, 1.0, 2.5))


@case(releases=NEWEST)
def nansum_as_one_op(draw: Draw) -> Tensor:
    x = with_nans(draw, [3, 4, 5], 0)
    return _C_ops.nansum(x, some_axes(draw, 3), draw.choice(x.dtype, paddle.float64), draw.bool())


@case(releases=NEWEST)
def trunc_divide(draw: Draw) -> Tensor:
    dtype = draw.choice("float32", "int64")
    x = draw.input([3, 4], dtype, low=-20, high=20, dynamic=[0])
    return _C_ops.trunc_divide(x, draw.input([4], dtype, low=1, high=4))


@case(releases=NEWEST)
def rint(draw: Draw) -> Tensor:
    return _C_ops.rint(paddle.floor(draw.input([4, 5], dynamic=[0]) * 4) / 2)


@case(releases=NEWEST)
def slogdet_v2(draw: Draw) -> list[Tensor]:
    return list(_C_ops.slogdet_v2(draw.input([*draw.ints(draw.int(0, 2), 1, 3), 3, 3])))


@case
def interpolate_any_size_by_inexact_scale(draw: Draw) -> Tensor:
    x = draw.given(draw.array([1, 1, 10, 50]), draw.array([1, 1, draw.choice(5, 30), 10]))
    scales = [draw.choice(0.58, 0.7, 0.85, 0.9, 1.06, 1.1, 1.45, 1.9, 2.3) for _ in range(2)]
    given = draw.given(np.array(scales, "float32")) if draw.int(0, 3) == 0 else scales
    return F.interpolate(x, scale_factor=given, mode=draw.choice("nearest", "nearest", "bilinear"))


@case
def interpolate_to_one_element(draw: Draw) -> Tensor:
    rank = draw.choice(1, 3)
    x = draw.input([1, 2, *[3] * rank], dynamic=[-1])
    options = {"mode": "linear", "data_format": "NCW"} if rank == 1 else {"mode": "trilinear"}
    options.setdefault("data_format", "NCDHW")
    if draw.bool():
        return F.interpolate(x, scale_factor=[draw.choice(0.4, 0.5)] * rank, **options)
    sizes = draw.given(*(np.array([2, 1, last][-rank:], "int32") for last in (1, 3)))
    return F.interpolate(x, sizes, **options)


@case
def equality_of_near_floats(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64")
    values = np.array([0, 1e-9, -5e-9, 2e-8, 1, np.inf, np.nan], dtype)
    x, y = draw.given(values[:, None]), draw.given(values)
    return [paddle.equal(x, y), paddle.not_equal(x, y)]


@case
def equality_of_near_tensors(draw: Draw) -> list[Tensor]:
    values = np.array([[0, 1, np.inf], [2, 0, 3]], draw.choice("float32", "float64"))
    x = draw.given(values)
    others = [values, values + 1e-9, values + 1, values.reshape(3, 2), values[:1]]
    return [paddle.equal_all(x, draw.given(other)) for other in others]


@case
def digamma_and_angle_of_special_values(draw: Draw) -> list[Tensor]:
    values = np.array([0, -0.0, 1e-3, 2.5, np.nan], draw.choice("float32", "float64"))
    x = draw.given(values)
    return [paddle.digamma(x), paddle.angle(x)]


@case
def shrink_at_the_threshold(draw: Draw) -> Tensor:
    x = draw.given(np.arange(-2, 2, 0.25, draw.choice("float32", "float64")))
    return F.hardshrink(x, draw.choice(0.5, 1.25))


@case
def trace_by_descending_axes(draw: Draw) -> Tensor:
    x = draw.input([3, 4, 5], dynamic=[0])
    return paddle.trace(x, draw.choice(-1, 1, 2), draw.choice(2, -1), draw.choice(0, -2))


@case
def truncated_or_rounded_bfloat16(draw: Draw) -> Tensor:
    values = np.array(
        [257, 259, 1 + 3 * 2**-8, 2, 3.3e38, *10 ** draw.array([99], low=-30, high=30)]
    )
    x = draw.given((values * np.sign(draw.array(values.shape))).astype("float32"))
    return x.astype("bfloat16").astype("float32") / x - 1


@case
def integers_of_changing_width(draw: Draw) -> Tensor:
    x = draw.input([3, 4], "int32", low=1, high=9, dynamic=[0])
    options = [
        lambda: paddle.cumsum(x, 1),
        lambda: paddle.cumprod(x, 1),
        lambda: paddle.divide(x, x.flip(0)),
        lambda: paddle.clip(x, 1.5, 6.5),
        lambda: paddle.floor(x),
        lambda: paddle.scale(x, 2.5, 0.5),
    ]
    return draw.choice(*options)()


@case
def rank_of_a_matrix(draw: Draw) -> Tensor:
    return paddle.linalg.matrix_rank(draw.input([2, 4, 3], dynamic=[0]))


@case
def squeeze_that_keeps_its_axis(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 1, 3], dynamic=[1]).squeeze(1).tanh()
    return [paddle.shape(x), x.flatten()]


@case(releases=SINCE_3_2)
def dtypes_that_gained_kernels(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("uint8", "int16")
    x = draw.input([3, 4], dtype, low=0, high=99, dynamic=[0])
    index = draw.input([3, 2], "int64", low=0, high=2, dynamic=[0])
    return [
        _C_ops.ceil(x),
        _C_ops.round(index * 57, draw.choice(0, -1)),
        _C_ops.tile(x, [1, 2]),
        _C_ops.cumsum(x, 1, False, False, False),
        _C_ops.argsort(x, 1, False, True)[0],
        _C_ops.take_along_axis(x, index, 1),
        _C_ops.index_select(x.astype("int32") > 50, index[0], 1),
    ]


@case
def interpolate_static_size_by_fed_scale(draw: Draw) -> Tensor:
    scales = draw.given(np.array([1.1, 0.7], "float32"), np.array([0.9, 1.9], "float32"))
    return F.interpolate(draw.input([1, 1, 10, 50]), scale_factor=scales)


@case
def expand_as_with_a_stale_shape(draw: Draw) -> list[Tensor]:
    """Releases differ on whether the attribute or the second operand gives the shape."""
    x = draw.input([2, 1])
    y = paddle.expand(x, draw.given(np.int32([2, 3]), np.int32([2, 4])))
    if is_legacy():
        inputs = {"X": x, "Y": y}
        return [*raw_op("expand_as_v2", inputs, {"Out": "float32"}, target_shape=[2, 2]), y * 2]
    return [_C_ops.expand_as(x, y, [2, 2]), y * 2]
