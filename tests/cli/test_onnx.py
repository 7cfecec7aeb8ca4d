"""The form of ONNX files. tests/oracle checks their numbers against Paddle's."""

import numpy as np
import onnx
import onnxruntime
import pytest

from tests.cli.capped import nested_branches


def data(name, shape, dtype="float32"):
    return f'%{name} = data(name = "{name}", shape = {shape}, dtype = {dtype}, place = anywhere)\n'


def fetch(*values):
    return "".join(f'fetch(%{v}, name = "{v}", col = {i})\n' for i, v in enumerate(values))


class Exporter:
    def __init__(self, pirkit, folder):
        self.pirkit, self.source, self.path = pirkit, folder / "in.pir", folder / "out.onnx"

    def __call__(self, source, *flags):
        self.pirkit.ok("convert", self.file(source), self.path, *flags)
        onnx.checker.check_model(self.path, full_check=True)
        return onnx.load(self.path)

    def fails(self, source, *flags, status=1):
        message = self.pirkit.fails("convert", self.file(source), self.path, *flags, status=status)
        assert not self.path.exists()
        return message

    def file(self, source):
        if not isinstance(source, str):
            return source
        self.source.write_text("pir 1\n" + source)
        return self.source


@pytest.fixture
def export(pirkit, tmp_path):
    return Exporter(pirkit, tmp_path)


def run(model, *arrays):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, {port.name: a for port, a in zip(session.get_inputs(), arrays)})


def kinds(model):
    return [node.op_type for node in model.graph.node]


def dims(port):
    return [dim.dim_param or dim.dim_value for dim in port.type.tensor_type.shape.dim]


BITS = data("x", [3], "int32") + "%y = bitwise_xor(%x, %x)\n" + fetch("y")


@pytest.mark.parametrize(
    ("opset", "ir_version"),
    [(11, 6), (12, 7), (14, 7), (15, 8), (19, 9), (22, 10), (23, 11), (24, 12), (27, 13), (28, 14)],
)
def test_the_lowest_ir_version_is_stamped(export, example, opset, ir_version):
    model = export(example, "--opset", opset)
    assert (model.opset_import[0].version, model.ir_version) == (opset, ir_version)


def test_the_default_opset_rises_only_if_it_must(export, example):
    assert export(example).opset_import[0].version == 17
    assert export(BITS).opset_import[0].version == 18


def test_an_opset_that_is_too_low_names_the_lowest_that_can(export):
    message = export.fails(BITS, "--opset", 13)
    assert "BitwiseXor needs opset 18" in message
    assert "The lowest opset that can is 18" in message


@pytest.mark.parametrize("opset", [10, 29])
def test_an_opset_out_of_range_is_bad_usage(export, example, opset):
    export.fails(example, "--opset", opset, status=2)


def test_fused_ops_are_used_where_the_opset_has_them(export):
    source = data("x", [2, 4]) + "%y = gelu(%x)\n" + fetch("y")
    assert kinds(export(source, "--opset", 20)) == ["Gelu"]
    assert "Erf" in kinds(export(source, "--opset", 19))


def test_every_obstacle_is_listed_with_a_cut(export, pirkit):
    source = (
        data("x", [1, 1, 4, 4], "float64")
        + "%r = relu(%x)\n%a = conv2d(%r, %r)\n%b = nextafter(%r, %r) : f64[1,1,4,4]\n"
        + "%c = nextafter(%b, %r) : f64[1,1,4,4]\n"
        + fetch("a", "c")
    )
    message = export.fails(source)
    assert "no Conv on float64" in message
    assert "pd_op.nextafter (2 ops" in message
    assert "--outputs r" in message
    assert pirkit.fails("check", export.source, "--target", "onnx") == message
    assert kinds(export(source, "--outputs", "r")) == ["Relu"]


def test_a_model_without_weights_is_checked_but_not_written(export, pirkit, example):
    pirkit.ok("check", example, "--target", "onnx", "--program-only")
    assert "--program-only" in export.fails(example, "--program-only")


def test_the_same_model_gives_the_same_bytes(export, example):
    assert export(example).SerializeToString() == export(example).SerializeToString()


def test_metadata_is_stored(export, example, tmp_path):
    (tmp_path / "keys").write_text("a\n文\n", encoding="utf-8")
    model = export(example, "--metadata", "a=b=c", "--metadata", f"keys=@{tmp_path / 'keys'}")
    assert {e.key: e.value for e in model.metadata_props} == {"a": "b=c", "keys": "a\n文\n"}


def test_equal_dynamic_sizes_share_a_name(export):
    source = data("x", [-1, -1, 3]) + "%y = transpose(%x, perm = [1, 2, 0])\n" + fetch("y")
    assert dims(export(source).graph.output[0]) == ["x_dim1", 3, "x_dim0"]
    assert dims(export(source, "--shape", "x=n,t,3").graph.output[0]) == ["t", 3, "n"]


