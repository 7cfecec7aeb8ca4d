"""Convolutions, pools and patches."""

from typing import Any

import paddle.nn.functional as F

from ..draw import Draw, Tensor, case

LAYOUTS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def image(draw: Draw, rank: int, layout: str, smallest: int = 5, channels: int = 4) -> Tensor:
    sizes = draw.ints(rank, smallest, 9)
    first = 1 if layout.endswith("C") else 2
    shape = [2, *sizes, channels] if first == 1 else [2, channels, *sizes]
    return draw.input(shape, dynamic=[0, *range(first, first + rank)] if draw.bool() else [])


def padding(draw: Draw, rank: int, most: int = 2) -> Any:
    return draw.choice("SAME", "VALID", draw.ints(rank, 0, most), draw.ints(2 * rank, 0, most))


@case
def conv(draw: Draw) -> Tensor:
    rank, groups = draw.int(1, 3), draw.choice(1, 2, 4)
    layout = draw.choice(*LAYOUTS[rank])
    return getattr(F, f"conv{rank}d")(
        image(draw, rank, layout),
        draw.weight([4, 4 // groups, *draw.ints(rank, 1, 3)]),
        draw.weight([4]) if draw.bool() else None,
        stride=draw.ints(rank, 1, 3),
        padding=padding(draw, rank),
        dilation=draw.ints(rank, 1, 2),
        groups=groups,
        data_format=layout,
    )


@case
def conv_transpose(draw: Draw) -> Tensor:
    rank, groups = draw.int(2, 3), draw.choice(1, 2, 4)
    layout = draw.choice(*LAYOUTS[rank])
    strides = draw.ints(rank, 1, 3)
    return getattr(F, f"conv{rank}d_transpose")(
        image(draw, rank, layout),
        draw.weight([4, draw.int(1, 2), *draw.ints(rank, 1, 4)]),
        stride=strides,
        padding=padding(draw, rank),
        output_padding=[draw.int(0, stride - 1) for stride in strides] if draw.bool() else 0,
        dilation=draw.ints(rank, 1, 2),
        groups=groups,
        data_format=layout,
    )


@case
def conv_transpose_to_size(draw: Draw) -> Tensor:
    x = draw.input([1, 2, 4, 5], dynamic=[0])
    size = [draw.int(7, 9) + 3, draw.int(10, 12) + 3]
    return F.conv2d_transpose(x, draw.weight([2, 3, 3, 3]), stride=3, padding=1, output_size=size)


@case
def pool(draw: Draw) -> list[Tensor]:
    rank = draw.int(2, 3)
    layout = draw.choice(*LAYOUTS[rank])
    x, pads = image(draw, rank, layout, smallest=2), padding(draw, rank, 1)
    options = {
        "kernel_size": draw.ints(rank, 2, 4),
        "stride": draw.ints(rank, 1, 3),
        "padding": pads,
        "ceil_mode": pads != "VALID" and draw.bool(),
        "data_format": layout,
    }
    average, largest = getattr(F, f"avg_pool{rank}d"), getattr(F, f"max_pool{rank}d")
    return [largest(x, **options), *(average(x, exclusive=e, **options) for e in (False, True))]


@case
def adaptive_pool(draw: Draw) -> list[Tensor]:
    rank = draw.int(1, 3)
    x, sizes = image(draw, rank, LAYOUTS[rank][0], smallest=2), draw.ints(rank, 1, 6)
    largest = getattr(F, f"adaptive_max_pool{rank}d")
    wanted = sizes if rank > 1 else sizes[0]
    average = getattr(F, f"adaptive_avg_pool{rank}d")(x, wanted)
    return [average, largest(x * 2, wanted), *largest(x.floor(), wanted, return_mask=True)]


@case
def pool_with_index_and_unpool(draw: Draw) -> list[Tensor]:
    rank = draw.int(2, 3)
    x = draw.input([2, 2, *draw.ints(rank, 5, 8)], dynamic=[0])
    options = {"kernel_size": draw.int(2, 3), "stride": draw.int(1, 2), "padding": draw.int(0, 1)}
    values, places = getattr(F, f"max_pool{rank}d")(x, return_mask=True, **options)
    unpool = getattr(F, f"max_unpool{rank}d")
    return [values, places, unpool(values, places, output_size=x.shape[2:], **options)]


@case(releases=["3.0.0", "3.3.1"])
def power_pool(draw: Draw) -> Tensor:
    x = image(draw, 2, "NCHW").abs()
    options = {"stride": draw.int(1, 2), "padding": draw.int(0, 1), "ceil_mode": draw.bool()}
    return F.lp_pool2d(x, draw.choice(1.0, 2.0, 2.5), 3, **options)


@case
def unfold_and_fold(draw: Draw) -> list[Tensor]:
    sizes = draw.ints(2, 6, 9)
    x = draw.input([2, 3, *sizes])
    options = {
        "kernel_sizes": draw.ints(2, 1, 3),
        "strides": draw.ints(2, 1, 3),
        "paddings": draw.ints(2, 0, 2),
        "dilations": draw.ints(2, 1, 2),
    }
    patches = F.unfold(x, **options)
    return [patches, F.fold(patches, sizes, **options)]
