"""The ONNX targets of other runtimes. tools/oracle/replay.py runs their files in the runtimes."""

import re

import numpy as np
import onnx
import onnxruntime
import pytest

from tools.oracle.engines import ROOT
from tools.oracle.recorded import recorded_cases, unpack
from tools.oracle.run_model import run_model
from tools.oracle.samples import differences

CLASSIFIER = ROOT / "examples/classifier"
CASES = recorded_cases()
FOR_ANY_SIZE = ["openvino", "opencv", "mnn", "tract"]
FOR_ONE_SIZE = ["opencv-4", "ncnn", "litert", "rknn"]


def nodes_of(path):
    return [node.op_type for node in onnx.load(path).graph.node]


def all_nodes(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from all_nodes(attribute.g)


def program(folder, shape, ops, dtype="float32"):
    path = folder / "m.pir"
    path.write_text(
        f'pir 1\n%x = data(name = "x", shape = {list(shape)}, dtype = {dtype}, place = anywhere)\n'
        f'{ops}\nfetch(%y, name = "y", col = 0)\n'
    )
    return path


def run(path, x):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {session.get_inputs()[0].name: x})[0]


@pytest.fixture
def sample(tmp_path):
    return lambda name: unpack(CASES[name], tmp_path / "sample")


@pytest.mark.parametrize("target", FOR_ANY_SIZE + FOR_ONE_SIZE)
def test_each_target_keeps_the_numbers(pirkit, tmp_path, target):
    plain, special = tmp_path / "plain.onnx", tmp_path / "special.onnx"
    pirkit.ok("convert", CLASSIFIER, plain)
    pirkit.ok("convert", CLASSIFIER, special, "--target", target, "--shape", "x0=1,3,32,32")
    x = np.random.default_rng(0).random((1, 3, 32, 32), "float32")
    np.testing.assert_allclose(run(special, x), run(plain, x), atol=1e-6)


@pytest.mark.parametrize("target", FOR_ONE_SIZE)
def test_a_runtime_for_one_size_asks_for_it(pirkit, tmp_path, target):
    message = pirkit.fails("convert", CLASSIFIER, tmp_path / "m.onnx", "--target", target)
    assert "--shape x0=?,3," in message
    assert not (tmp_path / "m.onnx").exists()


def test_a_target_must_fit_the_extension(pirkit, tmp_path):
    message = pirkit.fails(
        "convert", CLASSIFIER, tmp_path / "m.pdmodel", "--target", "mnn", status=2
    )
    assert "is written as .onnx" in message


@pytest.mark.parametrize("target", FOR_ANY_SIZE)
@pytest.mark.parametrize(
    "name",
    ["image_edges/suppression_of_ordinary_boxes", "indexing/getitem", "elementwise/rounding"],
)
def test_the_other_forms_mean_the_same(pirkit, sample, name, target):
    source = sample(f"{name}@3.3.1")
    exported = source.parent / "out/model.onnx"
    pirkit.ok("convert", source, exported, "--target", target)
    run_model("onnxruntime", exported, source)
    assert differences(source, exported.parent) == ""


@pytest.mark.parametrize("target", ["openvino", "opencv", "mnn"])
@pytest.mark.parametrize("name", ["nested_loops", "loop_with_state"])
def test_the_other_forms_of_a_loop_mean_the_same(pirkit, sample, name, target):
    source = sample(f"control_flow/{name}@3.3.1")
    exported = source.parent / "out/model.onnx"
    narrow = [] if target == "opencv" else ["--narrow"]
    pirkit.ok("convert", source, exported, "--target", target, *narrow)
    run_model("onnxruntime", exported, source)
    assert differences(source, exported.parent) == ""


@pytest.mark.parametrize("target", FOR_ANY_SIZE)
def test_a_branch_that_leaves_a_value_out_is_refused(pirkit, tmp_path, target):
    ops = """%s = sin(%x)
        %c = less_than(%x, %s)
        %y = if(%c) : f32[] {
          cf.yield(_)
        } {
          cf.yield(%s)
        }"""
    source = program(tmp_path, [], ops)
    message = pirkit.fails("convert", source, tmp_path / "m.onnx", "--target", target)
    assert "leaves a value out" in message