def test_what_does_nothing_leaves_no_node(export):
    source = (
        data("x", [-1, 2, 3])
        + "%a = transpose(%x, perm = [1, 2, 0])\n%b = transpose(%a, perm = [2, 0, 1])\n"
        + "%c = cast(%b, dtype = float64)\n%d = cast(%c, dtype = float32)\n"
        + "%e = scale(%d, scale = 1.0)\n%y = relu(%e)\n"
        + fetch("y")
    )
    assert kinds(export(source, "--no-optimize")) == ["Relu"]


def test_a_dtype_without_a_kernel_is_widened_exactly(export):
    source = data("x", [2], "int16") + "%y = maximum(%x, %x)\n%z = add(%y, %x)\n" + fetch("z")
    x = np.array([-16384, 16383], np.int16)
    (z,) = run(export(source, "--opset", 11, "--no-optimize"), x)
    assert (z.dtype, z.tolist()) == (np.int16, [-32768, 32766])


def test_a_dtype_that_the_opset_cannot_cast_is_refused(export):
    source = data("x", [2], "bfloat16") + "%y = sqrt(%x)\n" + fetch("y")
    assert "The lowest opset that can is 13" in export.fails(source, "--opset", 11)


def test_fp16_halves_the_weights_and_keeps_the_interface(export, example):
    single, half = export(example), export(example, "--fp16")
    assert {w.data_type for w in half.graph.initializer if len(w.dims) > 1} == {10}
    assert (half.graph.input, half.graph.output) == (single.graph.input, single.graph.output)
    shape = [size if isinstance(size, int) else 8 for size in dims(single.graph.input[0])]
    x = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    np.testing.assert_allclose(run(half, x), run(single, x), atol=5e-3)


def test_fp16_spares_a_constant_that_would_overflow(export):
    source = data("x", [2, 2]) + "%p = matmul(%x, %x)\n%y = scale(%p, scale = 1e6)\n" + fetch("y")
    (y,) = run(export(source, "--fp16"), np.eye(2, dtype=np.float32))
    assert y.tolist() == [[1e6, 0], [0, 1e6]]


def test_attention_with_shared_heads(export):
    """Paddle has no CPU kernel to compare with."""
    source = (
        data("q", [1, 3, 4, 8])
        + data("k", [1, 5, 2, 8])
        + "%y, %a, %b, %c = flash_attn(%q, %k, %k, causal = true, is_test = true)"
        + " : f32[1,3,4,8], f32[1], f32[1], i64[2]\n"
        + fetch("y")
    )
    random = np.random.default_rng(0)
    q, k = (random.normal(size=s).astype(np.float32) for s in [(1, 3, 4, 8), (1, 5, 2, 8)])
    keys = k.repeat(2, axis=2)
    weights = np.exp(np.einsum("bqhd,bkhd->bhqk", q, keys) / 8**0.5) * np.tri(3, 5, 2)
    wanted = np.einsum("bhqk,bkhd->bqhd", weights / weights.sum(-1, keepdims=True), keys)
    np.testing.assert_allclose(run(export(source), q, k)[0], wanted, atol=1e-5)


def nms_of(boxes, scores):
    return (
        data("boxes", boxes)
        + data("scores", scores)
        + "%out, %index, %counts = multiclass_nms3(%boxes, %scores, _, score_threshold = 0.1,"
        + " nms_top_k = 5, keep_top_k = 5, background_label = -1)\n"
        + fetch("out", "counts")
    )


def test_nms_of_no_boxes(export):
    model = export(nms_of([-1, -1, 4], [-1, 3, -1]))
    out, counts = run(model, np.zeros((2, 0, 4), "float32"), np.zeros((2, 3, 0), "float32"))
    assert (out.shape, counts.tolist()) == ((0, 6), [0, 0])


def test_regions_without_counts_take_one_image(export):
    def pooling(images):
        ops = "%y = roi_align(%x, %boxes, _)\n"
        return data("x", [images, 1, 4, 4]) + data("boxes", [1, 4]) + ops + fetch("y")

    assert "only a LoD" in export.fails(pooling(2))
    model, boxes = export(pooling(-1)), np.array([[0, 0, 2, 2]], "float32")
    assert run(model, np.ones((1, 1, 4, 4), "float32"), boxes)[0].item() == 1
    with pytest.raises(Exception, match="out of data bounds"):
        run(model, np.ones((2, 1, 4, 4), "float32"), boxes)


