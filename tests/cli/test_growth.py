"""Small programs that could ask for much, under caps on memory and time."""

import pytest

from tests.cli import legacy_programs as legacy
from tests.cli.capped import (
    caps,
    chain,
    data,
    fetch,
    full,
    json_op,
    json_parameter,
    json_program,
    needs_caps,
    nested_branches,
    nested_loops,
    text_program,
)

pytestmark = needs_caps

ROUTES = {
    "onnx": ["out.onnx"],
    "optimised": ["out.json", "--optimize"],
    "legacy": ["out.pdmodel"],
}


DOUBLING = ("%list{old} = builtin.combine(%{old}, %{old})", "%{new} = concat(%list{old}, axis = 0)")
ADDING = "%{new} = add(%{old}, %k{old})"
LARGE_LIST = (
    "%k{old} = assign_value(shape = [4194304], values = [2.0], dtype = float32, place = cpu)"
)

PROGRAMS = {
    "a constant that doubles": [full("v0", [2]), *chain(40, *DOUBLING)],
    "an empty tensor that doubles": [data("v0", [0], "int64"), *chain(60, *DOUBLING)],
    "a size that squares": [
        data("x", [-1, -1]),
        "%v0 = shape64(%x)",
        *chain(100, "%{new} = multiply(%{old}, %{old})"),
    ],
    "many folds that are each small": [
        full("v0", [2**15], dtype="float64"),
        *chain(3000, "%{new} = sin(%{old})"),
    ],
    "many large fills": [data("v0", [2**22]), *chain(200, LARGE_LIST, ADDING)],
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("case", PROGRAMS)
def test_converting(pirkit, tmp_path, case, route):
    (tmp_path / "in.pir").write_bytes(text_program(*PROGRAMS[case]))
    pirkit.ok("convert", "in.pir", *ROUTES[route], cwd=tmp_path, **caps())
    assert (tmp_path / ROUTES[route][0]).stat().st_size < 64 * 2**20  # The most that is folded.


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("nested", [nested_loops, nested_branches])
def test_the_deepest_regions(pirkit, tmp_path, nested, route):
    (tmp_path / "in.pir").write_bytes(text_program(*nested(30 if route == "onnx" else 255)))
    pirkit.ok("convert", "in.pir", *ROUTES[route], cwd=tmp_path, **caps())


@pytest.mark.parametrize("route", ROUTES)
def test_a_split_into_many_parts(pirkit, tmp_path, route):
    count = 20_000
    parts = [f"p{index}" for index in range(count)]
    program = legacy.program(
        legacy.feed("x", (count,)),
        *(legacy.var(part, (1,)) for part in parts),
        legacy.op("split", "X=x", "Out=" + ",".join(parts), num=count, axis=0),
        *(legacy.op("relu", f"X={part}", f"Out={part}") for part in parts),
        legacy.var("y", (count,)),
        legacy.op("concat", "X=" + ",".join(parts), "Out=y", axis=0),
        legacy.fetch("y"),
    )
    (tmp_path / "in.pdmodel").write_bytes(program)
    pirkit.ok("convert", "in.pdmodel", "in.pir", cwd=tmp_path, **caps())
    pirkit.ok("convert", "in.pir", *ROUTES[route], cwd=tmp_path, **caps())


@pytest.mark.parametrize(("elements", "is_folded"), [(4096, True), (4097, False)])
def test_what_is_too_large_to_fold_stays(pirkit, tmp_path, elements, is_folded):
    program = text_program(full("x", [elements]), "%y = exp(%x)", fetch("y"))
    (tmp_path / "in.pir").write_bytes(program)
    pirkit.ok("convert", "in.pir", "out.pir", "--optimize", cwd=tmp_path, **caps())
    assert ("exp(" not in (tmp_path / "out.pir").read_text()) == is_folded


@pytest.mark.parametrize(("steps", "is_folded"), [(1023, True), (1024, False)])
def test_folding_for_paddle_ends_at_64_mib(pirkit, tmp_path, steps, is_folded):
    """The fill and each step take 64 KiB. Only a model with weights folds tensors that large."""
    weight = '%w = builtin.parameter(parameter_name = "w") : f32[0]'
    start = full("v0", [2**13], dtype="float64")
    program = text_program(weight, fetch("w", 1), start, *chain(steps, "%{new} = sin(%{old})"))
    (tmp_path / "in.pir").write_bytes(program)
    (tmp_path / "in.pdiparams").write_bytes(bytes(16) + b"\x04\0\0\0\x08\x05\x10\x00")
    pirkit.ok("convert", "in.pir", "out.pir", "--passes", "constants", cwd=tmp_path, **caps())
    assert ("sin(" not in (tmp_path / "out.pir").read_text()) == is_folded


def test_a_shape_of_millions_of_sizes(pirkit, tmp_path):
    sizes = full("sizes", [2**22], dtype="int64")
    reshapes = chain(2000, "%{new} = reshape(%{old}, %sizes) : f32[2]")
    (tmp_path / "in.pir").write_bytes(text_program(data("v0"), sizes, *reshapes))
    pirkit.ok("convert", "in.pir", "out.json", "--optimize", cwd=tmp_path, **caps())


def test_a_type_that_doubles(pirkit, tmp_path):
    program = text_program(data("v0"), *chain(60, "%{new} = builtin.combine(%{old}, %{old})"))
    (tmp_path / "in.pir").write_bytes(program)
    assert "result types are missing" in pirkit.fails("print", tmp_path / "in.pir", **caps())


def test_many_splits_whose_parts_are_inferred(pirkit, tmp_path):
    splits = ["split_with_num(%x, num = 4096, axis = 0)"] * 100_000
    (tmp_path / "in.pir").write_bytes(text_program(data("x", [4096]), *splits))
    assert "tensors in all" in pirkit.fails("print", tmp_path / "in.pir", **caps())


def test_many_splits_whose_parts_have_no_type(pirkit, tmp_path):
    count = {"num": {"#": "0.a_i32", "D": 2**16}}
    splits = [
        json_op("1.split_with_num", [1, 1], {i: {"#": "NULL"}}, count) for i in range(2, 20_000)
    ]
    (tmp_path / "in.json").write_bytes(json_program(json_parameter([2**16]), *splits))
    pirkit.ok("check", tmp_path / "in.json", "--program-only", **caps())


def test_blocks_that_double(pirkit, tmp_path):
    def run_twice(index):
        slots = ("Cond=c Input=x", "Out=x Scope=s")
        body = legacy.Block(index)
        return 2 * legacy.op("conditional_block", *slots, sub_block=body, is_scalar_condition=True)

    inputs = legacy.feed("x") + legacy.feed("c", (1,), legacy.BOOL, col=1)
    blocks = [legacy.block(run_twice(i + 2), parent=i) for i in range(60)]
    program = legacy.program(
        inputs,
        legacy.var("s", kind=legacy.SCOPES),
        run_twice(1),
        legacy.fetch("x"),
        blocks=[*blocks, legacy.block(parent=60)],
    )
    (tmp_path / "in.pdmodel").write_bytes(program)
    assert "under two ops" in pirkit.fails("print", tmp_path / "in.pdmodel", **caps())
