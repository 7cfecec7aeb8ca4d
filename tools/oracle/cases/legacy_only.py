"""Ops, attributes and meanings that only Paddle 1.x and 2.x have."""

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.static.nn import sequence_pool

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, raw_op


def single(name: str, inputs: dict[str, Any], output: str = "Out", **attributes: Any) -> Tensor:
    return raw_op(name, inputs, {output: "float32"}, **attributes)[0]


def integers(draw: Draw, values: Any, dtype: str = "int32") -> Tensor:
    return draw.given(np.array(values, dtype))


def backward_bounds(draw: Draw) -> tuple[list[int], list[int], list[int]]:
    starts = [draw.choice(-9, -2, -1, 3, 4, 99), draw.int(0, 1)]
    ends = [draw.choice(-99, -6, -5, -4, -1, 0, 1), draw.int(2, 9)]
    return starts, ends, [-draw.int(1, 2), draw.int(1, 2)]


@case(releases=LEGACY)
def elementwise_at_axis(draw: Draw) -> Tensor:
    shape, axis = [2, 3, 4, 5], draw.int(0, 3)
    small = draw.input(shape[axis : draw.int(axis + 1, 4)], low=0.5)
    large = draw.input(shape, low=0.5, dynamic=[0] if axis else [])
    x, y = (large, small) if draw.bool() else (small, large)
    kind = draw.choice("add", "sub", "mul", "div", "max", "min", "pow")
    return single(f"elementwise_{kind}", {"X": x, "Y": y}, axis=axis)


@case(releases=LEGACY)
def mul(draw: Draw) -> Tensor:
    split = draw.int(1, 3)
    x = draw.input([2, 3, 2, 4], dynamic=range(split))
    inner = [3, 2, 4][split - 1 :]
    inner = inner if draw.bool() else [int(np.prod(inner))]
    y = draw.weight([*inner, *draw.choice([5], [2, 3])])
    return single("mul", {"X": x, "Y": y}, x_num_col_dims=split, y_num_col_dims=len(inner))


@case(releases=LEGACY)
def first_matmul(draw: Draw) -> Tensor:
    x, y = (draw.input(draw.choice([3], [3, 3], [2, 3, 3])) for _ in range(2))
    flags = {"transpose_X": x.ndim > 1 and draw.bool(), "transpose_Y": y.ndim > 1 and draw.bool()}
    return single("matmul", {"X": x, "Y": y}, alpha=draw.choice(1.0, 0.125), **flags)


@case(releases=LEGACY)
def reduce_everything(draw: Draw) -> Tensor:
    # Not amax: Paddle 2.6 ignores its reduce_all.
    name = "reduce_" + draw.choice("sum", "mean", "max", "min", "prod")
    x = draw.input([2, 3, 2], dynamic=[0])
    return single(name, {"X": x}, dim=[1], reduce_all=True, keep_dim=draw.bool())


@case(releases=LEGACY)
def first_interpolation(draw: Draw) -> Tensor:
    method, rank = draw.choice(
        ("linear", 3), ("bilinear", 4), ("nearest", 4), ("bicubic", 4), ("trilinear", 5)
    )
    inputs = {"X": draw.input([2, 3, 5, 4, 3][:rank], dynamic=[0, 2])}
    attributes: dict[str, Any] = {"scale": draw.choice(2.0, 1.5, 0.7, 2.3)}
    form = draw.choice("scale", "scale", "Scale", "OutSize", "sizes")
    if form == "Scale":
        inputs["Scale"] = draw.given(np.array([1.7], "float32"))
    elif form == "OutSize":
        inputs["OutSize"] = integers(draw, draw.ints(rank - 2, 2, 9))
    elif form == "sizes":
        attributes = {"out_d": 4, "out_h": 7, "out_w": 6}
    attributes |= {"align_corners": draw.bool(), "align_mode": draw.int(0, 1)}
    return single(f"{method}_interp", inputs, interp_method=method, **attributes)


@case(releases=LEGACY)
def first_layout_ops(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4], dynamic=[0])
    shaped = {"Out": "float32", "_XShape": "float32"}
    return [
        single("reshape", {"X": x}, shape=[0, -1]),
        single("transpose", {"X": x}, axis=[2, 0, 1]),
        single("expand", {"X": x}, expand_times=draw.ints(3, 1, 2)),
        single("crop", {"X": x, "Y": draw.input([1, 2, 2])}, offsets=[1, 0, 2]),
        single("fill_zeros_like", {"X": x}),
        single("minus", {"X": x, "Y": x * x}),
        *raw_op("flatten2", {"X": x}, shaped, axis=draw.int(0, 3)),
        *raw_op("top_k", {"X": x}, {"Out": "float32", "Indices": "int64"}, k=draw.int(1, 4)),
    ]


