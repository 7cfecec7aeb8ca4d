"""`compare` and `run`, on faults that are planted."""

from pathlib import Path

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


def test_outputs_of_the_same_names_are_compared_whatever_their_order(model, tmp_path):
    names = ["relu_0.tmp_0", "pool2d_0.tmp_0"]
    (first,) = model.save(tmp_path / "a.onnx", outputs=names)
    (second,) = model.save(tmp_path / "b.onnx", outputs=names[::-1])
    assert pirkit.compare(first, second).agrees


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


@pytest.mark.parametrize(
    "flags", ["--seed -1", "--tolerance nan", "--tolerance small", "--input x0", "--layer-by-layer"]
)
def test_bad_usage(example, capsys, flags):
    assert main(["compare", str(example), str(example), *flags.split()]) == 2
    assert capsys.readouterr().err.startswith("pirkit: error: ")


def test_custom_ops_run_with_their_records(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my.ops").write_text("op custom_op.flip(x) -> (out)\n  shape same(x)\n  onnx Neg(x)\n")
    Path("m.pir").write_text(OVERFLOWS_IN_HALF.replace("sin(%product)", "custom_op.flip(%x)"))
    np.save("x.npy", np.full((8, 8), 7, "float32"))
    assert main(["run", "m.pir", "--records", "my.ops", "--input", "x=x.npy"]) == 0
    assert "-7." in capsys.readouterr().out
    assert main(["compare", "m.pir", "m.pir", "--records", "my.ops", "--no-paddle"]) == 0


def test_a_pickled_input_is_not_loaded(example, tmp_path, capsys):
    np.save(tmp_path / "x.npy", np.array([{}]), allow_pickle=True)
    assert main(["run", str(example), "--input", f"x0={tmp_path / 'x.npy'}"]) == 1
    assert "cannot read it as a .npy file" in capsys.readouterr().err


def test_names_neither_leave_the_folder_nor_drive_the_terminal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = OVERFLOWS_IN_HALF.replace('"y"', r'"../\x1b[2J"').replace("%large", r'%"\x1b[H"')
    Path("a.pir").write_text(text)
    Path("b.pir").write_text(text.replace("1000", "3"))
    np.save("x.npy", np.ones((8, 8), "float32"))
    assert main(["run", "a.pir", "--input", "x=x.npy", "--output-dir", "out"]) == 0
    assert [path.name for path in Path("out").iterdir()] == ["..%2F%1B%5B2J.npy"]
    assert main(["compare", "a.pir", "b.pir", "--layers", "--no-paddle"]) == 1
    model = pirkit.load("a.pir")
    print(model, repr(model), model.diff(pirkit.load("b.pir")), pirkit.RunError("\x1b"))
    print([(op, op.results) for op in model.program.walk()])
    printed = capsys.readouterr().out
    assert r"\x1b[2J" in printed
    assert "\x1b" not in printed
