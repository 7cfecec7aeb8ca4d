"""Paddle has no CPU kernel for these ops, so each is checked against its meaning in NumPy."""

import json
import math
from pathlib import Path

import numpy as np
import pirkit
import pytest

PACKED_WEIGHTS = Path(__file__).parent / "fixtures/packed_weights.zip"
SHORT_NAMES = {"float32": "f32", "int64": "i64", "int8": "i8", "int32": "i32"}
RANDOM = np.random.default_rng(0)


def floats(*shape, low=-1, high=1):
    return RANDOM.uniform(low, high, shape).astype("float32")


def type_of(array):
    return f"{SHORT_NAMES[array.dtype.name]}[{','.join(map(str, array.shape))}]"


def check(name, operands, expected, results=1, **attributes):
    """`expected` has the results that matter, by their places. A list is an operand too."""
    lines, feed = ["pir 1"], {}

    def declare(operand):
        if operand is None:
            return "_"
        if isinstance(operand, list):
            parts = ", ".join(map(declare, operand))
            lines.append(f"%list{len(lines)} = builtin.combine({parts})")
            return f"%list{len(lines) - 1}"
        label = f"x{len(feed)}"
        feed[label] = operand
        settings = f'name = "{label}", shape = {list(operand.shape)}, dtype = {operand.dtype}'
        lines.append(f"%{label} = data({settings}, place = anywhere) : {type_of(operand)}")
        return f"%{label}"

    expected = expected if isinstance(expected, dict) else {0: expected}
    expected = {
        place: array.astype("float32") if array.dtype.kind == "f" else array
        for place, array in expected.items()
    }
    arguments = [
        *map(declare, operands),
        *(f"{k} = {json.dumps(v)}" for k, v in attributes.items()),
    ]
    types = [type_of(expected[place]) if place in expected else "null" for place in range(results)]
    names = ", ".join(f"%y{place}" for place in range(results))
    lines.append(f"{names} = {name}({', '.join(arguments)}) : {', '.join(types)}")
    lines += [f'fetch(%y{place}, name = "y{place}", col = {i})' for i, place in enumerate(expected)]
    got = pirkit.parse("\n".join(lines)).run(feed)
    for place, array in expected.items():
        np.testing.assert_allclose(got[f"y{place}"], array, atol=3e-5, strict=True)


def norm(x, scale, bias):
    centered = x - x.mean(-1, keepdims=True)
    return centered / np.sqrt(centered.var(-1, keepdims=True) + 1e-3) * scale + bias


def relu(x):
    return np.maximum(x, 0)


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2


def silu(x):
    return x / (1 + np.exp(-x))


def attention(joined, mask, scale, cache=None):
    """For two heads of four features. Also gives the keys and the values."""
    q, k, v = joined.reshape(*joined.shape[:2], 3, 2, 4).transpose(2, 0, 3, 1, 4)
    if cache is not None:
        k, v = np.concatenate([cache, [k, v]], 3)
    weights = np.exp(q @ k.swapaxes(2, 3) * scale + mask)
    attended = weights / weights.sum(-1, keepdims=True) @ v
    return attended.swapaxes(1, 2).reshape(*joined.shape[:2], 8), np.stack([k, v])


