"""Copying ops from one model into another, and copying whole models."""

import copy
import pickle

import numpy as np
import pirkit
import pytest

IMAGE = np.random.default_rng(0).normal(size=[2, 3, 8, 8]).astype("float32")
BRANCHING = """pir 1{}
%x = data(name = "x", shape = [-1, 5], dtype = float32, place = anywhere)
%go = full(shape = [1], value = 1, dtype = bool, place = cpu)
%y = if(%go) : f32[?,5] {{
  %up = {}
  cf.yield(%up)
}} {{
  %down = sin(%x)
  cf.yield(%down)
}}
fetch(%y, name = "y", col = 0)
"""


def append(model, other, fed):
    """The value that `other` gives in `model`, where its input is `fed`."""
    builder, mapping = pirkit.Builder.before(model.program.body.ops[-1]), {}
    for op in other.program.body.ops:
        if op.name == "pd_op.data":
            mapping[op.result] = fed
        elif op.name == "pd_op.fetch":
            return mapping[op.operands[0]]
        else:
            builder.clone(op, mapping)


def test_an_ensemble_of_models_whose_weights_have_the_same_names(example, tmp_path):
    first, second = pirkit.load(example), pirkit.load(example)
    second.weights["w5"] = second.weights["w5"] * -2
    expected = first(IMAGE)[0] + second(IMAGE)[0]
    fetch = first.program.body.ops[-1]
    scores = append(first, second, first.program.value("x0"))
    fetch.operands = pirkit.Builder.before(fetch).op("add", [*fetch.operands, scores]).results
    del second
    reloaded = pirkit.load(first.save(tmp_path / "both.json")[0])
    np.testing.assert_allclose(reloaded(IMAGE)[0], expected, rtol=1e-5)


def test_an_op_with_regions(example):
    model = pirkit.load(example)
    expected, fetch = np.exp(model(IMAGE)[0]), model.program.body.ops[-1]
    fetch.operands = [append(model, pirkit.parse(BRANCHING.format("", "exp(%x)")), *fetch.operands)]
    np.testing.assert_allclose(model(IMAGE)[0], expected, rtol=1e-5)


def test_a_clone_that_fails_changes_nothing(example):
    model, other = pirkit.load(example), pirkit.parse(BRANCHING.format("", "floor(%x)"))
    before, builder = str(model.program), pirkit.Builder.at_end(model.program.body)
    branch, x = other.program.value("y").op, model.program.value("x0")
    with pytest.raises(pirkit.InvalidProgramError, match="the mapping has no value"):
        builder.clone(branch)
    with pytest.raises(pirkit.InvalidProgramError, match="compute it differently"):
        builder.clone(branch, dict.fromkeys([*branch.operands, other.program.value("x")], x))
    assert str(model.program) == before


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("shape", [(), (2, 3), (20, 30)])
def test_a_constant(dtype, shape):
    array = (np.arange(np.prod(shape)).reshape(shape).T / 3 + 1).astype(dtype)
    model = pirkit.parse("pir 1")
    builder = pirkit.Builder.at_end(model.program.body)
    builder.op("fetch", builder.constant(array).results, {"name": "y", "col": 0})
    np.testing.assert_array_equal(pirkit.load(*model.to_bytes())()[0], array, strict=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_whole_and_apart(example, tmp_path, duplicate):
    records = tmp_path / "my.ops"
    records.write_text("op custom_op.flip(x) -> (out)\n  shape same(x)\n  onnx Neg(x)\n")
    example.with_name("inference.yml").write_text("label_list: [a, b]")
    model = pirkit.load(example, records=[records])
    fetch = model.program.body.ops[-1]
    fetch.operands = pirkit.Builder.before(fetch).op("custom_op.flip", fetch.operands).results
    records.unlink()

    twin = duplicate(duplicate(model))
    assert (str(twin), twin.to_bytes()) == (str(model), model.to_bytes())
    np.testing.assert_array_equal(twin(IMAGE)[0], model(IMAGE)[0])
    twin.weights["w6"] = model.weights["w6"] + 1
    assert len(twin.diff(model)) == 1


def test_a_tilde_is_the_home_folder(example, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    pirkit.load("~/example", "~/example/model.pdiparams").save("~/out/m.json")
    pirkit.convert("~/out", "~/out/m.onnx")
    assert pirkit.compare("~/out/m.json", "~/out/m.onnx", use_paddle=False).agrees
    assert (tmp_path / "out/m.onnx").exists()


def test_a_cloned_parameter_gives_its_weight_to_no_other():
    declare = '%{0} = builtin.parameter(parameter_name = "{0}") : f32[2]\n'.format
    model, other = (
        pirkit.parse("pir 1\n" + declare("w") + declare("v")),
        pirkit.parse("pir 1\n" + declare("w")),
    )
    model.weights["v"] = other.weights["w"] = np.ones(2, "float32")
    pirkit.Builder.at_end(model.program.body).clone(other.program.body.ops[0])
    assert set(model.weights) == {"v", "w_1"}
