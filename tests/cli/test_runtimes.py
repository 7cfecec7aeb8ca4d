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
    ["runtime_edges/suppression_of_ordinary_boxes", "indexing/getitem", "elementwise/rounding"],
)
def test_the_other_forms_mean_the_same(pirkit, sample, name, target):
    source = sample(f"{name}@3.3.1")
    exported = source.parent / "out/model.onnx"
    pirkit.ok("convert", source, exported, "--target", target)
    run_model("onnxruntime", exported, source)
    assert differences(source, exported.parent) == ""


def test_suppression_stands_outside_of_control_flow(pirkit, sample, tmp_path):
    pirkit.ok("convert", sample("detection/nms@3.3.1"), tmp_path / "m.onnx")
    assert "NonMaxSuppression" in nodes_of(tmp_path / "m.onnx")


def test_a_cut_that_is_advised_can_be_exported(pirkit, tmp_path):
    source = tmp_path / "m.pir"
    source.write_text(
        'pir 1\n%x = data(name = "x", shape = [1, 4], dtype = float32, place = anywhere)\n'
        '%h = relu(%x)\n%y = nonzero(%h)\nfetch(%y, name = "y", col = 0)\n'
    )
    command = ["convert", source, tmp_path / "m.onnx", "--target", "ncnn"]
    assert "--outputs h" in pirkit.fails(*command)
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


def test_int8_needs_a_quantised_model(pirkit, tmp_path):
    message = pirkit.fails("convert", CLASSIFIER, tmp_path / "m.onnx", "--int8", status=2)
    assert "this one is not" in message


def test_the_documented_commands_quantise_a_float_model(pirkit, tmp_path, monkeypatch):
    page = (ROOT / "docs/onnx.md").read_text("utf-8")
    (code,) = re.findall(r"```python\n(from onnxruntime.quantization.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    pirkit.ok("convert", CLASSIFIER, tmp_path / "model.onnx")
    images = np.random.default_rng(0).random((4, 1, 3, 32, 32), "float32")
    exec(code, {"images": images})
    assert "QuantizeLinear" in nodes_of("int8.onnx")
