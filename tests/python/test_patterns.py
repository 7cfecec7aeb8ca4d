"""Patterns, and users' formulas, by their numbers."""

import numpy as np
import pirkit
import pytest

GATE = """pir 1
%x = data(name = "x", shape = [-1], dtype = float32, place = anywhere)
%s = sigmoid(%x)
%y = multiply(%s, %x)
fetch(%y, name = "y", col = 0)
"""
X = np.linspace(-3, 3, 7, dtype="float32")
SILU = X / (1 + np.exp(-X))


def names_in(model):
    return [op.name for op in model.program.walk()]


def test_a_pattern_keeps_the_numbers():
    model = pirkit.parse(GATE)
    model.run_passes(pirkit.Pattern("multiply(x, sigmoid(x))", "silu(x)"))
    assert names_in(model) == ["pd_op.data", "pd_op.silu", "pd_op.fetch"]
    np.testing.assert_allclose(model(X)[0], SILU, rtol=1e-6)


def test_a_constraint_turns_a_match_down():
    model = pirkit.parse(GATE)
    model.run_passes(pirkit.Pattern("multiply(x, sigmoid(x))", "silu(x)", where=lambda _: False))
    assert "pd_op.silu" not in names_in(model)


@pytest.mark.parametrize(
    ("source", "result", "cause"),
    [
        ("multiply(x, y)", "nothing(x)", "there is no op"),
        ("x * y", "x", "expected one op"),
        ("softmax(x, axis = abs(a))", "x", "a name or a literal"),
        ("sigmoid(x)", "sum(x, 0)", "does not give"),
        ("multiply(x, y)", "multiply(y, x)", "still rewrite"),
    ],
)
def test_a_bad_pattern_is_an_error(source, result, cause):
    with pytest.raises(pirkit.Error, match=cause):
        pirkit.parse(GATE).run_passes(pirkit.Pattern(source, result))


@pytest.mark.parametrize("clause", ["x * sigmoid(x)", "silu_as_product"])
def test_a_record_gives_the_numbers_of_its_formula(tmp_path, clause):
    (tmp_path / "my.ops").write_text(f"op custom_op.mine(x) -> (out)\n  decompose {clause}\n")
    (tmp_path / "m.pir").write_text(GATE.replace("multiply(%s, %x)", "custom_op.mine(%x) : f32[?]"))
    model = pirkit.load(tmp_path / "m.pir", records=[tmp_path / "my.ops"])
    np.testing.assert_allclose(model(X)[0], SILU, rtol=1e-6)