def test_a_loop_for_openvino_gives_no_tensor_twice(pirkit, tmp_path):
    ops = """%n = full(shape = [], value = 9.0, dtype = float32, place = cpu)
        %c = less_than(%x, %n)
        %r0, %r1, %r2 = while(%c, %x, %x, %n) : f32[], f32[], f32[] {
          ^(%a0: f32[], %a1: f32[], %a2: f32[])
          %p = multiply(%a1, %a2)
          %s = add(%a0, %p)
          %d = less_than(%s, %n)
          cf.yield(%d, %s, %s, %s)
        }
        %y = add(%r0, %r2)"""
    exported = tmp_path / "m.onnx"
    pirkit.ok("convert", program(tmp_path, [], ops), exported, "--target", "openvino")
    (body,) = (n.attribute[0].g for n in onnx.load(exported).graph.node if n.op_type == "Loop")
    makers = {node.output[0]: node.op_type for node in body.node}
    assert [makers[output.name] for output in body.output[1:]] == ["Add", "Max", "Max"]
    assert run(exported, np.array(0.5, "float32")) == 60


def test_a_loop_for_opencv_reads_no_computed_value_from_outside(pirkit, sample, tmp_path):
    source = sample("control_flow/loop_with_state@3.3.1")
    pirkit.ok("convert", source, tmp_path / "m.onnx", "--target", "opencv")
    graph = onnx.load(tmp_path / "m.onnx").graph
    (loop,) = (node for node in all_nodes(graph) if node.op_type == "Loop")
    body = loop.attribute[0].g
    inside = {value.name for value in [*body.input, *graph.initializer]} | {""}
    inside |= {name for node in all_nodes(body) for name in node.output}
    assert {name for node in all_nodes(body) for name in node.input} <= inside


def test_suppression_for_litert_takes_one_class_a_node(pirkit, tmp_path):
    ops = (
        "%b = slice(%x, axes = [2], starts = [0], ends = [4], infer_flags = [1],"
        " decrease_axis = [])\n"
        "%t = transpose(%x, perm = [0, 2, 1])\n%s = sin(%t)\n"
        "%y, %i, %n = multiclass_nms3(%b, %s, _, score_threshold = 0.1, nms_top_k = 90,"
        " keep_top_k = 80, nms_threshold = 0.3, normalized = true, nms_eta = 1.0,"
        " background_label = -1)"
    )
    source, plain, special = (
        program(tmp_path, (1, 99, 4), ops),
        tmp_path / "a.onnx",
        tmp_path / "b.onnx",
    )
    pirkit.ok("convert", source, plain)
    pirkit.ok("convert", source, special, "--target", "litert")
    assert nodes_of(special).count("NonMaxSuppression") == 4
    boxes = np.random.default_rng(0).random((1, 99, 4), "float32") + np.float32([0, 0, 1, 1])
    assert len(run(plain, boxes)) > 4
    np.testing.assert_array_equal(run(special, boxes), run(plain, boxes))


IMAGE = np.random.default_rng(0).integers(-3, 4, (1, 3, 5, 6)).astype("float32")
MASK = "shape = [1, 3, 1, 1], dtype = bool, values = [true, false, true], place = cpu"
# The target, the ops from %x to %y, what they give, and a node that the runtime cannot take there.
OTHER_FORMS = {
    "argmax": (
        "ncnn",
        "%y = argmax(%x, axis = 1, keepdims = false, flatten = false, dtype = int64)",
        IMAGE.argmax(1),
        "ArgMax",
    ),
    "argmin": (
        "ncnn",
        "%y = argmin(%x, axis = -1, keepdims = true, flatten = false, dtype = int32)",
        IMAGE.argmin(-1, keepdims=True),
        "Cast",
    ),
    "steps": (
        "ncnn",
        "%y = strided_slice(%x, axes = [2, 3], starts = [0, 1], ends = [9, 6], strides = [2, 3])",
        IMAGE[:, :, ::2, 1::3],
        "Gather",
    ),
    "tile": (
        "ncnn",
        "%y = tile(%x, repeat_times = [1, 2, 1, 3])",
        np.tile(IMAGE, [1, 2, 1, 3]),
        "Tile",
    ),
    "whole power": ("ncnn", "%y = pow(%x, y = 3.0)", IMAGE**3, "Pow"),
    "flip": ("mnn", "%y = flip(%x, axis = [1, -1])", IMAGE[:, ::-1, :, ::-1], "Slice"),
    "fixed choice": (
        "opencv-4",
        f"%c = assign_value({MASK})\n%n = scale(%x, scale = -1.0)\n%y = pirkit.select(%c, %x, %n)",
        IMAGE * np.reshape([1, -1, 1], (3, 1, 1)),
        "Where",
    ),
    "running sum": (
        "litert",
        "%i = cast(%x, dtype = int64)\n%y = cumsum(%i, axis = 2)",
        IMAGE.cumsum(2),
        None,
    ),
    "five axes": (
        "rknn",
        "%u = unsqueeze(%x, axis = [2])\n%y = scale(%u, scale = 2.0, bias = 1.0)",
        IMAGE[:, :, None] * 2 + 1,
        None,
    ),
}