@pytest.mark.parametrize("has_cache", [False, True])
@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize("normalizes_first", [False, True])
def test_fused_attention(normalizes_first, is_flat, has_cache):
    x, cache = floats(2, 3, 8), floats(2, 2, 2, 2, 4) if has_cache else None
    mask, matrix, bias = floats(2, 1, 3, 5 if has_cache else 3), floats(8, 24), floats(24)
    first, second, last = [floats(8), floats(8)], [floats(8), floats(8)], [floats(8, 8), floats(8)]
    joined = (norm(x, *first) if normalizes_first else x) @ matrix + bias
    attended, new_cache = attention(joined, mask, 0.5, cache)
    y = x + (attended @ last[0] + last[1]) * 0.75
    expected = {19: y if normalizes_first else norm(y, *second)} | (
        {18: new_cache} if has_cache else {}
    )
    weights = [matrix, bias] if is_flat else [matrix.T.reshape(3, 2, 4, 8), bias.reshape(3, 2, 4)]
    dropouts = {"dropout_rate": 0.25, "dropout_implementation": "downgrade_in_infer"}
    dropouts |= {"attn_dropout_rate": 0.5, "attn_dropout_implementation": "upscale_in_train"}
    for prefix in ("", "attn_"):
        dropouts |= {f"{prefix}dropout_fix_seed": False, f"{prefix}dropout_seed": 0}
    settings = {"num_heads": 2, "transpose_qkv_wb": is_flat, "pre_layer_norm": normalizes_first}
    settings |= {"epsilon": 1e-3, "ln_epsilon": 1e-3, "add_residual": True, "ring_id": -1}
    operands = [x, *first, *weights, cache, mask, *last, *second]
    check("fused_attention", operands, expected, 20, is_test=True, **settings, **dropouts)


@pytest.mark.parametrize("activation", [relu, gelu])
@pytest.mark.parametrize("normalizes_first", [False, True])
def test_fused_feedforward(normalizes_first, activation):
    x, layers = floats(2, 3, 4), [floats(4, 6), floats(6), floats(6, 4), floats(4)]
    first, second = [floats(4), floats(4)], [floats(4), floats(4)]
    hidden = activation((norm(x, *first) if normalizes_first else x) @ layers[0] + layers[1])
    y = x + (hidden @ layers[2] + layers[3]) * 0.75
    settings = {"pre_layer_norm": normalizes_first, "act_method": activation.__name__}
    settings |= {"is_test": True, "add_residual": True, "ring_id": -1}
    for i, mode in enumerate(["upscale_in_train", "downgrade_in_infer"], 1):
        settings |= {f"ln{i}_epsilon": 1e-3, f"dropout{i}_prob": 0.25, f"dropout{i}_seed_val": 0}
        settings |= {f"dropout{i}_implementation": mode, f"dropout{i}_fix_seed": False}
    expected = y if normalizes_first else norm(y, *second)
    check("fused_feedforward", [x, None, None, *layers, *first, *second], expected, 11, **settings)


def test_attention_that_passes_have_fused():
    x, weight, bias, mask = floats(2, 3, 8), floats(8, 3, 8), floats(3, 8), floats(2, 1, 1, 3)
    joined = x @ weight.reshape(8, 24) + bias.ravel()
    expected = attention(joined, mask, 0.3)[0]
    check("multihead_matmul", [x, weight, bias, mask], expected, alpha=0.3, head_number=2)
    expected = attention(joined, 0, 0.3)[0].reshape(2, 3, 2, 4)
    check("self_dp_attention", [joined.reshape(2, 3, 3, 2, 4)], expected, alpha=0.3, head_number=2)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_fused_conv2d_add_act(layout):
    x, weight, bias, residual = (
        floats(2, 2, 5, 6),
        floats(4, 2, 3, 1),
        floats(4),
        floats(2, 4, 3, 6),
    )
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 1), (2, 3))
    y = silu(np.einsum("nchwij,ocij->nohw", windows, weight) + bias[:, None, None] + residual)
    order = (0, 1, 2, 3) if layout == "NCHW" else (0, 2, 3, 1)
    x, weight, residual, y = (each.transpose(order) for each in (x, weight, residual, y))
    settings = {"data_format": layout, "activation": "swish"}
    check("fused_conv2d_add_act", [x, weight, bias, residual], y, 2, **settings)