def test_the_file_and_the_command_say_that_a_sequence_is_one_a_call(pirkit, export):
    ops = '%t = tanh(%words)\n%p, %at = sequence_pool(%t, pooltype = "SUM")\n%y = add(%p, %bias)\n'
    source = data("words", [-1, 2]) + data("bias", [2]) + ops + fetch("y")
    notice = 'one sequence a call in "words"'
    assert export(source).doc_string.endswith(notice)
    assert notice in pirkit.ok("convert", export.source, export.path)
    assert not export(data("x", [2]) + "%y = tanh(%x)\n" + fetch("y")).doc_string


def test_branches_nest_as_deep_as_the_runtime_parses(export):
    assert "nested past the limit of 30" in export.fails("\n".join(nested_branches(31)))
    model = export("\n".join(nested_branches(30)))
    assert run(model, np.array([True]), np.array([-1, 2], "float32"))[0].tolist() == [0, 2]


def fake_quantization(is_test):
    return (
        data("x", [5])
        + "%scale = full(shape = [1], value = 127.0, dtype = float32)\n"
        + "%y, %new_scale, %state, %sum = fake_quantize_dequantize_moving_average_abs_max("
        + f"%x, %scale, _, _, is_test = {is_test})\n"
        + fetch("y")
    )


def test_quantize_linear_rounds_and_clips_as_paddle_does(export):
    model = export(fake_quantization("true"))
    assert kinds(model) == ["Max", "QuantizeLinear", "DequantizeLinear"]
    (y,) = run(model, np.array([0.5, 2.5, -2.5, 200, -200], "float32"))
    assert y.tolist() == [1, 3, -3, 127, -127]


def test_quantization_for_training_is_refused(export):
    assert "saved for training" in export.fails(fake_quantization("false"))


def test_fp16_spares_what_is_computed_from_a_huge_constant(export):
    source = (
        data("x", [-1, 2])
        + "%huge = full_like(%x, value = 1e6, dtype = float32)\n%a = multiply(%x, %huge)\n"
        + "%y = matmul(%a, %x, transpose_y = true)\n"
        + fetch("y")
    )
    model = export(source, "--fp16")
    assert "Cast" not in kinds(model)
    assert run(model, np.eye(2, dtype=np.float32))[0].tolist() == [[1e6, 0], [0, 1e6]]


def test_a_float16_batch_norm_keeps_a_large_variance(export):
    source = (
        data("x", [1, 1], "float16")
        + data("mean", [1])
        + data("variance", [1])
        + "%y, %a, %b, %c, %d, %e = batch_norm(%x, %mean, %variance, _, _, is_test = true,"
        + ' momentum = 0.9, epsilon = 0.0, data_format = "NCHW", use_global_stats = true,'
        + " trainable_statistics = false)\n"
        + fetch("y")
    )
    x, mean, variance = np.float16([[3000]]), np.float32([1000]), np.float32([1e6])
    assert run(export(source), x, mean, variance)[0].item() == 2


def test_the_scores_of_a_layer_are_not_searched_for_nan(export):
    def best_class(axis):
        ops = f"%p = softmax(%x, axis = 1)\n%y = argmax(%p, axis = {axis})\n"
        return kinds(export(data("x", [-1, 3]) + ops + fetch("y")))

    assert best_class(1) == ["Softmax", "ArgMax"]
    assert "Where" in best_class(0)


def test_an_open_rank_costs_an_if_only_where_it_matters(export):
    def after_squeeze(op):
        return export(data("x", [-1, 1, 3]) + f"%s = squeeze(%x)\n%y = {op}\n" + fetch("y"))

    assert "If" not in kinds(after_squeeze("relu(%s)"))
    model = after_squeeze("flip(%s, axis = [0])")
    x = np.arange(6, dtype=np.float32).reshape(2, 1, 3)
    assert run(model, x)[0].tolist() == [[3, 4, 5], [0, 1, 2]]
    assert run(model, x[:1])[0].tolist() == [2, 1, 0]


# Paddle has no CPU kernels for the ops below, so NumPy says what they give.


def normal(*shapes):
    random = np.random.default_rng(0)
    return [random.normal(size=shape).astype(np.float32) for shape in shapes]


def over_rms(x, axes):
    return x / np.sqrt((x * x).mean(axes, keepdims=True) + 0.25)


@pytest.mark.parametrize("opset", [11, 23, 28])
@pytest.mark.parametrize(
    ("op", "sizes"),
    [
        ("rms_norm(%x, %w, normalized_shape = [3, 4],", [3, 4]),
        ("fast_rms_norm(%x, %w,", [4]),
        ("fused_rms_norm_ext(%x, %w,", [4]),
    ],
)
def test_rms_norms(export, op, sizes, opset):
    ops = f"%y, %inverse = {op} epsilon = 0.25) : f32[?,3,4], f32[?]\n"
    model = export(data("x", [-1, 3, 4]) + data("w", sizes) + ops + fetch("y"), "--opset", opset)
    x, w = normal((2, 3, 4), sizes)
    wanted = over_rms(x, tuple(range(-len(sizes), 0))) * w
    np.testing.assert_allclose(run(model, x, w)[0], wanted, atol=1e-5)