@pytest.mark.parametrize("name", OTHER_FORMS)
def test_what_a_runtime_lacks_is_written_in_another_form(pirkit, tmp_path, name):
    target, ops, wanted, lacking = OTHER_FORMS[name]
    source = program(tmp_path, IMAGE.shape, ops)
    pirkit.ok("convert", source, tmp_path / "m.onnx", "--target", target, "--narrow")
    assert lacking not in nodes_of(tmp_path / "m.onnx")
    np.testing.assert_array_equal(run(tmp_path / "m.onnx", IMAGE), wanted)


def test_ncnn_raises_only_positive_numbers(pirkit, tmp_path):
    exponents = "shape = [3, 1, 1], dtype = float32, values = [0.0, 2.0, 3.0], place = cpu"
    ops = f"%e = assign_value({exponents})\n%y = elementwise_pow(%x, %e)"
    pirkit.ok("convert", program(tmp_path, IMAGE.shape, ops), tmp_path / "m.onnx", "--target=ncnn")
    nodes = nodes_of(tmp_path / "m.onnx")
    assert nodes[nodes.index("Pow") - 1] == "Max"
    wanted = IMAGE ** np.reshape([0, 2, 3], (3, 1, 1))
    np.testing.assert_allclose(run(tmp_path / "m.onnx", IMAGE), wanted, rtol=1e-6)


def test_litert_finds_no_rectifier_right_after_a_product(pirkit, tmp_path):
    ops = "%n = scale(%x, scale = -2.0)\n%r = relu(%n)\n%y = scale(%r, scale = 3.0)"
    source = program(tmp_path, IMAGE.shape, ops)
    pirkit.ok("convert", source, tmp_path / "m.onnx", "--target=litert")
    assert nodes_of(tmp_path / "m.onnx") == ["Mul", "Max", "Relu", "Mul"]
    np.testing.assert_array_equal(run(tmp_path / "m.onnx", IMAGE), (IMAGE * -2).clip(0) * 3)


def test_ncnn_looks_a_mask_of_tokens_up(pirkit, tmp_path):
    table = "shape = [3, 2], dtype = float32, values = f64[1, 2, 3, 4, 5, 6], place = cpu"
    ops = f"%w = assign_value({table})\n%y = embedding(%x, %w, padding_idx = 1)"
    source = program(tmp_path, (1, 4), ops, "int64")
    pirkit.ok("convert", source, tmp_path / "m.onnx", "--target", "ncnn")
    assert set(nodes_of(tmp_path / "m.onnx")) <= {"Gather", "Reshape", "Mul"}
    rows = run(tmp_path / "m.onnx", np.array([[2, 1, 0, 1]]))
    np.testing.assert_array_equal(rows, [[[5, 6], [0, 0], [1, 2], [0, 0]]])


def test_mnn_does_not_divide_by_a_dynamic_batch(pirkit, tmp_path):
    ops = (
        "%s = shape(%x)\n%n = slice(%s, axes = [0], starts = [0], ends = [1],"
        " infer_flags = [1], decrease_axis = [0])\n"
        "%f = cast(%n, dtype = float32)\n%y = divide(%x, %f)"
    )
    pirkit.ok("convert", program(tmp_path, (-1, 1), ops), tmp_path / "m.onnx", "--target", "mnn")
    assert "Div" not in nodes_of(tmp_path / "m.onnx")
    np.testing.assert_array_equal(run(tmp_path / "m.onnx", np.ones((4, 1), "float32")), 0.25)


def test_suppression_stands_outside_of_control_flow(pirkit, sample, tmp_path):
    pirkit.ok("convert", sample("detection/nms@3.3.1"), tmp_path / "m.onnx")
    assert "NonMaxSuppression" in nodes_of(tmp_path / "m.onnx")


def test_a_cut_that_is_advised_can_be_exported(pirkit, tmp_path):
    source = program(tmp_path, (1, 4), "%h = relu(%x)\n%y = nonzero(%h)")
    command = ["convert", source, tmp_path / "m.onnx", "--target", "ncnn"]
    assert "--outputs h" in pirkit.fails(*command)
    pirkit.ok(*command, "--outputs", "h")


