"""The form of ONNX files. tests/oracle checks their numbers against Paddle's."""

import numpy as np
import onnx
import onnxruntime
import pytest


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
    ("opset", "ir_version"), [(11, 6), (12, 7), (14, 7), (15, 8), (19, 9), (22, 10), (23, 11)]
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


@pytest.mark.parametrize("opset", [10, 24])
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


def test_nms_of_polygons_is_refused(export):
    assert "only rectangles" in export.fails(nms_of([1, 5, 8], [1, 3, 5]))


def test_regions_without_counts_take_one_image(export):
    def pooling(images):
        ops = "%y = roi_align(%x, %boxes, _)\n"
        return data("x", [images, 1, 4, 4]) + data("boxes", [1, 4]) + ops + fetch("y")

    assert "only a LoD" in export.fails(pooling(2))
    model, boxes = export(pooling(-1)), np.array([[0, 0, 2, 2]], "float32")
    assert run(model, np.ones((1, 1, 4, 4), "float32"), boxes)[0].item() == 1
    with pytest.raises(Exception, match="Reshape"):
        run(model, np.ones((2, 1, 4, 4), "float32"), boxes)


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