def test_a_float16_rms_norm_squares_in_float32(export):
    ops = "%y, %inverse = rms_norm(%x, _, normalized_shape = [2]) : f16[2], f32[]\n"
    model = onnx.shape_inference.infer_shapes(export(data("x", [2], "float16") + ops + fetch("y")))
    (squares,) = (node.output[0] for node in model.graph.node if node.op_type == "Pow")
    dtypes = {value.name: value.type.tensor_type.elem_type for value in model.graph.value_info}
    assert dtypes[squares] == onnx.TensorProto.FLOAT
    assert run(model, np.float16([3000, -3000]))[0].tolist() == [1, -1]


@pytest.mark.parametrize("centres", [False, True])
def test_norms_with_a_residual(export, centres):
    op = "fused_bias_residual_layernorm" if centres else "fused_rms_norm_quant"
    source = (
        "".join(data(name, [2, 4]) for name in "xr")
        + "".join(data(name, [4]) for name in "bwc")
        + f"%y, %sum, %s{', %t' * centres} = {op}(%x, %b, %r, %w, %c, epsilon = 0.25,"
        + " residual_alpha = 2.0," * centres
        + " begin_norm_axis = 1, quant_scale = -1, quant_round_type = 0, quant_max_bound = 0,"
        + f" quant_min_bound = 0) : f32[2,4], f32[2,4], f32[2]{', f32[2]' * centres}\n"
        + fetch("y", "sum")
    )
    x, r, b, w, c = normal((2, 4), (2, 4), 4, 4, 4)
    total = x + b + r * (2 if centres else 1)
    wanted = over_rms(total - total.mean(1, keepdims=True) * centres, 1) * w + c
    np.testing.assert_allclose(run(export(source), x, r, b, w, c), [wanted, total], atol=1e-5)


def test_depthwise_convolution_with_a_bias(export):
    source = (
        data("x", [1, 3, 3, 2])
        + data("w", [2, 1, 3, 3])
        + data("b", [2])
        + '%y = depthwise_conv2d_bias(%x, %w, %b, groups = 2, data_format = "NHWC")'
        + " : f32[1,1,1,2]\n"
        + fetch("y")
    )
    x, w, b = normal((1, 3, 3, 2), (2, 1, 3, 3), 2)
    wanted = np.einsum("nhwc,cihw->c", x, w) + b
    np.testing.assert_allclose(run(export(source), x, w, b)[0], [[[wanted]]], atol=1e-5)


@pytest.mark.parametrize("name", ["max", "min"])
def test_extremes_with_their_index(export, name):
    ops = f"%y, %index = {name}_with_index(%x, dim = -2)\n"
    (x,) = normal((2, 5, 3))
    y, index = run(export(data("x", [-1, -1, 3]) + ops + fetch("y", "index")), x)
    np.testing.assert_array_equal(y, getattr(x, name)(-2))
    np.testing.assert_array_equal(index, getattr(x, f"arg{name}")(-2))


def test_rotary_embedding_of_neighbours_at_its_own_angles(export):
    ops = (
        "%y, %k, %v = fused_rotary_position_embedding(%q, _, _, _, _, _, time_major = true,"
        " rotary_emb_base = 100.0) : f32[?,2,3,4], null, null\n"
    )
    (q,) = normal((5, 2, 3, 4))
    turns = np.exp(1j * np.arange(5).reshape(5, 1, 1, 1) / [1, 10]).astype(np.complex64)
    wanted = (q.view(np.complex64) * turns).view(np.float32)
    (y,) = run(export(data("q", [-1, 2, 3, 4]) + ops + fetch("y")), q)
    np.testing.assert_allclose(y, wanted, atol=1e-5)


def test_rotary_embedding_of_halves_at_given_positions(export):
    source = (
        data("k", [2, 3, 1, 4])
        + data("sin", [1, 6, 1, 4])
        + data("cos", [1, 6, 1, 4])
        + data("ids", [2, 3], "int64")
        + "%q, %y, %v = fused_rotary_position_embedding(%k, %k, _, %sin, %cos, %ids,"
        + " use_neox_rotary_style = false) : f32[2,3,1,4], f32[2,3,1,4], null\n"
        + fetch("y")
    )
    k, sin, cos = normal((2, 3, 1, 4), (1, 6, 1, 4), (1, 6, 1, 4))
    ids = np.array([[0, 5, 2], [4, 4, 1]])
    wanted = k * cos[0, ids] + np.concatenate([-k[..., 2:], k[..., :2]], -1) * sin[0, ids]
    np.testing.assert_allclose(run(export(source), k, sin, cos, ids)[0], wanted, atol=1e-5)
