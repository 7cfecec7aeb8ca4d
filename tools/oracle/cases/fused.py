"""The ops that Paddle's passes and its fused layers make.

The predictor makes those for oneDNN. Those for a GPU cannot run here, so their results come from
the plain ops that they stand for.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Fused, Tensor, case
from ..raw import LEGACY, NEWEST, raw_op

ACTIVATIONS = [F.relu, F.relu6, F.sigmoid, F.tanh, F.gelu, F.hardswish, F.hardsigmoid, F.mish]
ACTIVATIONS += [F.swish, paddle.abs, lambda x: F.leaky_relu(x, 0.2), lambda x: x.clip(-0.3, 0.4)]
ACTIVATIONS += [lambda x: F.gelu(x, approximate=True), lambda x: x * 0.7]


@case(saved="onednn")
def onednn_convolutions(draw: Draw) -> Tensor:
    x = draw.input([2, 4, 6, 6], dynamic=[0])
    for _ in range(3):
        groups = draw.choice(1, 1, 4)
        weight = draw.weight([4, 4 // groups, 3, 3])
        y = F.conv2d(x, weight, draw.choice(None, draw.weight([4])), padding=1, groups=groups)
        if draw.bool():
            mean, gain, bias = (draw.weight([4]) for _ in range(3))
            y = F.batch_norm(y, mean, draw.weight([4], low=1, high=2), gain, bias)
        x = draw.choice(*ACTIVATIONS)(y + x if draw.bool() else y)
    y = F.conv2d_transpose(x, draw.weight([4, 2, 2, 2]), draw.weight([2]), stride=2)
    return F.max_pool2d(draw.choice(*ACTIVATIONS)(y), 2)


@case(saved="onednn")
def onednn_products(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 8], dynamic=[0])

    def heads() -> Tensor:
        y = F.linear(x, draw.weight([8, 8]), draw.weight([8]))
        return y.reshape([0, 0, 2, 4]).transpose([0, 2, 1, 3])

    weights = F.softmax(paddle.matmul(heads() * 0.5, heads(), transpose_y=True))
    y = (weights @ heads()).transpose([0, 2, 1, 3]).reshape([0, 0, 8])
    y = draw.choice(*ACTIVATIONS)(F.linear(y, draw.weight([8, 8]), draw.weight([8])))
    return [y, draw.choice(*ACTIVATIONS)(x @ draw.weight([8, 8]) + x)]


@case(saved="onednn")
def onednn_arithmetic(draw: Draw) -> list[Tensor]:
    x, y = draw.input([2, 1, 3, 4]), draw.weight([3, 4])
    functions = [paddle.add, paddle.subtract, paddle.multiply, lambda a, _: F.softplus(a)]
    results = [draw.choice(*ACTIVATIONS)(function(x, y)) for function in functions]
    return [*results, x.squeeze(1).transpose([0, 2, 1]).unsqueeze(2) + 1]


def norm(x: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], scale, bias, 1e-3)


def attention(joined: Tensor, mask: Tensor, scale: float, cache: Tensor = None) -> Tensor:
    """For two heads of four features."""
    q, k, v = joined.reshape([0, 0, 3, 2, 4]).transpose([2, 0, 3, 1, 4]).unbind(0)
    if cache is not None:
        k, v = paddle.concat([cache[0], k], 2), paddle.concat([cache[1], v], 2)
    weights = F.softmax(paddle.matmul(q, k, transpose_y=True) * scale + mask)
    return (weights @ v).transpose([0, 2, 1, 3]).reshape([0, 0, 8])


@case(releases=NEWEST, saved="fused")
def fused_attention(draw: Draw) -> Fused:
    x, is_first, is_flat = draw.input([2, 3, 8]), draw.bool(), draw.bool()
    cache = draw.input([2, 2, 2, 2, 4]) if draw.bool() else None
    mask = draw.input([2, 2, 3, 3 if cache is None else 5])
    weight = draw.weight([8, 24] if is_flat else [3, 2, 4, 8])
    bias = draw.weight([24] if is_flat else [3, 2, 4])
    scale, shift, last_bias = (draw.weight([8]) for _ in range(3))
    last_weight, mode = draw.weight([8, 8]), draw.choice("upscale_in_train", "downgrade_in_infer")
    first_norm, second_norm = [[scale, shift], [None, None]][:: 1 if is_first else -1]
    operands = [x, *first_norm, weight, bias, cache, mask, last_weight, last_bias, *second_norm]
    dropouts = [0.0, True, False, 0, mode, 0.25, False, 0, mode]
    settings = [2, is_flat, is_first, 1e-3, *dropouts, 1e-3, True, -1]
    fused = paddle._C_ops.fused_attention(*operands, *settings)[-1]

    matrix = weight if is_flat else weight.reshape([24, 8]).t()
    joined = (norm(x, scale, shift) if is_first else x) @ matrix + bias.flatten()
    y = F.linear(attention(joined, mask, 0.5, cache), last_weight, last_bias)
    y = x + y * (1 if mode == "upscale_in_train" else 0.75)
    return Fused(fused, y if is_first else norm(y, scale, shift))


@case(releases=NEWEST, saved="fused")
def fused_feedforward(draw: Draw) -> Fused:
    x, is_first, name = draw.input([2, 3, 4]), draw.bool(), draw.choice("relu", "gelu")
    layers = [draw.weight(shape) for shape in ([4, 6], [6], [6, 4], [4])]
    scale, shift = draw.weight([4]), draw.weight([4])
    dropouts = [0.5, 0.25, "upscale_in_train", "downgrade_in_infer", True, False, False, 0, 0]
    settings = [is_first, 1e-3, 1e-3, name, *dropouts, True, -1]
    fused = paddle._C_ops.fused_feedforward(x, None, None, *layers, *[scale, shift] * 2, *settings)
    hidden = getattr(F, name)(F.linear(norm(x, scale, shift) if is_first else x, *layers[:2]))
    y = x + F.linear(hidden, *layers[2:]) * 0.75
    return Fused(fused[0], y if is_first else norm(y, scale, shift))


@case(releases=NEWEST, saved="fused")
def multihead_matmul(draw: Draw) -> Fused:
    x, mask = draw.input([2, 3, 8], dynamic=[0]), draw.input([2, 2, 3, 3], dynamic=[0])
    weight, bias = draw.weight([8, 3, 8]), draw.weight([3, 8])
    fused = paddle._C_ops.multihead_matmul(x, weight, bias, mask, False, True, False, 0.3, 2)
    return Fused(fused, attention(x @ weight.flatten(1) + bias.flatten(), mask, 0.3))


@case(releases=NEWEST, saved="fused")
def fused_conv2d_add_act(draw: Draw) -> Fused:
    layout, name = draw.choice("NCHW", "NHWC"), draw.choice("relu", "sigmoid", "swish")
    order = [0, 1, 2, 3] if layout == "NCHW" else [0, 2, 3, 1]
    x, residual = (draw.input([[2, size, 5, 6][i] for i in order]) for size in (2, 4))
    weight, bias = draw.weight([4, 2, 3, 1]), draw.weight([4])
    settings = [[1, 1], [1, 0], "EXPLICIT", [1, 1], 1, layout, name, [], False, 32, 0.0]
    operands = [x, weight.transpose(order), bias, residual]
    fused = paddle._C_ops.fused_conv2d_add_act(*operands, *settings)[0]
    y = F.conv2d(x, weight, bias, padding=[1, 0], data_format=layout)
    return Fused(fused, getattr(F, name)(y + residual))


@case(releases=NEWEST, saved="fused")
def fused_linear_layers(draw: Draw) -> Fused:
    x, y, ids = draw.input([2, 3, 4]), draw.input([2, 3, 4]), draw.input([2, 3], "int64", low=0)
    weight, table = draw.weight([4, 4]), draw.weight([3, 4])
    bias, scale, shift = (draw.weight([4]) for _ in range(3))
    ops, linear = paddle._C_ops, F.linear(x, weight, bias)
    fused = [
        ops.gemm_epilogue(x, weight, bias, 2, "gelu", False),
        ops.fused_fc_elementwise_layernorm(x, weight, y, bias, scale, shift, 2, "relu", 1e-3, 2)[0],
        ops.fused_embedding_eltwise_layernorm([ids, ids], [table, weight], shift, scale, 1e-3),
        ops.fused_bias_dropout_residual_layer_norm(
            x, y, bias, scale, shift, 0.5, True, False, 0, "downgrade_in_infer", 1e-3
        ),
        ops.fused_dropout_add(x, y, None, 0.5, True, "upscale_in_train", 0, False)[0],
        ops.fused_bias_act(x, bias, None, None, None, "swiglu", "default", -1.0, 1, 127.0, -127.0),
    ]
    first, second = (x + bias).chunk(2, -1)
    plain = [
        F.gelu(linear, approximate=True),
        norm(F.relu(linear) + y, scale, shift),
        norm(F.embedding(ids, table) + F.embedding(ids, weight), scale, shift),
        norm((x + bias) * 0.5 + y, scale, shift),
        x + y,
        F.silu(first) * second,
    ]
    return Fused([paddle.utils.flatten(each)[0] for each in fused], plain)


@case(releases=NEWEST, saved="fused")
def weight_only_linear(draw: Draw) -> Fused:
    """Paddle's own kernel packs the weight. Its levels are whole, so it loses nothing."""
    dtype, top = draw.choice(("int8", 127), ("int4", 7))
    architecture, group = draw.choice(70, 80), draw.choice(-1, 64)
    levels = draw.array([128, 32], "int64", -top, top)
    levels[::64] = top
    steps = 2.0 ** draw.array([2 if group > 0 else 1, 32], "int64", -8, -5)
    weight = levels * np.repeat(steps, 128 // len(steps), 0)
    with paddle.base.dygraph.guard():
        halves = paddle.to_tensor(weight.astype("float16"))
        packing = paddle.nn.quant.weight_quantize(halves, f"weight_only_{dtype}", architecture, group)
        packed, scales = (tensor.numpy() for tensor in packing)
    x, bias = draw.input([2, 3, 128], dynamic=[0]), draw.weight([32])
    stored = draw.parameter(packed.astype("int32")).astype("int8")
    operands = [x, stored, bias, draw.parameter(scales.astype("float32"))]
    fused = paddle._C_ops.weight_only_linear(*operands, dtype, architecture, group)
    return Fused(fused, F.linear(x, draw.parameter(weight.astype("float32")), bias))


@case(releases=LEGACY)
def fusions_with_kernels_for_a_cpu(draw: Draw) -> list[Tensor]:
    x, y, weight = draw.input([3, 4], dynamic=[0]), draw.weight([4]), draw.weight([4, 4])
    pair = [draw.choice("relu", "tanh", "scale", "gelu"), "elementwise_add"]
    outputs = {"Out": "float32", "_IntermediateOut": "float32"}
    settings = {"functor_list": draw.choice(pair, pair[::-1]), "scale": 0.3}
    results = raw_op("fused_elemwise_activation", {"X": x, "Y": y}, outputs, **settings)
    outputs = dict.fromkeys(["_SquaredX", "_SquaredY", "_SquaredXY", "Out"], "float32")
    return results + raw_op("fusion_squared_mat_sub", {"X": x, "Y": weight}, outputs, scalar=0.5)
