"""Reading and editing programs."""

import ast
import gc
from pathlib import Path

import numpy as np
import pirkit
import pytest
from pirkit import Builder

TEXT = """pir 1
%x = data(name = "x", shape = [2, 3], dtype = float32, place = cpu)
%a = relu(%x)
%b = transpose(%a, perm = [1, 0])
fetch(%b, name = "b", col = 0)
"""
X = np.array([[-1, 2, -3], [4, -5, 6]], "float32")


@pytest.fixture
def model():
    return pirkit.parse(TEXT)


def test_reading(model):
    data, relu, transpose, _ = model.program.walk()
    assert (relu.name, relu.operands, relu.num_regions) == ("pd_op.relu", [data.result], 0)
    assert relu.result.uses == [(transpose, 0)]
    assert transpose.operand("x").op == relu
    assert transpose.result.type == pirkit.Type("f32[3,2]")
    assert dict(data.attrs) == {
        "name": "x",
        "shape": [2, 3],
        "dtype": "float32",
        "place": pirkit.Attribute("cpu"),
    }


def test_attributes_take_their_declared_kind(model):
    transpose = model.program.value("b").op
    transpose.attrs["perm"] = np.array([0, 1])
    model.program.infer_types()
    assert model.outputs[0].shape == (2, 3)
    with pytest.raises(pirkit.Error, match="does not fit in an i32"):
        transpose.attrs["perm"] = [2**40]
    del transpose.attrs["perm"]
    with pytest.raises(pirkit.InvalidProgramError, match='"perm" is missing'):
        model.program.verify()


def test_a_pass_in_python(model):
    def relu_to_clip(program):
        for op in program.walk():
            if op.name == "pd_op.relu":
                clip = Builder.before(op).op("clip", op.operands, {"min": 0, "max": 5})
                op.replace_with(clip.results)

    original = model.clone()
    model.run_passes(relu_to_clip, "dce")
    np.testing.assert_array_equal(model(X)[0], X.clip(0, 5).T)
    np.testing.assert_array_equal(original(X)[0], X.clip(0).T)
    assert any("clip" in line for line in original.diff(model))


def test_building_a_branch(model):
    a = model.program.value("a")
    builder = Builder.after(a.op)
    condition = builder.parse("full(shape = [], value = 0, dtype = bool)").result
    branch = builder.create("if", [condition], types=[a.type], num_regions=2)
    a.replace_all_uses_with(branch.result)
    for (block,), value in zip(branch.regions, (a, None)):
        inner = Builder.at_end(block)
        negated = inner.op("scale", [model.program.value("x")], {"scale": -1}).result
        inner.op("cf.yield", [value or inner.clone(a.op, {a.op.operands[0]: negated}).result])
    np.testing.assert_array_equal(model(X)[0], (-X).clip(0).T)


def test_a_failed_build_leaves_nothing_behind(model):
    before = str(model.program)
    with pytest.raises(pirkit.Error):
        Builder.at_end(model.program.body).op("reshape", [model.program.value("x")], {"shape": [7]})
    assert str(model.program) == before


def test_block_arguments(model):
    block = model.program.body
    first, second, keyword = (
        block.add_arg("f32[]"),
        block.add_arg("i64[]"),
        block.add_kwarg("k", "f32[]"),
    )
    block.erase_arg(0)
    assert (block.args, second.index, block.kwargs) == ([second], 0, {"k": keyword})
    assert first.is_erased
    with pytest.raises(pirkit.InvalidProgramError, match="already"):
        block.add_kwarg("k", "f32[]")


def test_an_erased_op_raises(model):
    *_, transpose, fetch = model.program.walk()
    with pytest.raises(pirkit.InvalidProgramError, match="still used"):
        transpose.erase()
    builder, result = Builder.before(fetch), fetch.result
    fetch.erase()
    for use in (lambda: fetch.name, lambda: result.type, lambda: builder.create("a.b")):
        with pytest.raises(pirkit.ErasedError):
            use()


def test_a_use_before_the_definition_is_named(model):
    model.program.value("a").op.move_after(model.program.value("b").op)
    for use in (model.to_bytes, model.clone, lambda: model(X)):
        with pytest.raises(pirkit.InvalidProgramError, match="transpose"):
            use()


def test_a_handle_keeps_its_program_alive():
    value = pirkit.parse(TEXT).program.value("b")
    gc.collect()
    assert value.op.operands[0].op.name == "pd_op.relu"


def test_values_do_not_cross_programs(model):
    with pytest.raises(pirkit.InvalidProgramError, match="another program"):
        model.program.value("a").op.set_operand(0, model.clone().program.value("x"))


def test_regions_do_not_nest_past_the_limit(model):
    block = model.program.body
    for _ in range(256):
        ((block,),) = Builder.at_end(block).create("a.b", num_regions=1).regions
    with pytest.raises(pirkit.InvalidProgramError, match="limit of 256"):
        Builder.at_end(block).create("a.b", num_regions=1)


def test_the_stubs_name_what_the_extension_has():
    stubs = ast.parse((Path(__file__).parents[2] / "python/pirkit/_core.pyi").read_text())
    for declared in (node for node in stubs.body if isinstance(node, ast.ClassDef)):
        members = [node for node in declared.body if not isinstance(node, ast.Expr)]
        names = {getattr(node, "name", None) or node.target.id for node in members}
        bound = set(vars(getattr(pirkit._core, declared.name)))
        assert {name for name in names ^ bound if not name.startswith("__")} == set()