def test_fused_linear_layers_and_norms():
    x, y, weight, table = floats(2, 3, 4), floats(2, 3, 4), floats(4, 4), floats(3, 4)
    bias, scale, shift, ids = floats(4), floats(4), floats(4), RANDOM.integers(0, 3, (2, 3))
    z = x @ weight + bias
    approximate_gelu = z * (1 + np.tanh((2 / np.pi) ** 0.5 * (z + 0.044715 * z**3))) / 2
    check(
        "gemm_epilogue",
        [x, weight, bias],
        approximate_gelu,
        in_num_col_dims=2,
        activation_type="gelu",
    )
    settings = {
        "x_num_col_dims": 2,
        "activation_type": "relu",
        "epsilon": 1e-3,
        "begin_norm_axis": 2,
    }
    operands = [x, weight, y, bias, scale, shift]
    check(
        "fused_fc_elementwise_layernorm", operands, norm(relu(z) + y, scale, shift), 3, **settings
    )
    operands = [[ids, ids[..., None]], [table, weight], shift, scale]
    expected = norm(table[ids] + weight[ids], scale, shift)
    check("fused_embedding_eltwise_layernorm", operands, expected, epsilon=1e-3)
    operands, expected = [x, y, bias, scale, shift], norm((x + bias) / 2 + y, scale, shift)
    check(
        "fused_bias_dropout_residual_layer_norm",
        operands,
        expected,
        5,
        is_test=True,
        ln_epsilon=1e-3,
    )
    check("fused_dropout_add", [x, y], x / 2 + y, 2, p=0.5, is_test=True, mode="downgrade_in_infer")
    gate, rest = np.split(x + bias, 2, -1)
    check("fused_bias_act", [x, bias], silu(gate) * rest, act_method="swiglu")
    expected = relu(relu(x[0] @ weight + bias) @ weight + shift)
    check("fusion_repeated_fc_relu", [x[0], [weight, weight], [bias, shift]], {1: expected}, 2)
    expected = np.concatenate([each.transpose(0, 2, 1).reshape(2, 12) for each in (x, y)], 1)
    settings = {"trans_axis": [0, 2, 1], "flatten_axis": 1, "concat_axis": 1}
    check("fusion_transpose_flatten_concat", [[x, y]], expected, **settings)


def test_add_group_norm_silu():
    x, y, scale, shift = floats(2, 4, 3, 2), floats(2, 4, 3, 2), floats(4), floats(4)
    normalized = norm((x + y).reshape(2, 2, -1), 1, 0).reshape(x.shape)
    expected = {0: silu(normalized * scale[:, None, None] + shift[:, None, None]), 1: x + y}
    settings = {"epsilon": 1e-3, "groups": 2, "activation": "silu"}
    check("add_group_norm_silu", [x, y, scale, shift], expected, 4, **settings)


@pytest.mark.parametrize("architecture", [70, 80])
@pytest.mark.parametrize("group", [-1, 64])
@pytest.mark.parametrize("dtype", ["int8", "int4"])
def test_weight_only_linear_undoes_paddles_packing(dtype, group, architecture):
    stored, key = np.load(PACKED_WEIGHTS), f"{dtype} {group}"
    x, bias, scales = floats(2, 128) / 8, floats(32), stored[f"{key} scales"].astype("float32")
    operands = [x, stored[f"{key} {architecture}"], bias, scales]
    settings = {"weight_dtype": dtype, "arch": architecture, "group_size": group}
    check("weight_only_linear", operands, x @ stored[key].astype("float32") + bias, **settings)


def sample(image, x, y):
    """Bilinear, with zeros outside; the centre of the first pixel is at 0."""
    total = np.zeros(image.shape[2])
    for row, column in np.ndindex(image.shape[:2]):
        total += image[row, column] * max(1 - abs(row - y), 0) * max(1 - abs(column - x), 0)
    return total


