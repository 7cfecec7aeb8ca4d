"""Reductions, scans, ranking and counting."""

import numpy as np
import paddle

from ..draw import Draw, Tensor, case
from ..raw import PIR, raw_op
from ..tensors import ANY, FLOATS, INDICES, NUMBERS, Sizes, fed, maybe_fed, maybe_fed_list


@case
def sum_of_any(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 0)
    axes = maybe_fed_list(draw, sizes.axes(0)) if sizes.rank else None
    return paddle.sum(sizes.input(ANY), axes, draw.choice(None, None, *NUMBERS), draw.bool())


@case
def large_integers(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 2)
    x, axis = sizes.input(["int64"], 2**56, 2**57), sizes.axis()
    factors = sizes.input(["int64"], 1100, 1400)
    return x.sum(axis), x.max(axis), x.min(), x.cumsum(axis), x.argsort(axis), factors.prod(axis)


@case
def reduce_numbers(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 0, 3)
    x, axes, keep = sizes.input(NUMBERS, -1.5, 1.5), sizes.axes(0) or None, draw.bool()
    reducers = paddle.max, paddle.min, paddle.amax, paddle.amin, paddle.prod
    return [reducer(x, axes, keep) for reducer in reducers]


@case
def reduce_floats(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=2)
    x, axes, keep = sizes.input(), sizes.axes(0) or None, draw.bool()
    spreads = [spread(x, axes, draw.bool(), keep) for spread in (paddle.var, paddle.std)]
    return paddle.mean(x, axes, keep), paddle.logsumexp(x, axes, keep), spreads


@case
def all_and_any(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 0, 3)
    x, axes, keep = sizes.input(["bool"]), sizes.axes(0) or None, draw.bool()
    return paddle.all(x, axes, keep), paddle.any(x, axes, keep)


@case
def norms(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 2), draw.choice(*FLOATS)
    x, order = sizes.input([dtype]), draw.choice(0, 1, 2, 3, 0.5, -1, np.inf, -np.inf)
    return [
        paddle.linalg.norm(x, order, sizes.axis(), draw.bool()),
        paddle.linalg.norm(x, "fro", sizes.axes(2)[:2], draw.bool()),
        paddle.dist(x, draw.input([1], dtype), order),
        paddle.renorm(x, draw.choice(1.0, 2.0, 3.0), sizes.axis(), draw.float(1, 9)),
    ]


@case(releases=["3.3.1"])
def reduce_as(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2)
    x = sizes.input(["float32"])
    sizes.fix(sizes.axis(), 1)
    return paddle.reduce_as(x, sizes.input(["float32"])[0])