@case(releases=LEGACY)
def constants(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3], dynamic=[0])
    large = {"shape": [2], "dtype": 3, "value": 2.0**40, "str_value": str(2**40 + 1)}
    sizes = [integers(draw, [3]), integers(draw, [2])]
    like = {"shape": [4, 1], "input_dim_idx": 0, "output_dim_idx": 1, "value": 1.5}
    return [
        *raw_op("fill_constant", {}, {"Out": "int64"}, **large),
        single("fill_constant", {"ShapeTensorList": sizes}, str_value="-inf"),
        single("fill_constant", {"ValueTensor": x.mean().reshape([1])}, shape=[2, 2]),
        single("fill_constant_batch_size_like", {"Input": x}, **like),
        single("pow", {"X": x * x, "FactorTensor": draw.input([1], low=0.5)}),
    ]


@case(releases=LEGACY)
def strided_slice_backwards(draw: Draw) -> Tensor:
    inputs = {"Input": draw.input([5, 4], dynamic=draw.choice([], [0]))}
    starts, ends, strides = backward_bounds(draw)
    if draw.bool():
        inputs["EndsTensor"] = integers(draw, ends)
    bounds = {"starts": starts, "ends": ends, "strides": strides}
    return single("strided_slice", inputs, axes=[0, 1], infer_flags=[1, 1], **bounds)


@case(releases=LEGACY)
def strided_slice_with_an_index(draw: Draw) -> Tensor:
    x = draw.input([4, 5], dynamic=[0])
    index = draw.choice(-1, 1, None)
    if index is None:
        index = draw.given(np.array(-1, "int32"), np.array(draw.int(-3, 3), "int32"))
    return x[index, :: draw.choice(2, -1)]


@case(releases=LEGACY)
def reshape_of_nothing(draw: Draw) -> Tensor:
    x = draw.given(draw.array([3, 2, 4], low=0.5), np.zeros([3, 2, 4], "float32"))
    rows = paddle.nonzero(x[:, 0, 0])
    return paddle.gather_nd(x, rows).reshape([0, 0, 2, 2])


@case(releases=LEGACY)
def ragged_array(draw: Draw) -> Tensor:
    array, axis = paddle.tensor.create_array("float32"), draw.int(0, 1)
    for index in range(draw.int(1, 3)):
        shape = [2, index + 1] if axis else [index + 1, 2]
        paddle.tensor.array_write(draw.input(shape), paddle.full([1], index, "int64"), array)
    return paddle.tensor.manipulation.tensor_array_to_tensor(array, axis)[0]


@case(releases=LEGACY)
def einsum_with_ellipses(draw: Draw) -> Tensor:
    x = draw.input([2, 3, 4, 5][draw.int(0, 2) :])
    y = draw.input([2, 3, 5, 2][draw.int(0, 2) :])
    return paddle.einsum(draw.choice("...ij,...jk->...ik", "...ij,...jk->k...i"), x, y)


@case(releases=LEGACY)
def set_value_backwards(draw: Draw) -> Tensor:
    inputs = {"Input": draw.input([5, 4], dynamic=draw.choice([], [0]))}
    starts, ends, steps = backward_bounds(draw)
    if draw.bool():
        inputs["StartsTensorList"] = [integers(draw, [start]) for start in starts]
    inputs["ValueTensor"] = draw.input([1])
    return single("set_value", inputs, axes=[0, 1], starts=starts, ends=ends, steps=steps)


@case(releases=LEGACY)
def cross_entropy_of_probabilities(draw: Draw) -> list[Tensor]:
    x = F.softmax(draw.input([3, 4], dynamic=[0]))
    label = draw.input([3, 1], "int64", low=0, high=3, dynamic=[0])
    soft = F.softmax(draw.input([3, 4], dynamic=[0]))
    soft.stop_gradient = True
    outputs = {"Y": "float32", "_XShape": "float32", "_MatchX": "float32"}
    return [
        single("cross_entropy", {"X": x, "Label": label}, "Y", ignore_index=2),
        single("cross_entropy", {"X": x, "Label": soft}, "Y", soft_label=True),
        *raw_op("cross_entropy2", {"X": x, "Label": label}, outputs, ignore_index=1),
    ]


@case(releases=LEGACY)
def any_element(draw: Draw) -> list[Tensor]:
    x = draw.given(draw.array([3]), np.array([1, np.inf, draw.choice(0, np.nan)], "float32"))
    return [raw_op(name, {"X": x}, {"Out": "bool"})[0] for name in ("isinf", "isnan")]


