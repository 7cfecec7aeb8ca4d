"""Legacy ops that no layer of Paddle 2.6 emits, or that few models have."""

from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.static.nn import sequence_pool

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, raw_op
from .legacy_only import single


def first_of(name: str, inputs: dict[str, Any], outputs: str, **attributes: Any) -> Tensor:
    """The first of several float results."""
    return raw_op(name, inputs, dict.fromkeys(outputs.split(), "float32"), **attributes)[0]


def one_sequence(draw: Draw, width: int) -> Tensor:
    return draw.given(draw.array([3, width]), draw.array([5, width]), lod=[[0, 3], [0, 5]])


@case(releases=LEGACY)
def parts_of_rows(draw: Draw) -> list[Tensor]:
    rows = [draw.input([2, 5], dynamic=[0]) for _ in range(2)]
    span = {"start_index": draw.int(0, 2), "length": draw.choice(-1, 2)}
    return [single(name, {"X": rows}, **span) for name in ("partial_sum", "partial_concat")]


@case(releases=LEGACY)
def first_rearrangements(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4, 3, 2], dynamic=[0])
    return [
        single("reverse", {"X": x}, axis=draw.choice([0], [-1, 1])),
        single("shuffle_channel", {"X": x}, group=draw.choice(1, 2, 4)),
        single("sum", {"X": [x, x.tanh(), x][: draw.int(1, 3)]}),
        single("mean", {"X": x}),
        raw_op("is_empty", {"X": x}, {"Out": "bool"})[0],
    ]


@case(releases=LEGACY)
def first_fills(draw: Draw) -> list[Tensor]:
    x = draw.input([3], dynamic=[0])
    return [
        single("fill_zeros_like2", {"X": x}),
        single("increment", {"X": draw.input([1])}, step=draw.float(-2, 2)),
    ]


@case(releases=LEGACY)
def activations_with_constants(draw: Draw) -> list[Tensor]:
    inputs = {"X": draw.input([3, 4], low=-8, high=8, dynamic=[0])}
    return [single("soft_relu", inputs, threshold=draw.float(1, 9)), single("swish", inputs)]


@case(releases=LEGACY)
def position_encoding(draw: Draw) -> Tensor:
    x = draw.input([2, 3, draw.choice(2, 6)], dynamic=[0, 1])
    return single("add_position_encoding", {"X": x}, alpha=0.5, beta=draw.float(0, 2))


@case(releases=LEGACY)
def first_normalizations(draw: Draw) -> list[Tensor]:
    x, layout = draw.input([2, 4, 3, 4], dynamic=[0]), draw.choice("NCHW", "NHWC", "AnyLayout")
    affine = {"X": x, "Scale": draw.weight([4]), "Bias": draw.weight([4])}
    local = {"n": draw.choice(1, 3, 5), "k": 1.5, "alpha": 0.3, "data_format": layout}
    return [
        single("affine_channel", affine, data_layout=layout),
        first_of("lrn", {"X": x}, "Out _MidOut", **local),
        first_of("norm", {"X": x}, "Out _Norm", axis=draw.axis(4), epsilon=0.1),
    ]


@case(releases=LEGACY)
def spectral_norm(draw: Draw) -> Tensor:
    axis = draw.int(0, 1)
    inputs = {"Weight": draw.input([3, 3, 2]), "U": draw.weight([3]), "V": draw.weight([6])}
    return single("spectral_norm", inputs, dim=axis, power_iters=draw.int(0, 2))


@case(releases=LEGACY)
def first_deformable_convolution(draw: Draw) -> Tensor:
    inputs = {
        "Input": draw.input([2, 2, 4, 4]),
        "Offset": draw.input([2, 18, 4, 4]),
        "Filter": draw.weight([3, 2, 3, 3]),
    }
    return single("deformable_conv_v1", inputs, "Output", paddings=[1, 1], im2col_step=1)


@case(releases=LEGACY)
def fused_activation(draw: Draw) -> Tensor:
    inputs = {"X": draw.input([2, 3], dynamic=[0]), "Y": draw.input([3])}
    functors = draw.choice(["relu", "elementwise_add"], ["elementwise_add", "scale"])
    outputs = "Out _IntermediateOut"
    return first_of("fused_elemwise_activation", inputs, outputs, functor_list=functors, scale=0.5)


@case(releases=LEGACY)
def fused_gru(draw: Draw) -> Tensor:
    inputs = {"X": one_sequence(draw, 2), "Bias": draw.weight([1, 9])}
    inputs |= {"WeightX": draw.weight([2, 9]), "WeightH": draw.weight([3, 9])}
    outputs = "Hidden _ReorderedH0 _XX _BatchedInput _BatchedOut"
    return first_of("fusion_gru", inputs, outputs, is_reverse=draw.bool(), origin_mode=draw.bool())


@case(releases=LEGACY)
def fused_lstm(draw: Draw) -> Tensor:
    peeps = draw.bool()
    inputs = {"X": one_sequence(draw, 2), "Bias": draw.weight([1, 21 if peeps else 12])}
    inputs |= {"WeightX": draw.weight([2, 12]), "WeightH": draw.weight([3, 12])}
    outputs = "Hidden Cell _XX _BatchedInput _BatchedHidden _BatchedCell"
    outputs += " _ReorderedH0 _ReorderedC0 _CheckedCell"
    return first_of("fusion_lstm", inputs, outputs, is_reverse=draw.bool(), use_peepholes=peeps)


