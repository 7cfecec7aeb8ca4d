"""Small models on which a conversion was seen to go wrong, each with its relatives."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.tensor import array_length, array_write, create_array
from paddle.tensor.manipulation import tensor_array_to_tensor

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, NEWEST, PIR, is_legacy, raw_op
from ..tensors import fed
from .detection import counts, random_boxes


@case
def transposed_times_vector(draw: Draw) -> list[Tensor]:
    x, stack = draw.input([3, 4], dynamic=[1]), draw.input([2, 3, 3])
    v = draw.input([3])
    turned = stack.transpose([0, 2, 1])
    return [
        x.t() @ v,
        paddle.mv(x.t().tanh(), v),
        paddle.matmul(x, v, transpose_x=True),
        turned @ v,
        v @ turned,
        v @ stack.transpose([2, 1, 0]),
    ]


@case
def twins_scattered_into_each_other(draw: Draw) -> list[Tensor]:
    """The twins are one value once equal ops are merged."""
    x = draw.input([6, 2])
    index = fed(draw, draw.random.permutation(6))
    columns = paddle.tile(index.unsqueeze(1), [1, 2])

    def twins(function):
        return function(x), function(x)

    first, second = twins(paddle.tanh)
    scattered = paddle.scatter(first, index, second, overwrite=draw.bool())
    first, second = twins(paddle.sin)
    added = paddle.index_add(first, index, 0, second)
    first, second = twins(paddle.cos)
    placed = paddle.put_along_axis(first, columns, second, 0, draw.choice("assign", "add"))
    first, second = twins(paddle.atan)
    # Paddle 2.6's own `index_put` is right only in its first run.
    put = first if is_legacy() else paddle.index_put(first, (index,), second, draw.bool())
    first, second = twins(F.softmax)
    loss = F.softmax_with_cross_entropy(first, second, soft_label=True)
    return [each * 2 for each in (scattered, added, placed, put, loss)]


@case
def resize_to_same_size(draw: Draw) -> Tensor:
    x = draw.input([1, 2, 5, 5], dynamic=draw.choice([], [2, 3]))
    return F.interpolate(x, scale_factor=1.1, mode=draw.choice("nearest", "bilinear"))


@case
def nearest_where_the_last_bit_decides(draw: Draw) -> Tensor:
    """As f32, 41 * (2 / 82) falls short of 1, and 61 * (1 / 122) does not of a half."""
    x = draw.given(draw.array([1, 1, 2, 61]), draw.array([1, 1, 16, 14]))
    sizes = draw.given(np.array([82, 122], "int32"), np.array([31, 46], "int32"))
    return F.interpolate(x, sizes, mode="nearest")


@case
def squeeze_then_resize(draw: Draw) -> Tensor:
    x = draw.given(draw.array([1, 2, 4, 4]), draw.array([1, 2, 3, 5]))
    kept = x[: draw.given(np.array([1], "int32"))]
    image = F.sigmoid(kept.squeeze(0)).unsqueeze(0)
    return F.interpolate(image, [paddle.shape(x)[2] * 2, paddle.shape(x)[3] * 2], mode="bilinear")


@case
def adaptive_pool_to_sizes_of_one(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 4, 6, 5], dynamic=[0])
    return [F.adaptive_avg_pool3d(x, sizes) for sizes in ([2, 3, 1], [1, 3, 1], [1, 2, 2])]


@case
def window_larger_than_its_input(draw: Draw) -> list[Tensor]:
    x = draw.given(draw.array([2, 2, 2, 8]), draw.array([1, 2, 8, 1]))
    rounds_up = draw.bool()
    return [
        F.avg_pool2d(x, (3, 2), (3, 2), ceil_mode=rounds_up, exclusive=draw.bool()),
        F.max_pool2d(x, (3, 2), (2, 2), ceil_mode=rounds_up),
    ]


@case
def same_padding_for_a_large_window(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 3, 5], dynamic=[0])
    stride, exclusive = draw.int(1, 2), draw.bool()
    return [
        F.max_pool2d(x, 4, stride, "SAME"),
        F.avg_pool2d(x, (6, 2), stride, "SAME", exclusive=exclusive),
    ]


@case
def same_padding_rounded_up(draw: Draw) -> Tensor:
    """The last window lies past the input, so it is cut off again by a size."""
    pooled = F.max_pool2d(draw.input([1, 1, 4, 6]), 2, (2, 3), "SAME", ceil_mode=True)
    return pooled[:, :, :, : paddle.shape(pooled)[3] - 1]


@case(releases=NEWEST)
def quotient_of_whole_multiples(draw: Draw) -> Tensor:
    x = draw.given(np.arange(-40, 40, 0.5, "float32") * 41)
    return paddle.floor_divide(x, draw.given(np.array([41], "float32"), np.array([-82], "float32")))


@case
def score_equal_to_the_threshold(draw: Draw) -> Tensor:
    boxes = draw.given(np.array([[[0, 0, 2, 2], [3, 3, 5, 5], [6, 6, 8, 8]]], "float32"))
    scores = draw.given(np.array([[[0.25, 0.5, 0.75]]], "float32"))
    limits = {"score_threshold": 0.5, "nms_top_k": -1, "keep_top_k": -1}
    outputs = {"Out": "float32", "Index": "int32", "NmsRoisNum": "int32"}
    inputs = {"BBoxes": boxes, "Scores": scores, "RoisNum": None}
    overlaps = {"nms_threshold": 0.3, "normalized": True, "nms_eta": 1.0}
    return raw_op("multiclass_nms3", inputs, outputs, **limits, **overlaps, background_label=-1)[0]


@case(releases=PIR)
def nothing_is_left(draw: Draw) -> Tensor:
    """The second run selects no row, and Paddle-Lite stops at the empty tensor."""
    x = draw.given(draw.array([6, 3]), draw.array([2, 3]))
    return paddle.concat([x[3:6:2], x])


@case
def max_pool_mask_with_uneven_padding(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 9, 8], dynamic=[0])
    return list(F.max_pool2d(x, (3, 2), (2, 1), (1, 0), return_mask=True))


@case
def softmax_of_large_logits(draw: Draw) -> Tensor:
    return F.softmax(draw.input([2, 5, 3], low=-300, high=300, dynamic=[0]), draw.int(0, 1))


@case
def comparisons_with_nans(draw: Draw) -> list[Tensor]:
    x = draw.given(np.array([np.nan, 1, np.inf], "float32"), np.array([0, np.nan], "float32"))
    y = draw.given(np.array([1, np.nan, 2], "float32"), np.array([0, np.nan], "float32"))
    return [x > y, x >= y, x < y, x <= y, paddle.isinf(x), paddle.isfinite(x)]


@case(releases=PIR)
def linspace_by_a_size(draw: Draw) -> Tensor:
    x = draw.input([2, 4], dynamic=[1])
    return x + paddle.linspace(-1, 1, paddle.shape(x)[1])


@case(releases=PIR)
def backward_slices(draw: Draw) -> list[Tensor]:
    x = draw.input([4, 5], dynamic=[0])
    return [paddle.concat([x[2:0], x[-1:-3], x]), paddle.concat([x[:, -1:2], x], 1)]


@case(releases=PIR)
def list_joined_on_a_negative_axis(draw: Draw) -> Tensor:
    x = draw.input([2, 3], dynamic=[0])
    array = create_array("float32")
    for factor in (1, 2):
        array_write(x * factor, array_length(array), array)
    return tensor_array_to_tensor(array, axis=-1)[0]


@case(releases=PIR)
def empty_cache(draw: Draw) -> Tensor:
    x = draw.input([2, 3, 4], dynamic=[0])
    return paddle.concat([paddle.empty([paddle.shape(x)[0], 0, 4]), x], 1)


@case(releases=PIR)
def row_for_each_of_nothing(draw: Draw) -> Tensor:
    scores = draw.given(np.array([1, -1, 2], "float32"), np.array([-1, -2, -3], "float32"))
    count = (scores > 0).astype("int32").sum()
    return draw.input([1, 4]).expand([count, 4])


@case(releases=PIR)
def status_of_one_factorization(draw: Draw) -> list[Tensor]:
    return list(paddle.linalg.lu(draw.input([3, 2]), get_infos=True))


@case(releases=PIR)
def diagonal_of_one_matrix_replaced(draw: Draw) -> Tensor:
    return paddle.diagonal_scatter(draw.input([2, 3]), draw.input([2]))


@case
def filter_of_a_dynamic_shape(draw: Draw) -> Tensor:
    return F.conv2d(draw.input([1, 4, 3, 3]), draw.input([2, 4, 1, 1], dynamic=[0]))


@case
def hash_of_large_integers(draw: Draw) -> Tensor:
    return draw.input([4], "int64", low=0, high=10**6, dynamic=[0]) * 1000003 % 999983


@case(releases=LEGACY)
def fewer_proposals_than_declared(draw: Draw) -> Tensor:
    inputs = {
        "MultiLevelRois": [draw.given(random_boxes(draw, [9]), random_boxes(draw, [3]))],
        "MultiLevelScores": [draw.given(draw.array([9, 1]), draw.array([3, 1]))],
        "MultiLevelRoIsNum": [counts(draw, [9], [3])],
    }
    outputs = {"FpnRois": "float32", "RoisNum": "int32"}
    rois, _ = raw_op("collect_fpn_proposals", inputs, outputs, post_nms_topN=8)
    return rois.sum(0) / paddle.shape(rois)[0].astype("float32")


@case(releases=LEGACY)
def sequences_from_a_batch_of_images(draw: Draw) -> list[Tensor]:
    images = draw.input([2, 1, 3, 5], dynamic=[0, 3])
    window = {"kernels": [3, 1], "strides": [1, 1], "paddings": [0] * 4, "out_stride": [1, 1]}
    (rows,) = raw_op("im2sequence", {"X": images}, {"Out": "float32"}, **window)
    (pooled,) = raw_op(
        "sequence_pool", {"X": rows}, {"Out": "float32", "_MaxIndex": "int32"}, pooltype="LAST"
    )
    (ahead,) = raw_op("row_conv", {"X": rows, "Filter": draw.weight([2, 3])}, {"Out": "float32"})
    tokens = paddle.topk(rows, 1)[1]
    (text,) = raw_op("ctc_align", {"Input": tokens}, {"Output": "int64"}, blank=0)
    return [pooled, ahead, text]


@case
def long_signal_resized(draw: Draw) -> Tensor:
    """Half a minute of sound, whose length times 4,096 does not fit in 32 bits."""
    x = draw.given(*(np.arange(count, dtype="float32")[None, None, None] for count in (601, 7)))
    signal = x.tile([1, 1, 1, 1000])
    doubled = F.interpolate(signal, [1, paddle.shape(signal)[3] * 2])
    return doubled[..., :16]


@case
def gates_like_a_hard_swish(draw: Draw) -> list[Tensor]:
    x, y = (draw.input([2, 3, 4, 4], low=-4, high=4, dynamic=[0]) for _ in range(2))
    steep, usual = F.hardsigmoid(x, 0.2, 0.5), F.hardsigmoid(y, 1 / 6, 0.5)
    return [x * steep, x * usual, F.hardsigmoid(y + 1) * (y + 2), F.sigmoid(y) * x]


@case
def angle_at_static_sizes(draw: Draw) -> Tensor:
    return paddle.atan2(draw.input([4, 4]), draw.input([4, 4]))