def test_deformable_attention():
    shapes, starts = np.array([[3, 4], [2, 1]]), np.array([0, 12])
    value, weights = floats(2, 14, 2, 3), floats(2, 4, 2, 2, 3)
    points = floats(2, 4, 2, 2, 3, 2, low=-0.2, high=1.2)
    expected = np.zeros((2, 4, 2, 3))
    for place in np.ndindex(weights.shape):
        batch, query, head, level, _ = place
        (height, width), start = shapes[level], starts[level]
        image = value[batch, start : start + height * width, head].reshape(height, width, 3)
        x, y = points[place] * [width, height] - 0.5
        expected[batch, query, head] += weights[place] * sample(image, x, y)
    expected = expected.reshape(2, 4, 6)
    check("custom_op.ms_deformable_attn", [value, shapes, starts, points, weights], expected)
    check(
        "custom_op.ms_deform_attn",
        [value, points, weights, shapes, starts],
        expected,
        im2col_step=64,
    )


def corners(box):
    x, y, width, height, angle = map(float, box)
    offsets = [complex(width * i, height * j) / 2 for i, j in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    return [complex(x, y) + offset * np.exp(1j * angle) for offset in offsets]


def edges(polygon):
    return zip(polygon, polygon[1:] + polygon[:1])


def overlap(a, b):
    """Cuts the first rectangle by each side of the second."""
    polygon = corners(a)
    for start, end in edges(corners(b)):
        kept = []
        for p, q in edges(polygon):
            at_p, at_q = (((point - start) / (end - start)).imag for point in (p, q))
            kept += [p] * bool(at_p >= 0)
            if (at_p < 0) != (at_q < 0):
                kept.append(p + (q - p) * at_p / (at_p - at_q))
        polygon = kept
    shared = sum((p.conjugate() * q).imag for p, q in edges(polygon)) / 2
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def rotated_boxes(count):
    boxes = np.concatenate(
        [floats(count, 2) * 4, floats(count, 2, low=2, high=6), floats(count, 1) * 3], 1
    )
    boxes[0, 4] = 0  # Its sides are upright.
    return boxes


def kept_of(boxes, threshold):
    kept = []
    for index, box in enumerate(boxes):
        if all(overlap(boxes[other], box) <= threshold for other in kept):
            kept.append(index)
    assert 1 < len(kept) < len(boxes)
    return np.array(kept)


def test_rotated_overlap():
    a, b = rotated_boxes(6), rotated_boxes(6)
    b[1] = a[1]
    expected = np.array([[overlap(first, second) for second in b] for first in a])
    a[2, 3], expected[2] = 0.009, 0
    check("custom_op.rbox_iou", [a, b], expected)
    check("custom_op.matched_rbox_iou", [a, b], expected.diagonal())


def test_rotated_suppression():
    boxes, scores = rotated_boxes(20), floats(20)
    order = np.argsort(-scores)
    check(
        "custom_op.nms_rotated", [boxes, scores], order[kept_of(boxes[order], 0.2)], threshold=0.2
    )


@pytest.mark.parametrize("name", ["nms_gpu", "nms_normal_gpu"])
def test_suppression_of_boxes_in_space(name):
    boxes = rotated_boxes(20)
    in_space = np.insert(boxes, [2, 4], floats(20, 2), 1)
    kept = kept_of(boxes if name == "nms_gpu" else boxes * [1, 1, 1, 1, 0], 0.2)
    expected = {0: np.pad(kept, (0, 20 - len(kept))), 1: np.array([len(kept)])}
    check(f"custom_op.{name}", [in_space], expected, 2, nms_overlap_thresh=0.2)


def test_a_users_record_takes_the_place_of_one_that_ships(tmp_path):
    records = tmp_path / "own.ops"
    records.write_text("op custom_op.nms_gpu(x) -> (out)\n  shape same(x)\n  decompose x * 2\n")
    text = """pir 1
    %x = data(name = "x", shape = [1], dtype = float32, place = anywhere) : f32[1]
    %y = custom_op.nms_gpu(%x)
    fetch(%y, name = "y", col = 0)"""
    assert pirkit.parse(text, records=[records]).run({"x": np.ones(1, "float32")})["y"] == [2]