@case
def running_sums(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    x, axis = sizes.input(NUMBERS, -2, 2), sizes.axis()
    sums = paddle.cumsum(x, maybe_fed(draw, axis) if draw.bool() else None)
    return (
        sums,
        paddle.cumprod(x, axis),
        paddle.logcumsumexp(sizes.input() * 30, draw.choice(None, axis)),
    )


@case
def running_extremes(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    x = sizes.with_nans() if draw.bool() else sizes.input(NUMBERS, -2, 2)
    return draw.choice(paddle.cummax, paddle.cummin)(x, sizes.axis(), draw.choice(*INDICES))


@case
def arg_extremes(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    axis = draw.choice(None, sizes.axis(), sizes.axis())
    find = draw.choice(paddle.argmax, paddle.argmin)
    return find(sizes.input(NUMBERS), axis, draw.bool(), draw.choice(*INDICES))


@case
def sort_and_mode(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, axis, descending = sizes.input(NUMBERS, -2, 2), sizes.axis(), draw.bool()
    ordered = paddle.sort(x, axis, descending), paddle.argsort(x, axis, descending)
    return ordered, paddle.mode(x, axis, draw.bool())


@case
def topk_and_kthvalue(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, axis = sizes.input(NUMBERS, -1e8, 1e8), sizes.axis()
    k = draw.int(1, sizes.dims[axis])
    return paddle.topk(x, maybe_fed(draw, k), axis, draw.bool()), paddle.kthvalue(
        x, k, axis, draw.bool()
    )


@case(releases=PIR)
def nanmedian(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    return paddle.nanmedian(sizes.with_nans(), sizes.axes(0) or None, draw.bool())


@case(releases=["3.3.1"])
def median(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    x = sizes.with_nans() if draw.bool() else sizes.input()
    find = draw.choice(paddle.median, paddle.nanmedian)
    return find(x, sizes.axis(), draw.bool(), draw.choice("avg", "min"))


@case
def searchsorted(draw: Draw) -> Tensor:
    dtype, batch, length = draw.choice(*NUMBERS), draw.choice([], [2]), draw.choice(1, 5, 40)
    runs = (
        np.sort(draw.array([*batch, size], dtype, -9, 9)) for size in (length, length + draw.bool())
    )
    values = draw.input([2, 6], dtype, low=-11, high=11, dynamic=[1])
    return paddle.searchsorted(draw.given(*runs), values, draw.bool(), draw.bool())


@case
def unique(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 2)
    x = sizes.input(INDICES, 0, 1).astype(draw.choice(*NUMBERS))
    axis, dtype = draw.choice(None, draw.int(0, sizes.rank - 1)), draw.choice(*INDICES)
    runs = paddle.unique_consecutive(x, True, True, axis, dtype)
    return paddle.unique(x, True, True, True, axis, dtype), runs


@case
def bincount(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 1, least=4)
    bins, weights = sizes.input(INDICES, 0, 5), sizes.input(NUMBERS) if draw.bool() else None
    return paddle.bincount(bins, weights, draw.int(0, 9))


@case
def histogram(draw: Draw) -> Tensor:
    bounds = draw.choice((0, 0), (-2, 3))
    return paddle.histogram(Sizes(draw).input(NUMBERS), draw.int(1, 7), *bounds)


@case(releases=["3.3.1"])
def weighted_histogram(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2, least=3)
    x, weights = sizes.input(["float32"]), sizes.input(["float32"], 0, 2) if draw.bool() else None
    return paddle.histogram(x, draw.int(1, 7), -2.5, 3.0, weights, draw.bool())


@case
def rank_zero(draw: Draw) -> Tensor:
    x, axis = fed(draw, draw.float(-2, 2), "float32"), draw.choice(0, -1)
    ops = (
        paddle.sum,
        paddle.prod,
        paddle.cumsum,
        paddle.argmax,
        paddle.argsort,
        paddle.mode,
    )
    return [op(x, axis) for op in ops], paddle.topk(x, 1, axis), paddle.flatten(x)


@case
def scan_directions(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    inputs, axis = {"X": sizes.input(["float32"], -2, 2)}, sizes.axis()
    order = {"flatten": False, "exclusive": draw.bool(), "reverse": draw.bool()}
    name = draw.choice("cumsum", "logcumsumexp")
    return paddle.clip(raw_op(name, inputs, {"Out": "float32"}, axis=axis, **order)[0], -99)


@case
def counted_ones(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4], "int64", dynamic=[0, 1])
    ones = paddle.ones_like(x)
    return [x + paddle.cumsum(ones, axis) for axis in (1, draw.axis(3))]


@case(releases=PIR)
def cumprod_directions(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    return paddle._C_ops.cumprod(sizes.input(NUMBERS), sizes.axis(), draw.bool(), draw.bool())


@case
def whole_tensor_norms(draw: Draw) -> Tensor:
    inputs, out = {"X": Sizes(draw).input(["float32"])}, {"Out": "float32"}
    clipped = raw_op("clip_by_norm", inputs, out, max_norm=draw.float(1, 9))
    return clipped, raw_op("squared_l2_norm", inputs, out), raw_op("l1_norm", inputs, out)
