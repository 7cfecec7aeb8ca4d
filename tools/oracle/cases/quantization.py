"""Fake and linear quantisation, alone and around layers."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, is_legacy, raw_op

OUT = {"Out": "float32"}
OUT_AND_SCALE = {"Out": "float32", "_OutScale": "float32"}


def scale(draw: Draw, count: int = 1) -> Tensor:
    return draw.weight([count], low=0.5, high=2.5)


def with_stored_scale(name: str, x: Tensor, stored: Tensor, bits: int, rounding: int) -> Tensor:
    inputs = {"X": x, "InScale": stored, "InAccum": None, "InState": None}
    options = {"moving_rate": 0.9, "bit_length": bits, "is_test": True, "round_type": rounding}
    return raw_op(name, inputs, OUT_AND_SCALE, **options)[0]


def fake(x: Tensor, stored: Tensor, bits: int = 8, rounding: int = 1) -> Tensor:
    name = "fake_quantize_dequantize_moving_average_abs_max"
    return with_stored_scale(name, x, stored, bits, rounding)


def fake_by_channel(x: Tensor, axis: int, bits: int = 8, rounding: int = 1) -> Tensor:
    name = "fake_channel_wise_quantize_dequantize_abs_max"
    options = {"bit_length": bits, "round_type": rounding, "quant_axis": axis}
    return raw_op(name, {"X": x}, OUT_AND_SCALE, **options)[0]


def linear(
    name: str, x: Tensor, scales: Tensor, axis: int = -1, bits: int = 8, rounding: int = 0
) -> Tensor:
    inputs = {"X": x, "Scale": scales, "ZeroPoint": paddle.zeros(scales.shape)}
    bounds = {} if is_legacy() else {"qmin": -(2 ** (bits - 1)), "qmax": 2 ** (bits - 1) - 1}
    # PIR cannot infer the results without the operands that only training reads.
    averages = {slot: None if is_legacy() else paddle.ones([1]) for slot in ("InAccum", "InState")}
    return raw_op(
        name,
        {**inputs, **averages},
        {"Y": "float32"},
        quant_axis=axis,
        bit_length=bits,
        **bounds,
        round_type=rounding,
        is_test=True,
        only_observer=False,
    )[0]


def there_and_back(x: Tensor, scales: Tensor, *options: int) -> Tensor:
    levels = linear("quantize_linear", x, scales, *options)
    return linear("dequantize_linear", levels, scales, *options)


def input_or_weight(draw: Draw) -> tuple[Tensor, Tensor]:
    """What to quantise, and an input to add to the result."""
    x = draw.input([3, 4, 2])
    return (x if draw.bool() else draw.weight([3, 4, 2])), x


@case
def stored_scale(draw: Draw) -> Tensor:
    name = draw.choice("fake_quantize", "fake_quantize_dequantize") + "_moving_average_abs_max"
    x = draw.input([2, 8], dynamic=[0])
    return with_stored_scale(name, x, scale(draw), draw.choice(4, 8, 8, 12), draw.int(0, 1))


@case
def halves(draw: Draw) -> Tensor:
    x = draw.given(np.arange(-131, 131, 0.5, dtype="float32") / 4)
    stored = draw.parameter(np.array([127 / 4], "float32"))
    return fake(x, stored if draw.bool() else stored * paddle.sign(x.max()), 8, draw.int(0, 1))


@case
def measured_scale(draw: Draw) -> Tensor:
    subject, x = input_or_weight(draw)
    bits, rounding = draw.choice(4, 8), draw.int(0, 1)
    if draw.bool():
        return x + fake_by_channel(subject, draw.int(0, 1), bits, rounding)
    name = draw.choice("fake_quantize_abs_max", "fake_quantize_dequantize_abs_max")
    return x + raw_op(name, {"X": subject}, OUT_AND_SCALE, bit_length=bits, round_type=rounding)[0]


@case
def fake_dequantize(draw: Draw) -> list[Tensor]:
    x, axis = draw.input([3, 4, 2], low=-100, high=100), draw.int(0, 1)
    if draw.bool():
        inputs = {"X": x, "Scale": scale(draw)}
        return raw_op("fake_dequantize_max_abs", inputs, OUT, max_range=draw.choice(127.0, 500.5))
    columns = draw.int(1, 2)
    sizes = [x.shape[axis]] if draw.bool() else [x.shape[columns], 1]
    scales = [scale(draw, size) for size in sizes]
    return raw_op(
        "fake_channel_wise_dequantize_max_abs",
        {"X": x, "Scales": scales},
        OUT,
        quant_bits=[8, 6][: len(scales)],
        quant_axis=axis,
        x_num_col_dims=columns,
    )


@case
def dequantize_log(draw: Draw) -> list[Tensor]:
    inputs = {"X": draw.input([3, 8], "int8", low=-128, high=127), "Dict": draw.weight([128])}
    return raw_op("dequantize_log", inputs, OUT)


@case
def quantize_linear(draw: Draw) -> Tensor:
    x, axis = draw.input([3, 4, 2]), draw.int(-1, 1)
    scales = scale(draw, 1 if axis < 0 else x.shape[axis])
    return linear("quantize_linear", x, scales, axis, draw.choice(4, 8), draw.int(0, 1))


@case(releases=LEGACY)
def linear_pair(draw: Draw) -> Tensor:
    """Paddle 3.3's `dequantize_linear` quantises a second time, so it is no oracle."""
    subject, x = input_or_weight(draw)
    axis = draw.int(-1, 1)
    scales = scale(draw, 1 if axis < 0 else x.shape[axis])
    return x + there_and_back(subject, scales, axis, draw.choice(4, 8, 8), draw.int(0, 1))


