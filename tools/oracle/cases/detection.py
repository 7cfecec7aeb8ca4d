"""Anchors, boxes, regions and their suppression."""

import numpy as np
from paddle.vision import ops

from ..draw import Draw, Tensor, case
from ..raw import PIR, raw_op


def random_boxes(draw: Draw, shape: list[int], extent: float = 20, least: float = 1) -> np.ndarray:
    near = draw.array([*shape, 2], low=0, high=extent / 2)
    return np.concatenate([near, near + draw.array([*shape, 2], low=least, high=extent)], -1)


def awkward_boxes(draw: Draw, shape: list[int]) -> np.ndarray:
    """Ordinary ones, or crowded ones that may be inverted, empty or under a pixel."""
    kind = draw.choice("ordinary", "ordinary", "tiny", "whole")
    if kind == "ordinary":
        return random_boxes(draw, shape, least=3)
    boxes = random_boxes(draw, shape, 3, least=-0.5)
    return boxes.round() if kind == "whole" else boxes


def counts(draw: Draw, first: list[int], second: list[int]) -> Tensor:
    return draw.given(np.array(first, "int32"), np.array(second, "int32"))


def multiclass_nms(draw: Draw, boxes: Tensor, scores: Tensor, rois_num: Tensor) -> list[Tensor]:
    return raw_op(
        "multiclass_nms3",
        {"BBoxes": boxes, "Scores": scores, "RoisNum": rois_num},
        {"Out": "float32", "Index": "int32", "NmsRoisNum": "int32"},
        score_threshold=draw.choice(-1.0, 0.05, 0.3, 0.3, 0.8, 2.0),
        nms_top_k=draw.choice(-1, 4, 9, 100),
        keep_top_k=draw.choice(-1, 3, 10, 100),
        nms_threshold=draw.choice(0.0, 0.1, 0.3, 0.45, 0.7, 0.9),
        normalized=draw.bool(),
        nms_eta=draw.choice(1.0, 1.0, 0.9),
        background_label=draw.int(-1, 3),
    )


@case
def multiclass_nms_of_batch(draw: Draw) -> list[Tensor]:
    sizes = [(draw.int(1, 2), draw.choice(12, 20)), (draw.int(1, 3), 20)]
    decimals = draw.choice(1, 6)  # One decimal makes ties.
    boxes = draw.given(*(awkward_boxes(draw, [n, m]) for n, m in sizes))
    scores = draw.given(*(draw.array([n, 3, m], low=0, high=1).round(decimals) for n, m in sizes))
    return multiclass_nms(draw, boxes, scores, None)


@case
def multiclass_nms_of_regions(draw: Draw) -> list[Tensor]:
    runs = [draw.ints(draw.int(1, 3), 2, 9), draw.choice([7], [4, 0, 8])]
    decimals = draw.choice(1, 6)
    boxes = draw.given(*(awkward_boxes(draw, [sum(run), 3]) for run in runs))
    scores = draw.given(*(draw.array([sum(run), 3], low=0, high=1).round(decimals) for run in runs))
    return multiclass_nms(draw, boxes, scores, counts(draw, *runs))


@case
def matrix_nms(draw: Draw) -> list[Tensor]:
    sizes = [(draw.int(1, 2), draw.choice(12, 20)), (draw.int(1, 3), 20)]
    out, rois_num, index = ops.matrix_nms(
        draw.given(*(awkward_boxes(draw, [n, m]) for n, m in sizes)),
        draw.given(*(draw.array([n, 3, m], low=0, high=1) for n, m in sizes)),
        score_threshold=draw.choice(0.05, 0.3, 0.9, 2.0),
        post_threshold=draw.choice(0.0, 0.2),
        nms_top_k=draw.choice(-1, 5, 100),
        keep_top_k=draw.choice(-1, 6, 100),
        use_gaussian=draw.bool(),
        gaussian_sigma=draw.float(0.5, 3),
        background_label=draw.int(-1, 2),
        normalized=draw.bool(),
        return_index=True,
    )
    return [out, rois_num, index]


@case
def nms(draw: Draw) -> Tensor:
    boxes = draw.given(awkward_boxes(draw, [15]), awkward_boxes(draw, [draw.choice(15, 30)]))
    return ops.nms(boxes, draw.choice(0.0, 0.3, 0.6, 1.0))


