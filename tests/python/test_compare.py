"""`compare` and `run`, on faults that are planted."""

import numpy as np
import onnx
import pirkit
import pytest
from pirkit._commands import main

OVERFLOWS_IN_HALF = """pir 1
%x = data(name = "x", shape = [8, 8], dtype = float32, place = cpu)
%large = scale(%x, scale = 1000)
%product = matmul(%large, %large)
%y = sin(%product)
fetch(%y, name = "y", col = 0)
"""


@pytest.fixture
def model(example):
    return pirkit.load(example)


def blamed(a, b, **options):
    comparison = pirkit.compare(a, b, layers=True, use_paddle=False, **options)
    assert not comparison.agrees
    return comparison.divergence.op.name


def test_a_faithful_export_agrees(model, tmp_path):
    (exported,) = model.save(tmp_path / "m.onnx")
    comparison = pirkit.compare(model, exported, layers=True, use_paddle=False)
    assert (comparison.agrees, comparison.divergence) == (True, None)
    assert "as exported by pirkit" in comparison.engines[0]


def test_a_changed_weight(model):
    other = model.clone()
    other.weights["w5"] = model.weights["w5"] * 1.5
    assert blamed(model, other) == "pd_op.matmul"


def test_a_changed_attribute_in_another_format(model, tmp_path):
    other = pirkit.load(model.save(tmp_path / "m.json")[0])
    other.program.value("pool2d_0").op.attrs["pooling_type"] = "avg"
    assert blamed(model, other) == "pd_op.pool2d"


def test_a_changed_onnx_node_after_a_folded_batch_norm(model, tmp_path):
    (path,) = model.save(tmp_path / "m.onnx")
    exported = onnx.load(path)
    next(node for node in exported.graph.node if node.op_type == "Relu").op_type = "Abs"
    onnx.save(exported, path)
    assert blamed(model, path) == "pd_op.relu"


def test_float16_overflow(tmp_path):
    model = pirkit.parse(OVERFLOWS_IN_HALF)
    (path,) = model.save(tmp_path / "m.onnx", fp16=True)
    comparison = pirkit.compare(model, path, layers=True, tolerance=0.01, use_paddle=False)
    assert comparison.divergence.op.name == "pd_op.matmul"
    assert "infinite only in B" in str(comparison)


def test_the_compare_command(model, example, tmp_path, capsys):
    model.weights["w6"] = np.arange(5, dtype="float32")
    (changed,) = model.save(tmp_path / "m.onnx")
    assert main(["compare", str(example), str(example), "--no-paddle"]) == 0
    assert main(["compare", str(example), str(changed), "--no-paddle", "--layers"]) == 1
    report = capsys.readouterr().out
    assert "DIFFERS" in report
    assert "= add(" in report


def test_the_run_command(model, example, tmp_path, capsys):
    image = np.ones((1, 3, 8, 8), "float32")
    np.save(tmp_path / "x.npy", image)
    words = ["run", str(example), "--output-dir", str(tmp_path / "out")]
    assert main([*words, "--input", f"x0={tmp_path / 'x.npy'}"]) == 0
    (result,) = (tmp_path / "out").iterdir()
    assert result.name == "save_infer_model%2Fscale_0.tmp_0.npy"
    np.testing.assert_array_equal(np.load(result), model(image)[0])

    assert main(words) == 1
    assert "pirkit: error: input 'x0': it is missing" in capsys.readouterr().err
