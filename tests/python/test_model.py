"""Loading, saving and calling models."""

import gc
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pirkit
import pytest

IMAGE = np.random.default_rng(0).uniform(-1, 1, (2, 3, 8, 8)).astype("float32")

DOUBLER = """pir 1
%x = data(name = "x", shape = [-1, 2], dtype = float32, place = anywhere)
%n = data(name = "n", shape = [], dtype = int64, place = anywhere)
%y = add(%x, %x)
fetch(%n, name = "count", col = 1)
fetch(%y, name = "y", col = 0)
"""


@pytest.fixture
def model(example):
    return pirkit.load(example)


def test_ports(model):
    assert model.inputs == [pirkit.Port("x0", "float32", (-1, 3, -1, -1))]
    assert [port.shape for port in model.outputs] == [(-1, 5)]


@pytest.mark.parametrize("extension", ["json", "pdmodel", "pir"])
def test_files_and_bytes_give_the_same_model(model, tmp_path, extension):
    program, weights = model.save(tmp_path / f"out/m.{extension}")
    assert model.to_bytes(format=extension) == (program.read_bytes(), weights.read_bytes())
    for copy in (
        pirkit.load(program),
        pirkit.load(program, weights.read_bytes()),
        pirkit.load(program.read_bytes(), weights),
        pirkit.load(program.read_bytes(), weights.read_bytes()),
    ):
        np.testing.assert_array_equal(copy(IMAGE)[0], model(IMAGE)[0])


def test_convert_takes_the_commands_options(example, tmp_path):
    written = pirkit.convert(
        example,
        tmp_path / "m.json",
        target="paddle-3.0",
        shapes={"x0": ["batch", 3, 8, 8]},
        outputs=["relu_0.tmp_0"],
        rename={"relu_0.tmp_0": "features"},
        optimize=True,
    )
    assert pirkit.load(written[0]).outputs == [("features", "float32", (-1, 4, 8, 8))]
    assert written.notes == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"optimise": True}, "no option 'optimise'"),
        ({"passes": "dce"}, r"passes must be Sequence\[str\], not 'dce'"),
        ({"outputs": "relu_0.tmp_0"}, "outputs must be"),
        ({"shapes": [1, 3, 8, 8]}, "shapes must be Mapping"),
        ({"shapes": {"x0": "1388"}}, "shapes must be Mapping"),
        ({"opset": "17"}, "opset must be int"),
        ({"raise_opset": True}, "are for ONNX"),
        ({"format": "JSON"}, "the formats are json, pdmodel"),
    ],
)
def test_bad_options(model, tmp_path, options, message):
    with pytest.raises(pirkit.UsageError, match=message):
        model.save(tmp_path / "m.json", **options)


def test_a_target_picks_the_format_of_bytes(model):
    assert model.to_bytes(target="paddle-2.6") == model.to_bytes(format="pdmodel")


def test_a_program_does_not_take_the_name_of_its_weights(model, tmp_path):
    with pytest.raises(pirkit.UsageError, match="name of the weights file"):
        model.save(tmp_path / "m.pdiparams", format="json")


def test_the_notes_of_reading_and_writing_are_kept(model, tmp_path):
    assert "loads in Paddle 3.0, 3.1" in model.save(tmp_path / "m.json").notes[0]
    document = json.loads((tmp_path / "m.json").read_text())
    document["program"]["regions"][0]["blocks"][0]["kwargs"] = []
    path = tmp_path / "m.json"
    path.write_text(json.dumps(document))
    (note,) = pirkit.load(path).notes
    assert "keyword arguments" in note
    assert pirkit.convert(path, tmp_path / "noted.onnx").notes == [note]


def test_a_weight_needs_its_parameter(model):
    with pytest.raises(pirkit.InvalidProgramError, match='no parameter "w66"; did you mean "w6"'):
        model.weights["w66"] = np.zeros(5, "float32")


def test_weights_are_views_that_outlive_the_model(example):
    model = pirkit.load(example)
    first, second = model.weights["w0"], model.weights["w0"]
    assert np.shares_memory(first, second)
    assert (first.shape, first.flags.writeable) == ((4, 3, 3, 3), False)
    expected = first.copy()
    del model, second
    gc.collect()
    np.testing.assert_array_equal(first, expected)


def test_an_edit_rebuilds_the_session_and_nothing_else_does(model):
    model(IMAGE)
    session = model._session
    list(model.weights.values()), str(model.program), model(IMAGE)
    assert model._session is session

    model.weights["w5"] = np.zeros((4, 5), "float32")
    model.weights["w6"] = np.zeros(5, ">f4")
    np.testing.assert_allclose(model(IMAGE)[0], 0.2)


