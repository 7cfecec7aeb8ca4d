"""Ops that few models use, most of them reached through no public function."""

import numpy as np
import paddle.nn.functional as F
from paddle import _C_ops

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, NEWEST, PIR, raw_op
from .convolution import LAYOUTS, image


@case(releases=NEWEST)
def antialiased_interpolation(draw: Draw) -> Tensor:
    layout = draw.choice(*LAYOUTS[2])
    x = image(draw, 2, layout, channels=2)
    sizes = [draw.int(1, 14) for _ in range(2)]
    scales = [draw.choice(0.25, 0.4, 0.7, 1.0, 1.1, 1.1, 1.5) for _ in range(2)]
    target = draw.choice(
        {"size": sizes}, {"size": draw.given(np.array(sizes, "int32"))}, {"scale_factor": scales}
    )
    options = {"mode": draw.choice("bilinear", "bicubic"), "align_corners": draw.bool()}
    return F.interpolate(x, **target, **options, data_format=layout, antialias=True)


@case(releases=PIR)
def fractional_max_pool(draw: Draw) -> Tensor:
    rank = draw.int(2, 3)
    x = image(draw, rank, LAYOUTS[rank][0], smallest=6, channels=2)
    kernel = draw.ints(rank, 1, 3) if draw.bool() else None
    pool = getattr(F, f"fractional_max_pool{rank}d")
    return pool(x, draw.ints(rank, 2, 4), kernel, draw.float(0.05, 0.95), draw.bool())


@case(releases=LEGACY)
def click_features(draw: Draw) -> Tensor:
    x = draw.input([3, 5], low=0, high=9, dynamic=[0])
    inputs = {"X": x, "CVM": draw.input([3, 2], dynamic=[0])}
    return raw_op("cvm", inputs, {"Y": "float32"}, use_cvm=draw.bool())


@case(releases=NEWEST)
def view_shape(draw: Draw) -> Tensor:
    x = draw.input([2, 3, 4], dynamic=[0])
    view = _C_ops.view_shape(x + 1, draw.choice([-1], [4, -1], [-1, 2, 6]))
    # Paddle's kernel gives the view its operand's shape, against the type that it declares.
    return view.reshape([-1, 3]) * 2


@case
def resized_position_embedding(draw: Draw) -> Tensor:
    table = draw.input([1, 5, 5, 3]).transpose([0, 3, 1, 2])
    sizes = draw.ints(2, 2, 8)
    given = draw.given(np.array(sizes, "int32")) if draw.bool() else sizes
    return F.interpolate(table, given, mode="bicubic").transpose([0, 2, 3, 1])


@case(releases=PIR)
def pool_by_infinity_norm(draw: Draw) -> Tensor:
    x = image(draw, 2, "NCHW")
    return F.lp_pool2d(x, float("inf"), draw.int(2, 3), 2, draw.int(0, 1), draw.bool())