@case
def generate_proposals(draw: Draw) -> list[Tensor]:
    sizes = [(1, 3, 4), draw.choice((1, 3, 4), (2, 4, 3), (3, 3, 4))]
    results = ops.generate_proposals(
        draw.given(*(draw.array([n, 2, h, w], low=0, high=1) for n, h, w in sizes)),
        draw.given(*(draw.array([n, 8, h, w], high=draw.choice(1, 6)) for n, h, w in sizes)),
        draw.given(*(draw.array([n, 2], low=15, high=30).round() for n, _, _ in sizes)),
        draw.given(*(random_boxes(draw, [h, w, 2]) for _, h, w in sizes)),
        draw.given(*(draw.array([h, w, 2, 4], low=0.3, high=1) for _, h, w in sizes)),
        pre_nms_top_n=draw.choice(-1, 10, 100),
        post_nms_top_n=draw.choice(-1, 4, 100),
        nms_thresh=draw.choice(0.1, 0.5, 0.8),
        min_size=draw.choice(0.0, 4.0, 22.0),
        eta=draw.choice(1.0, 1.0, 0.9),
        pixel_offset=draw.bool(),
        return_rois_num=True,
    )
    return list(results)


@case
def distribute_fpn_proposals(draw: Draw) -> list[Tensor]:
    runs = [draw.ints(draw.int(1, 2), 1, 6), draw.choice([9], [4, 1, 8])]
    regions = draw.given(*(random_boxes(draw, [sum(run)], 200, -20).round(-1) for run in runs))
    lowest = draw.int(1, 3)
    levels = lowest, lowest + draw.int(1, 3), draw.int(2, 4), draw.choice(40, 80)
    return list(ops.distribute_fpn_proposals(regions, *levels, draw.bool(), counts(draw, *runs)))


@case
def collect_fpn_proposals(draw: Draw) -> list[Tensor]:
    images = draw.int(1, 2)
    levels = [[draw.ints(images, 3, 5), draw.ints(2, 3, 5)] for _ in range(draw.int(1, 3))]
    total = min(sum(sum(level[run]) for level in levels) for run in range(2))
    inputs = {
        "MultiLevelRois": [
            draw.given(*(random_boxes(draw, [sum(run)]) for run in level)) for level in levels
        ],
        "MultiLevelScores": [
            draw.given(*(draw.array([sum(run), 1]) for run in level)) for level in levels
        ],
        "MultiLevelRoIsNum": [counts(draw, *level) for level in levels],
    }
    outputs = {"FpnRois": "float32", "RoisNum": "int32"}
    return raw_op(
        "collect_fpn_proposals", inputs, outputs, post_nms_topN=draw.choice(total - 1, 99)
    )


def regions(draw: Draw, channels: int) -> list[Tensor]:
    """Features, boxes that may be tiny or stick out, and the count for each image."""
    runs = [draw.ints(draw.int(1, 2), 1, 3), draw.choice([4], [2, 0, 3], [2, 2], [0])]
    features = draw.given(*(draw.array([len(run), channels, 7, 6 + len(run)]) for run in runs))
    boxes = draw.given(*(random_boxes(draw, [sum(run)], 14, 0.2) - 3 for run in runs))
    return [features, boxes, counts(draw, *runs)]


@case
def roi_align(draw: Draw) -> Tensor:
    size, scale = tuple(draw.ints(2, 1, 3)), draw.choice(1.0, 0.5, 0.3)
    return ops.roi_align(*regions(draw, 2), size, scale, draw.int(-1, 2), draw.bool())


@case
def roi_pool(draw: Draw) -> Tensor:
    return ops.roi_pool(*regions(draw, 2), tuple(draw.ints(2, 1, 3)), draw.choice(1.0, 0.5, 0.3))


@case(releases=PIR)
def psroi_pool(draw: Draw) -> Tensor:
    height, width = draw.ints(2, 1, 3)
    inputs = regions(draw, draw.int(2, 3) * height * width)
    return ops.psroi_pool(*inputs, (height, width), draw.choice(1.0, 0.5, 0.25))


@case
def box_coder(draw: Draw) -> Tensor:
    priors = draw.parameter(random_boxes(draw, [5]))
    variance = [0.1, 0.1, 0.2, 0.3] if draw.bool() else draw.weight([5, 4], low=0.1)
    if draw.bool():
        targets = draw.given(random_boxes(draw, [3]), random_boxes(draw, [4]))
        return ops.box_coder(priors, variance, targets, "encode_center_size", draw.bool())
    axis = draw.int(0, 1)
    targets = draw.input([5, 5, 4], dynamic=[axis])
    return ops.box_coder(priors, variance, targets, "decode_center_size", draw.bool(), axis)


@case
def box_clip(draw: Draw) -> list[Tensor]:
    boxes = draw.given(*(random_boxes(draw, [n]) - 4 for n in (4, 6)), lod=[[0, 4], [0, 6]])
    info = draw.given(np.array([[21, 25, draw.choice(1, 2, 1.3)]], "float32"))
    return raw_op("box_clip", {"Input": boxes, "ImInfo": info}, {"Output": "float32"})


