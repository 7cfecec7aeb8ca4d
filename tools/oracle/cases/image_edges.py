"""Windows, scales and boxes that runtimes tend to place otherwise than Paddle 3."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from .detection import multiclass_nms, random_boxes


@case
def pools_of_images(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, *draw.ints(2, 4, 9)], dynamic=draw.choice([], [0], [0, 2, 3]))
    padding = draw.choice("SAME", draw.ints(2, 0, 1), draw.ints(4, 0, 1))
    window = (draw.ints(2, 2, 4), draw.ints(2, 1, 3), padding)
    ceil_mode, sizes = draw.bool(), draw.ints(2, 1, 5)
    return [
        F.max_pool2d(x, *window, ceil_mode=ceil_mode),
        F.avg_pool2d(x, *window, ceil_mode, exclusive=True),
        F.avg_pool2d(x, *window, ceil_mode, exclusive=False),
        F.adaptive_avg_pool2d(x, sizes),
        F.adaptive_max_pool2d(x, sizes),
    ]


@case
def suppression_of_ordinary_boxes(draw: Draw) -> list[Tensor]:
    """Their corners lie on a grid, so that overlaps meet the threshold and no gap is tiny."""
    boxes = draw.given(*(random_boxes(draw, [n, 12], 8).round() * 4 for n in (1, 2)))
    return multiclass_nms(draw, boxes, draw.input([1, 3, 12], low=0, high=1, dynamic=[0]), None)


@case
def sizes_by_a_decimal_scale(draw: Draw) -> Tensor:
    """Products that are whole, or as an f64 just short of that, such as 90 * 0.7."""
    sizes = [[draw.choice(5, 10), draw.choice(37, 50, 90, 100, 170, 180)] for _ in range(2)]
    x = draw.given(*(draw.array([1, 1, *run]) for run in sizes))
    scales = [draw.choice(0.7, 0.7, 0.58, 0.29, 0.6, 1.14, 1.15, 2.3, 1 / 3) for _ in range(2)]
    return F.interpolate(x, scale_factor=scales, mode=draw.choice("nearest", "bilinear"))


@case
def suppression_of_boxes_without_area(draw: Draw) -> list[Tensor]:
    """Two points overlap by NaN, so Paddle drops one. The second run has only plain boxes."""
    plain = random_boxes(draw, [1, 6])
    flat = plain.copy()
    flat[0, :3] = 5
    scores = draw.given(*(draw.array([1, 2, 6], low=0.85, high=1).round(1) for _ in range(2)))
    return multiclass_nms(draw, draw.given(flat, plain), scores, None)


@case
def suppression_at_the_threshold(draw: Draw) -> list[Tensor]:
    """The second box overlaps the first by a half, and the third not at all."""
    boxes = np.array([[0, 0, 4, 2], [0, 0, 2, 2], [8, 8, 9, 9]], "float32")
    x = draw.given(boxes, boxes[::-1].copy())
    return [paddle.vision.ops.nms(x, threshold) for threshold in (0.0, 0.5)]


@case
def scale_that_keeps_a_size(draw: Draw) -> Tensor:
    x = draw.input([1, 2, 5, 9, 5])
    return F.interpolate(x, scale_factor=[0.4, 1.1, 0.7], mode="trilinear", data_format="NCDHW")


@case(releases=["3.3.1"])
def size_just_short_of_a_whole(draw: Draw) -> Tensor:
    """50 * 1.14 is 57 as an f32, and a little less as an f64."""
    x = draw.given(draw.array([1, 1, 2, 50]), draw.array([1, 1, 2, 100]))
    return F.interpolate(x, scale_factor=[1.0, 1.14])


@case
def dilated_in_depth(draw: Draw) -> Tensor:
    x = draw.input([1, 2, 7, 4, 5], dynamic=[0])
    return F.conv3d(x, draw.weight([3, 2, 3, 1, 2]), padding=1, dilation=[2, 1, 2])


@case
def window_in_the_padding(draw: Draw) -> Tensor:
    return F.max_pool2d(draw.input([1, 2, 4, 3]), [2, 1], [2, 2], [0, 1])


@case
def cubic_to_one_column(draw: Draw) -> Tensor:
    return F.interpolate(draw.input([1, 2, 5, 6]), [2, 1], mode="bicubic")


@case(releases=["3.3.1"])
def scale_too_small_to_grow(draw: Draw) -> Tensor:
    x = draw.given(draw.array([1, 2, 5, 6]), draw.array([1, 2, 5, 20]))
    return F.interpolate(x, scale_factor=1.0625, mode="bilinear")


@case
def cubic_with_channels_last(draw: Draw) -> Tensor:
    x = draw.input([1, 4, 5, 2], dynamic=[1, 2])
    return F.interpolate(x, scale_factor=2, mode="bicubic", data_format="NHWC")


@case
def suppression_of_inverted_boxes_twice(draw: Draw) -> Tensor:
    """Both runs take the branch with Paddle's own rule. The first may spoil OpenCV's buffers."""
    boxes = draw.given(*(random_boxes(draw, [15], 3, least=-0.5) for _ in range(2)))
    return paddle.vision.ops.nms(boxes, 0.1)