def test_a_weight_of_the_wrong_type_is_not_saved(model, tmp_path):
    model.weights["w6"] = np.zeros(5)
    with pytest.raises(pirkit.InvalidProgramError, match=r'weight "w6": it is f64\[5\]'):
        model.save(tmp_path / "m.json")
    del model.weights["w6"]
    with pytest.raises(pirkit.InvalidProgramError, match='"w6" has no weight'):
        model.save(tmp_path / "m.json")


def test_inputs_go_by_position_or_name_and_outputs_by_column():
    model = pirkit.parse(DOUBLER)
    for y, count in (model([[1, 2]], 3), model([[1, 2]], n=3), model(n=3, x=[[1, 2]])):
        assert (y.tolist(), count.tolist()) == ([[2, 4]], 3)


@pytest.mark.parametrize(
    ("by_position", "by_name", "message"),
    [
        ([[[1, 2]]], {}, r"input 'n': it is missing; expected int64\[\]"),
        ([[[1, 2]], 3, 4], {}, "3 inputs were given, and the model takes 'x', 'n'"),
        ([[[1, 2]], 3], {"z": 1}, "no input 'z'"),
        ([[[1, 2]], 3], {"n": 1}, "both by position and by name"),
        ([[[1, 2, 3]], 3], {}, r"input 'x': expected float32\[\?, 2\], got float32\[1, 3\]"),
        ([np.ones((1, 2)), 3], {}, "got float64"),
        ([[[1, 2]], 3.5], {}, r"input 'n': expected int64\[\], got float64"),
    ],
)
def test_bad_inputs(by_position, by_name, message):
    with pytest.raises(pirkit.InputError, match=message):
        pirkit.parse(DOUBLER)(*by_position, **by_name)


@pytest.mark.parametrize(("dtype", "message"), [("int32", "out of bounds"), ("bfloat16", "NumPy")])
def test_an_input_that_numpy_cannot_hold(dtype, message):
    with pytest.raises(pirkit.InputError, match=message):
        pirkit.parse(DOUBLER.replace("int64", dtype))([[1, 2]], 2**40)


def test_an_unknown_provider_is_an_error(model):
    model.providers = ["AbacusExecutionProvider"]
    with pytest.raises(pirkit.UsageError, match="CPUExecutionProvider"):
        model(IMAGE)


def test_a_missing_runtime_names_the_install_command(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(pirkit.MissingDependencyError, match=r"pip install 'pirkit\[run\]'"):
        model(IMAGE)


def test_a_runtime_that_does_not_load_gives_its_own_cause(model, monkeypatch, tmp_path):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    with pytest.raises(pirkit.MissingDependencyError, match="does not load: DLL load failed"):
        model(IMAGE)


def test_errors_are_typed_and_carry_their_parts(tmp_path):
    with pytest.raises(pirkit.FileError):
        pirkit.load(tmp_path / "absent")
    (tmp_path / "m.pir").write_text("pir 1\n%y = relu(%x)")
    with pytest.raises(pirkit.FormatError) as raised:
        pirkit.load(tmp_path / "m.pir")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.place) == (str(tmp_path / "m.pir"), "line 2, column 11")


def test_threads_may_share_a_model(model):
    expected = model.to_bytes(format="onnx")

    def work(index):
        if index % 2:
            next(op for op in model.program.walk() if op.name == "pd_op.softmax").attrs["axis"] = -1
        return model.clone().to_bytes(format="onnx")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == [expected] * 24


def test_a_notebook_shows_names_as_text():
    model = pirkit.parse(DOUBLER.replace('"count"', '"</pre><script>"'))
    assert "&lt;/pre&gt;&lt;script&gt;" in model._repr_html_()


def test_view(model, tmp_path):
    model.view(tmp_path / "graph.svg")
    assert "conv2d" in (tmp_path / "graph.svg").read_text()


def test_paddle2onnx_export(example, tmp_path):
    import onnx

    weights = example.with_suffix(".pdiparams")
    exported = pirkit.paddle2onnx.export(example, weights)
    pirkit.paddle2onnx.export(example, weights, tmp_path / "exported", opset_version=7)
    assert (tmp_path / "exported").read_bytes() == exported
    assert onnx.load_from_string(exported).opset_import[0].version == 11


def test_importing_leaves_numpy_for_later():
    code = f"import sys; sys.path = {sys.path}; import pirkit; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