@case
def prior_box(draw: Draw) -> list[Tensor]:
    dynamic = draw.choice([], [0, 2, 3])
    small = draw.choice([2.0], [2.0, 5.0])
    results = ops.prior_box(
        draw.input([1, 2, 3, 4], dynamic=dynamic),
        draw.input([1, 3, 12, 20], dynamic=dynamic),
        small,
        draw.choice(None, [size * 2.5 for size in small]),
        draw.choice([1.0], [2.0, 0.5], [3.0, 1.0, 2.0]),
        flip=draw.bool(),
        clip=draw.bool(),
        steps=draw.choice([0.0, 0.0], [4.0, 3.0]),
        offset=draw.float(0, 1),
        min_max_aspect_ratios_order=draw.bool(),
    )
    return list(results)


@case
def anchor_generator(draw: Draw) -> list[Tensor]:
    return raw_op(
        "anchor_generator",
        {"Input": draw.input([1, 2, 3, 4], dynamic=draw.choice([], [2, 3]))},
        {"Anchors": "float32", "Variances": "float32"},
        anchor_sizes=draw.choice([32.0], [16.0, 48.0]),
        aspect_ratios=draw.choice([1.0], [0.5, 1.0, 2.0]),
        variances=[0.1, 0.1, 0.2, 0.2],
        stride=draw.choice([16.0, 16.0], [8.0, 12.0]),
        offset=draw.float(0, 1),
    )


@case
def yolo_box(draw: Draw) -> list[Tensor]:
    anchors, classes, iou_aware = draw.int(1, 3), draw.int(1, 3), draw.bool()
    dynamic = draw.choice([], [0], [0, 2, 3])
    results = ops.yolo_box(
        draw.input([1, anchors * (5 + classes + iou_aware), 3, 4], dynamic=dynamic),
        draw.input([1, 2], "int32", low=30, high=90, dynamic=dynamic[:1]),
        draw.ints(2 * anchors, 4, 30),
        classes,
        draw.choice(0.0, 0.01, 0.5),
        draw.choice(8, 32),
        clip_bbox=draw.bool(),
        scale_x_y=draw.choice(1.0, 1.2),
        iou_aware=iou_aware,
        iou_aware_factor=draw.float(0.1, 0.9),
    )
    return list(results)


@case
def deformable_conv(draw: Draw) -> Tensor:
    kernel, stride, dilation = draw.ints(2, 1, 3), draw.ints(2, 1, 2), draw.ints(2, 1, 2)
    padding, groups, offset_groups = draw.ints(2, 0, 2), draw.int(1, 2), draw.int(1, 2)
    sizes = [(1, 6, 7), draw.choice((1, 6, 7), (2, 8, 5))]

    def per_tap(count: int, low: float, high: float) -> Tensor:
        runs = []
        for n, *size in sizes:
            span = np.add(size, np.multiply(padding, 2)) - np.subtract(kernel, 1) * dilation - 1
            shape = [n, count * offset_groups * kernel[0] * kernel[1], *(span // stride + 1)]
            runs.append(draw.array(shape, low=low, high=high))
        return draw.given(*runs)

    return ops.deform_conv2d(
        draw.given(*(draw.array([n, 4, h, w]) for n, h, w in sizes)),
        per_tap(2, -3, 3),
        draw.weight([6, 4 // groups, *kernel]),
        draw.weight([6]) if draw.bool() else None,
        stride,
        padding,
        dilation,
        offset_groups,
        groups,
        per_tap(1, 0, 1) if draw.bool() else None,
    )


@case(compare="rows")
def multiclass_nms_of_polygons(draw: Draw) -> list[Tensor]:
    """Stars, which are seldom convex."""
    corners = draw.choice(4, 4, 8)

    def polygons(batch: int) -> np.ndarray:
        angles = (np.arange(corners) + draw.array([batch, 12, corners], low=0, high=0.8)) / corners
        points = draw.array(angles.shape, low=2, high=5) * np.exp(2j * np.pi * angles)
        centers = draw.array([batch, 12, 1, 2], low=0, high=12)
        points = np.stack([points.real, points.imag], -1)[:, :, :: draw.choice(1, -1)] + centers
        return points.reshape(batch, 12, -1).astype("float32")

    boxes = draw.given(polygons(1), polygons(2))
    scores = draw.input([1, 2, 12], low=0, high=1, dynamic=[0])
    settings = {"score_threshold": 0.1, "nms_top_k": -1, "keep_top_k": draw.choice(-1, 9)}
    settings |= {
        "nms_threshold": draw.choice(0.0, draw.float(0.05, 0.4)),
        "normalized": draw.bool(),
    }
    settings |= {"nms_eta": 1.0, "background_label": -1}
    inputs = {"BBoxes": boxes, "Scores": scores, "RoisNum": None}
    outputs = {"Out": "float32", "Index": "int32", "NmsRoisNum": "int32"}
    return raw_op("multiclass_nms3", inputs, outputs, **settings)