@case(releases=LEGACY)
def fused_squares(draw: Draw) -> Tensor:
    inputs = {"X": draw.input([2, 3], dynamic=[0]), "Y": draw.weight([3, 4])}
    outputs = "Out _SquaredX _SquaredY _SquaredXY"
    return first_of("fusion_squared_mat_sub", inputs, outputs, scalar=0.5)


@case(releases=LEGACY)
def stored_quantization_scale(draw: Draw) -> Tensor:
    name = draw.choice("fake_quantize_moving_average_abs_max", "fake_quantize_range_abs_max")
    x = (draw.input([3, 8], dynamic=[0]) * 8).floor() / 8
    inputs = {"X": x, "InScale": draw.parameter(np.array([draw.choice(1.75, 127 / 4)], "float32"))}
    return first_of(name, inputs, "Out _OutScale", is_test=True, bit_length=draw.choice(4, 8))


@case(releases=LEGACY)
def dequantize_by_range(draw: Draw) -> Tensor:
    inputs = {"X": draw.input([3, 4], "int8", low=-99, high=99), "Scale": draw.weight([1])}
    return single("dequantize_abs_max", inputs, max_range=127.0)


@case(releases=LEGACY)
def click_counts(draw: Draw) -> Tensor:
    inputs = {"X": draw.input([3, 5], low=0.5), "CVM": draw.input([3, 2], low=0.5)}
    return single("cvm", inputs, "Y", use_cvm=draw.bool())


@case(releases=LEGACY)
def hinge_loss(draw: Draw) -> Tensor:
    labels = (draw.input([3, 1], dynamic=[0]) > 0).astype("float32")
    return single(
        "hinge_loss", {"Logits": draw.input([3, 1], dynamic=[0]), "Labels": labels}, "Loss"
    )


@case(releases=LEGACY)
def bipartite_match(draw: Draw) -> list[Tensor]:
    outputs = {"ColToRowMatchIndices": "int32", "ColToRowMatchDist": "float32"}
    kind = draw.choice("bipartite", "per_prediction")
    inputs = {"DistMat": draw.input([3, 5], low=0, high=1)}
    return raw_op("bipartite_match", inputs, outputs, match_type=kind)


@case(releases=LEGACY)
def edit_distance(draw: Draw) -> list[Tensor]:
    inputs = {name: draw.input([2, 5], "int64", low=0, high=2) for name in ("Hyps", "Refs")}
    inputs |= {f"{name}Length": draw.input([2], "int64", low=1, high=5) for name in inputs}
    outputs = {"Out": "float32", "SequenceNum": "int64"}
    return raw_op("edit_distance", inputs, outputs, normalized=draw.bool())


@case(releases=LEGACY)
def accuracy(draw: Draw) -> Tensor:
    labels = draw.input([6, 1], "int64", low=0, high=3)
    return paddle.static.accuracy(F.softmax(draw.input([6, 4])), labels, draw.int(1, 2))


@case(releases=LEGACY)
def detections_by_image(draw: Draw) -> Tensor:
    """The LoD of the first multiclass_nms says which image each row belongs to."""
    corners = draw.input([3, 6, 2], low=0, high=0.5)
    inputs = {"BBoxes": paddle.concat([corners, corners + 0.4], axis=2)}
    first, second = (draw.array([3, 3, 6], low=0, high=1) for _ in range(2))
    second[draw.choice(1, slice(None))] = 0
    inputs["Scores"] = draw.given(first, second)
    found = single("multiclass_nms", inputs, score_threshold=0.3, nms_top_k=5, keep_top_k=4)
    found.desc.set_lod_level(1)
    return sequence_pool(found, "sum")


@case(releases=LEGACY)
def reshape_of_an_empty_batch(draw: Draw) -> Tensor:
    x = draw.given(draw.array([2, 3, 4]), draw.array([0, 5, 4]))
    return paddle.shape(x.reshape([0, 0, 2, 2]))


@case(releases=LEGACY)
def unique_in_order_of_appearance(draw: Draw) -> list[Tensor]:
    x = draw.input([9], "int64", low=0, high=5, dynamic=[0])
    return raw_op("unique", {"X": x}, {"Out": "int64", "Index": "int32"}, dtype=2, is_sorted=False)


@case(releases=LEGACY)
def filled_for_each_sequence(draw: Draw) -> Tensor:
    inputs = {"Input": one_sequence(draw, 2)}
    filled = single("fill_constant_batch_size_like", inputs, shape=[-1, 3], value=1.5)
    return paddle.shape(filled)


@case(releases=LEGACY)
def reduction_to_another_dtype(draw: Draw) -> Tensor:
    name = "reduce_" + draw.choice("sum", "mean", "max", "prod")
    inputs = {"X": draw.input([2, 3], dynamic=[0])}
    return raw_op(name, inputs, {"Out": "float64"}, dim=[-1], in_dtype=5, out_dtype=6)[0]