def test_a_cut_also_avoids_what_shows_only_later(pirkit, tmp_path):
    ops = (
        '%z = data(name = "z", shape = [-1, 4], dtype = float32, place = anywhere)\n'
        "%h = relu(%x)\n%v = reshape(%h, shape = [4])\n%s = add(%v, %z)\n%y = nonzero(%s)"
    )
    source = program(tmp_path, (1, 4), ops)
    command = ["convert", source, tmp_path / "m.onnx", "--target", "ncnn", "--shape", "z=1,4"]
    assert "--outputs h\n" in pirkit.fails(*command)
    pirkit.ok(*command, "--outputs", "h")


def test_parallel_convolutions_become_one(pirkit, sample, tmp_path):
    source = sample("passes/parallel_convolutions@3.3.1")
    pirkit.ok("convert", source, tmp_path / "plain.onnx", "--no-optimize")
    pirkit.ok("convert", source, tmp_path / "merged.onnx")
    assert nodes_of(tmp_path / "plain.onnx").count("Conv") == 6
    assert nodes_of(tmp_path / "merged.onnx").count("Conv") <= 3


def test_int8_leaves_nothing_between_a_layer_and_its_quantiser(pirkit, sample, tmp_path):
    source = sample("quantization/network@3.3.1")
    exact, fast = tmp_path / "exact.onnx", tmp_path / "fast.onnx"
    assert "--int8" in pirkit.run("convert", source, exact).stdout
    pirkit.ok("convert", source, fast, "--int8")
    assert "Max" in nodes_of(exact)
    assert "Max" not in nodes_of(fast)
    (x,) = np.load(source / "feed0.npz").values()
    wanted = run(exact, x)
    np.testing.assert_allclose(run(fast, x), wanted, atol=0.05 * np.abs(wanted).max())


def test_opencv_cannot_fuse_a_layer_with_its_quantiser(pirkit, sample, tmp_path):
    """Its integer kernels round the bias, which moves some values to the next level."""
    source, path = sample("quantization/network@2.6.2"), tmp_path / "m.onnx"
    pirkit.ok("convert", source, path, "--target", "opencv")
    nodes = onnx.load(path).graph.node
    made_by = {node.output[0]: node.op_type for node in nodes}
    assert {made_by.get(n.input[0]) for n in nodes if n.op_type == "QuantizeLinear"} == {"Max"}


@pytest.mark.parametrize("name", ["normalised_network", "bias_of_a_dead_channel"])
def test_int8_stays_within_a_few_levels_of_paddle(pirkit, sample, tmp_path, name):
    source, fast = sample(f"quantization/{name}@3.3.1"), tmp_path / "fast.onnx"
    pirkit.ok("convert", source, fast, "--int8")
    assert "BatchNormalization" not in nodes_of(fast)
    (x,), (wanted,) = (np.load(source / f"{kind}0.npz").values() for kind in ("feed", "result"))
    np.testing.assert_allclose(run(fast, x), wanted, atol=2.5 * 4 / 127)


def test_int8_needs_a_quantised_model(pirkit, tmp_path):
    message = pirkit.fails("convert", CLASSIFIER, tmp_path / "m.onnx", "--int8", status=2)
    assert "this one is not" in message