@case(releases=LEGACY)
def first_multiclass_nms(draw: Draw) -> list[Tensor]:
    corners = draw.input([2, 6, 2], low=0, high=0.5)
    boxes = paddle.concat([corners, corners + 0.4], axis=2)
    # Nothing passes the threshold in the second run.
    scores = draw.given(draw.array([2, 3, 6], low=0, high=1), np.zeros([2, 3, 6], "float32"))
    inputs = {"BBoxes": boxes, "Scores": scores}
    limits = {"score_threshold": 0.3, "nms_top_k": 5, "keep_top_k": 4}
    return [
        single("multiclass_nms", inputs, **limits),
        *raw_op("multiclass_nms2", inputs, {"Out": "float32", "Index": "int32"}, **limits),
    ]


@case(releases=LEGACY)
def first_generate_proposals(draw: Draw) -> list[Tensor]:
    corners = draw.input([3, 3, 2, 2], low=0, high=20)
    inputs = {
        "Scores": draw.input([2, 2, 3, 3], low=0, high=1),
        "BboxDeltas": draw.input([2, 8, 3, 3], low=-1, high=1),
        "ImInfo": draw.given(np.array([[24, 30, 1.5], [32, 20, 0.5]], "float32")),
        "Anchors": paddle.concat([corners, corners + 6], 3),
        "Variances": draw.input([3, 3, 2, 4], low=0.5, high=1),
    }
    outputs = {"RpnRois": "float32", "RpnRoiProbs": "float32"}
    limits = {
        "pre_nms_topN": 12,
        "post_nms_topN": 5,
        "nms_thresh": 0.5,
        "min_size": 0.1,
        "eta": 1.0,
    }
    rois, scores = raw_op("generate_proposals", inputs, outputs, **limits)
    rois.desc.set_lod_level(1)
    return [rois, scores, sequence_pool(rois, "sum")]


@case(releases=LEGACY)
def lod_from_offsets(draw: Draw) -> Tensor:
    inputs = {"X": draw.input([5, 2])}
    if draw.bool():
        inputs["Y"] = integers(draw, [0, 1, 5])
    x = single("lod_reset", inputs, target_lod=[0, 2, 3, 5])
    x.desc.set_lod_level(1)
    return sequence_pool(x, "sum")


@case(releases=LEGACY)
def density_prior_box(draw: Draw) -> list[Tensor]:
    image = draw.input([1, 3, 32, 40], dynamic=[2, 3])
    inputs = {"Input": draw.input([1, 2, 3, 4], dynamic=[2, 3]), "Image": image}
    steps = draw.choice({}, {"step_w": 8.0, "step_h": 12.0})
    return raw_op(
        "density_prior_box",
        inputs,
        {"Boxes": "float32", "Variances": "float32"},
        variances=[0.1, 0.1, 0.2, 0.2],
        clip=draw.bool(),
        flatten_to_2d=draw.bool(),
        offset=draw.float(0, 1),
        fixed_sizes=[8.0, 20.0],
        fixed_ratios=draw.choice([1.0], [1.0, 2.0]),
        densities=draw.ints(2, 1, 3),
        **steps,
    )


@case(releases=LEGACY)
def iou_similarity(draw: Draw) -> Tensor:
    def boxes(count: int) -> Tensor:
        corners = draw.input([count, 2], low=0, high=3, dynamic=[0])
        return paddle.concat([corners, corners * 1.2 + 1], 1)

    return single("iou_similarity", {"X": boxes(3), "Y": boxes(4)}, box_normalized=draw.bool())


@case(releases=LEGACY)
def ranking_losses(draw: Draw) -> list[Tensor]:
    left, right = (draw.input([3, 1], dynamic=[0]) for _ in range(2))
    label = draw.input([3, 1], "int64", low=0, high=1, dynamic=[0])
    scores = draw.input([3, 4], dynamic=[0])
    target = label.astype("float32")
    return [
        single("rank_loss", {"Label": target, "Left": left, "Right": right}),
        single("bpr_loss", {"X": scores, "Label": label}, "Y"),
    ]


@case(releases=LEGACY)
def fused_fc(draw: Draw) -> Tensor:
    inputs = {"Input": draw.input([2, 3, 4], dynamic=[0]), "W": draw.weight([4, 5])}
    inputs["Bias"] = draw.weight([5])
    return single("fc", inputs, in_num_col_dims=2, activation_type=draw.choice("", "relu"))


@case(releases=LEGACY)
def fused_layers_on_weights(draw: Draw) -> list[Tensor]:
    layer = {"Input": draw.weight([3, 4]), "W": draw.weight([4, 5]), "Bias": draw.weight([5])}
    product = single("mul", {"X": draw.weight([3, 4]), "Y": draw.weight([4, 5])})
    x = draw.input([1])
    return [single("fc", layer) + x, product + draw.weight([5]) + x]