@case
def normalised_network(draw: Draw) -> Tensor:
    """As quantisation-aware training leaves it, with two channels that have died."""
    x = draw.input([1, 4, 3, 3], dynamic=[0])
    for activation in (F.relu, F.hardswish, F.relu):
        filters = fake_by_channel(draw.weight([4, 4, 3, 3], low=-0.3, high=0.3), 0)
        x = F.conv2d(fake(x, draw.parameter(np.float32([4]))), filters, padding=1)
        factors = draw.parameter(np.float32([0.7, -0.5, 1e-12, 0]))
        mean, variance, shift = (draw.weight([4], low=0.5, high=1) for _ in range(3))
        x = activation(F.batch_norm(x, mean, variance, factors, shift))
    return fake(x, draw.parameter(np.float32([4])))


@case
def bias_of_a_dead_channel(draw: Draw) -> Tensor:
    """In steps of those tiny weights, the bias is far beyond an int32."""
    values = draw.array([2, 2, 1, 1]) * np.float32([1, 1e-12]).reshape(2, 1, 1, 1)
    x = fake(draw.input([1, 2, 3, 3], dynamic=[0]), scale(draw))
    x = F.conv2d(x, fake_by_channel(draw.parameter(values), 0), draw.weight([2], low=0.5, high=1))
    return fake(x, draw.parameter(np.float32([4])))


@case
def network(draw: Draw) -> Tensor:
    """Runtimes fuse these patterns into integer kernels, which must not change the results."""
    is_fake = draw.bool() or not is_legacy()

    def activations(x: Tensor) -> Tensor:
        return fake(x, scale(draw)) if is_fake else there_and_back(x, scale(draw))

    def weights(shape: list[int], axis: int) -> Tensor:
        if is_fake:
            return fake_by_channel(draw.weight(shape, low=-0.3, high=0.3), axis)
        levels = draw.parameter(draw.array(shape, low=-40, high=40).round())
        return linear("dequantize_linear", levels, scale(draw, shape[axis]), axis)

    x = draw.input([1, 3, 4, 4], dynamic=[0])
    for _ in range(2):
        bias = draw.weight([3]) if draw.bool() else None
        x = F.conv2d(activations(x), weights([3, 3, 3, 3], 0), bias, padding=1)
        x = draw.choice(F.relu, activations, lambda same: same)(x)
    x = F.linear(activations(x.flatten(1)), weights([48, 32], 1), draw.weight([32]))
    x = paddle.matmul(activations(x.t()), activations(x)) if draw.bool() else x
    return paddle.matmul(activations(x) if draw.bool() else x, weights([32, 4], 1))