def test_the_documented_commands_quantise_a_float_model(pirkit, tmp_path, monkeypatch):
    page = (ROOT / "docs/guides/onnx.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(from onnxruntime.quantization.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    pirkit.ok("convert", CLASSIFIER, tmp_path / "model.onnx")
    images = np.random.default_rng(0).random((4, 1, 3, 32, 32), "float32")
    exec(code, {"images": images})
    assert "QuantizeLinear" in nodes_of("int8.onnx")


def test_the_default_export_spares_mnn_a_broadcast_of_the_last_choice(pirkit, tmp_path):
    ops = (
        "%m = max(%x, axis = [1], keepdim = true)\n%s = sin(%x)\n%c = less_than(%s, %x)\n"
        "%y = pirkit.select(%c, %x, %m)"
    )
    pirkit.ok("convert", program(tmp_path, (2, 4, 5), ops), tmp_path / "a.onnx")
    assert nodes_of(tmp_path / "a.onnx")[-2:] == ["Expand", "Where"]
    x = np.random.default_rng(0).normal(size=(2, 4, 5)).astype("float32")
    np.testing.assert_array_equal(
        run(tmp_path / "a.onnx", x), np.where(x > 0, x, x.max(1, keepdims=True))
    )


@pytest.mark.parametrize(("first_state", "named"), [("%zeros", 2), ("%read", 1)])
def test_an_unread_state_is_left_out_if_it_has_a_twin(pirkit, tmp_path, first_state, named):
    ops = f"""
        %zeros = full(shape = [1, 2, 4], value = 0.0, dtype = float32, place = cpu)
        %read = slice(%x, axes = [0], starts = [0], ends = [1],
          infer_flags = [1], decrease_axis = [])
        %w = full(shape = [4, 4], value = 0.1, dtype = float32, place = cpu)
        %b = full(shape = [4], value = 0.1, dtype = float32, place = cpu)
        %states = builtin.combine({first_state})
        %weights = builtin.combine(%w, %w, %b, %b)
        %y, %d, %s, %r = rnn(%x, %states, %weights, _, %b, dropout_prob = 0.0,
          is_bidirec = false, input_size = 4, hidden_size = 4, num_layers = 1, mode = "RNN_TANH",
          seed = 0, is_test = true)
    """
    pirkit.ok("convert", program(tmp_path, (3, 2, 4), ops), tmp_path / "a.onnx")
    (node,) = [node for node in onnx.load(tmp_path / "a.onnx").graph.node if node.op_type == "RNN"]
    assert len([name for name in node.output if name]) == named
    assert run(tmp_path / "a.onnx", np.ones((3, 2, 4), "float32")).shape == (3, 2, 4)


def test_openvino_cannot_see_the_first_size_of_a_tensor_that_grows(pirkit, tmp_path):
    """It would keep that size for every trip."""
    ops = """
        %go = full(shape = [], value = 1.0, dtype = bool, place = cpu)
        %ones = full(shape = [2, 3], value = 1.0, dtype = float32, place = cpu)
        %y = while(%go, %ones) : f32[2,?] {
          ^(%grown: f32[2,?])
          %parts = builtin.combine(%grown, %x)
          %longer = concat(%parts, axis = 1)
          %total = sum(%longer, axis = [], keepdim = false)
          %limit = full(shape = [], value = 20.0, dtype = float32, place = cpu)
          %more = less_than(%total, %limit)
          cf.yield(%more, %longer)
        }
    """
    pirkit.ok("convert", program(tmp_path, (2, 3), ops), tmp_path / "a.onnx", "--target=openvino")
    graph = onnx.load(tmp_path / "a.onnx").graph
    makers = {node.output[0]: node for node in graph.node}
    initial = makers[makers["y"].input[2]]
    assert initial.op_type == "Reshape"
    assert initial.input[1] in makers
    assert run(tmp_path / "a.onnx", np.ones((2, 3), "float32")).shape == (2, 12)


def test_tract_refuses_a_second_branch_unless_a_size_decides_it(pirkit, tmp_path):
    def two_branches(second_condition):
        ops = f"""%s = sin(%x)
            %first = less_than(%x, %s)
            %size = numel(%x)
            %second = {second_condition}
            %z = if(%first) : f32[?] {{
              %low = exp(%x)
              cf.yield(%low)
            }} {{
              cf.yield(%s)
            }}
            %y = if(%second) : f32[?] {{
              %high = cos(%z)
              cf.yield(%high)
            }} {{
              cf.yield(%z)
            }}"""
        return ["convert", program(tmp_path, [-1], ops), tmp_path / "m.onnx", "--target", "tract"]

    assert "a second branch" in pirkit.fails(*two_branches("less_than(%s, %x)"))
    pirkit.ok(*two_branches("cast(%size, dtype = bool)"))


@pytest.mark.parametrize(("variance", "norms"), [(1.0, 0), (-1.0, 1)])
def test_int8_folds_a_batch_norm_only_if_its_factor_is_a_number(pirkit, tmp_path, variance, norms):
    ops = f"""%one = full(shape = [1], value = 1.0, dtype = float32)
        %zero = full(shape = [1], value = 0.0, dtype = float32)
        %variance = full(shape = [1], value = {variance}, dtype = float32)
        %levels = full(shape = [1, 1, 1, 1], value = 3.0, dtype = float32)
        %w, %w1, %w2, %w3 = dequantize_linear(%levels, %one, %zero, _, _, quant_axis = 0)
        %q, %q1, %q2, %q3 = quantize_linear(%x, %one, %zero, _, _, quant_axis = -1)
        %d, %d1, %d2, %d3 = dequantize_linear(%q, %one, %zero, _, _, quant_axis = -1)
        %layer = conv2d(%d, %w)
        %y, %y1, %y2, %y3, %y4, %y5 = batch_norm(%layer, %zero, %variance, %one, %zero,
            is_test = true, momentum = 0.9, epsilon = 0.001, data_format = "NCHW",
            use_global_stats = true, trainable_statistics = false)"""
    pirkit.ok("convert", program(tmp_path, [1, 1, 2, 2], ops), tmp_path / "m.onnx", "--int8")
    assert nodes_of(tmp_path / "m.onnx").count("BatchNormalization") == norms
