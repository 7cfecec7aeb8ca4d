"""Both sides of each limit in docs/reference/limits.md, under caps on memory and time."""

import os
import struct

import pytest

from tests.cli import legacy_programs as legacy
from tests.cli.capped import (
    GIB,
    caps,
    data,
    fetch,
    full,
    json_op,
    json_parameter,
    json_program,
    json_tensor,
    json_vector,
    needs_caps,
    text_program,
)

pytestmark = needs_caps


def nested(depth, innermost, wrap):
    for _ in range(depth):
        innermost = wrap(innermost)
    return innermost


def legacy_unknown_op(dims=(2,), **attributes):
    step = legacy.op("my_op", "X=x", "Out=x", **attributes)
    return legacy.program(legacy.feed("x", dims), step, legacy.fetch("x"))


def legacy_loops(depth):
    def loop(body):
        slots = ("Condition=c X=x", "Out=x StepScopes=s")
        return legacy.op("while", *slots, sub_block=legacy.Block(body))

    inputs = legacy.feed("x") + legacy.feed("c", (1,), legacy.BOOL, col=1)
    bodies = [loop(index + 1) for index in range(1, depth)] + [legacy.op("relu", "X=x", "Out=x")]
    blocks = [legacy.block(body, parent=index) for index, body in enumerate(bodies)]
    scopes = legacy.var("s", kind=legacy.SCOPES)
    return legacy.program(inputs, scopes, loop(1), legacy.fetch("x"), blocks=blocks)


def text_lists(count):
    """A list of 1024 tensors, which `count` ops give or take."""
    listing = f"%list = builtin.combine({', '.join(['%x'] * 1024)})"
    return text_program(data("x"), listing, *["my.op(%list)"] * (count - 1))


def json_lists(count):
    listing = json_op("0.combine", [1] * 1024, {2: json_vector([json_tensor()] * 1024)})
    return json_program(json_parameter(), listing, *[json_op("my.op", [2])] * (count - 1))


def json_array(element):
    return {"#": "0.a_array", "D": [element]}


def names(count):
    return [f"a{i}" for i in range(count)]


ONE = {"#": "0.a_i32", "D": 1}

# The most that is read, and a program with so many.
READ = {
    "regions, text": (256, lambda n: text_program("my.op() {" * n + "}" * n)),
    "regions, JSON": (256, lambda n: json_program(depth=n)),
    "regions, ProgramDesc": (256, legacy_loops),
    "types, text": (32, lambda n: text_program("%x = my.op() : " + "vec<" * n + ">" * n)),
    "types, JSON": (
        32,
        lambda n: json_program(
            json_op("my.op", [], {1: nested(n - 1, json_vector([]), lambda t: json_vector([t]))})
        ),
    ),
    "attribute depth, text": (
        32,
        lambda n: text_program(f"my.op(a = {'[' * (n - 1)}1{']' * (n - 1)})"),
    ),
    "attribute depth, JSON": (
        32,
        lambda n: json_program(json_op("my.op", attributes={"a": nested(n - 1, ONE, json_array)})),
    ),
    "rank, text": (32, lambda n: text_program(f"%x = my.op() : f32{[1] * n}")),
    "rank, inferred": (32, lambda n: text_program(data("x", [1] * n))),
    "rank, JSON": (32, lambda n: json_program(json_parameter([1] * n))),
    "rank, ProgramDesc": (32, lambda n: legacy_unknown_op([1] * n)),
    "name, text": (4096, lambda n: text_program(data("x" * n))),
    "name, JSON": (4096, lambda n: json_program(json_parameter(name="w" * n))),
    "name, ProgramDesc": (4096, lambda n: legacy_unknown_op(**{"a" * n: 1})),
    "attributes, text": (1024, lambda n: text_program(f"my.op({' = 1, '.join(names(n))} = 1)")),
    "attributes, JSON": (
        1024,
        lambda n: json_program(json_op("my.op", attributes=dict.fromkeys(names(n), ONE))),
    ),
    # An op that is not translated gets six attributes of pirkit's.
    "attributes, ProgramDesc": (
        1024,
        lambda n: legacy_unknown_op(**dict.fromkeys(names(n - 6), 1)),
    ),
    "lists, text": (1024, text_lists),
    "lists, JSON": (1024, json_lists),
}


@pytest.mark.parametrize("case", READ)
def test_reading(pirkit, tmp_path, case):
    most, program = READ[case]
    file = tmp_path / "model"
    file.write_bytes(program(most))
    pirkit.ok("print", file, **caps())
    file.write_bytes(program(most + 1))
    assert "the limit" in pirkit.fails("print", file, **caps())


@pytest.mark.parametrize(
    "program",
    [
        lambda n: text_program("my.op() {" * n),
        lambda n: text_program("%x = my.op() : " + "vec<" * n),
        lambda n: text_program("my.op(a = " + "[" * n),
        lambda n: json_program(depth=n),
        lambda n: b'{"base_code":' + b"[" * n + b"]" * n + b"}",
        legacy_loops,
    ],
    ids=["regions", "types", "attributes", "JSON regions", "JSON arrays", "blocks"],
)
def test_nesting_that_would_overflow_the_stack(pirkit, tmp_path, program):
    (tmp_path / "model").write_bytes(program(70_000))
    assert "the limit" in pirkit.fails("print", tmp_path / "model", **caps())


@pytest.mark.parametrize(
    ("start", "size", "cause"),
    [
        (b"pir 1\n", GIB, "line 2, column 1"),
        (b"pir 1\n", GIB + 1, f"limit of {GIB} bytes"),
        (b"\x0a\x02\x08\x00", GIB, "not a ProgramDesc"),
        (b"\x0a\x02\x08\x00", GIB + 1, f"limit of {GIB} bytes"),
        (b'{"base_code":', GIB + 1, f"limit of {GIB} bytes"),
    ],
)
def test_program_size(pirkit, tmp_path, start, size, cause):
    """The files are sparse. One at the limit reaches its reader, which stops at the zeros; JSON's
    would first go through them all."""
    file = tmp_path / "model"
    file.write_bytes(start)
    os.truncate(file, size)
    assert cause in pirkit.fails("print", file, **caps(2 * GIB))


def weight(dims, levels=b"\0" * 8):
    """A float32 tensor in a weights file, with one element whatever its shape."""
    descriptor = legacy.field(1, legacy.FLOAT32) + legacy.fields(2, dims)
    return bytes(4) + levels + bytes(4) + struct.pack("<i", len(descriptor)) + descriptor + bytes(4)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (weight([1] * 32), None),
        (weight([1] * 33), "limit of 32"),
        (weight([2**24, 2**24]), "cut off"),
        (weight([2**24, 2**24 + 1]), f"limit of {2**48} elements"),
        (weight([2**62, 4]), f"limit of {2**48} elements"),
        (weight([1], levels=struct.pack("<Q", 2**60)), "LoD levels"),
        (weight([1], levels=struct.pack("<QQ", 1, 2**60)), "cut off"),
        (bytes(16) + struct.pack("<i", 2**31 - 1), "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_weights(pirkit, tmp_path, content, cause):
    (tmp_path / "m.json").write_bytes(json_program(json_parameter([1] * 32)))
    (tmp_path / "m.pdiparams").write_bytes(content)
    if cause:
        assert cause in pirkit.fails("check", tmp_path / "m.json", **caps())
    else:
        pirkit.ok("check", tmp_path / "m.json", **caps())


def test_a_length_in_a_program_desc_is_not_believed(pirkit, tmp_path):
    (tmp_path / "model").write_bytes(b"\x0a" + legacy.varint(2**31 - 1) + b"\x08\x00")
    assert "cut off" in pirkit.fails("print", tmp_path / "model", **caps())


@pytest.mark.parametrize("depth", [32, 33, 70_000])
def test_nesting_in_a_record(pirkit, tmp_path, depth):
    record = f"op my.op(x) -> (out)\n  shape same(x)\n  onnx {'Abs(' * depth}x{')' * depth}\n"
    (tmp_path / "my.ops").write_text(record)
    (tmp_path / "in.pir").write_bytes(text_program(data("x"), "%y = my.op(%x)", fetch("y")))
    command = ["convert", "in.pir", "out.onnx", "--records", "my.ops"]
    if depth == 32:
        pirkit.ok(*command, cwd=tmp_path, **caps())
    else:
        assert "the limit of 32" in pirkit.fails(*command, cwd=tmp_path, **caps())


def test_elements_of_a_new_shape(pirkit, tmp_path):
    (tmp_path / "in.pir").write_bytes(text_program(data("x"), "%y = numel(%x)", fetch("y")))
    command = ["convert", tmp_path / "in.pir", tmp_path / "out.onnx", "--shape"]
    pirkit.ok(*command, f"x={2**48}", **caps())
    assert f"limit of {2**48} elements" in pirkit.fails(*command, f"x={2**48 + 1}", **caps())


def split(count):
    parts = f"%parts = split_with_num(%x, num = {count}, axis = 0)"
    return text_program(data("x", [count]), parts, "%y = concat(%parts, axis = 0)", fetch("y"))


def spelled_fill(count):
    """Paddle-Lite fills only with what a float32 holds."""
    return text_program(full("y", [count], 2.0**24 + 1, "int64"), fetch("y"))


def density_priors(density):
    priors = legacy.op(
        "density_prior_box",
        "Input=x Image=x",
        "Boxes=b Variances=v",
        densities=[density],
        fixed_sizes=[8.0],
        fixed_ratios=[1.0],
        variances=[0.1] * 4,
    )
    results = legacy.var("b", [-1] * 4) + legacy.var("v", [-1] * 4)
    return legacy.program(legacy.feed("x", (1, 3, 4, 4)), results, priors, legacy.fetch("b"))


def sequence_conv(steps):
    convolution = f"%y = sequence_conv(%x, _, %f, context_length = {steps})"
    return text_program(data("x", [-1, 1]), data("f", [steps, 1]), convolution, fetch("y"))


@pytest.mark.parametrize(
    ("program", "most", "target"),
    [
        (split, 2**16, "onnx"),
        (spelled_fill, 2**16, "lite"),
        (density_priors, 32, "paddle-3.3"),
        (sequence_conv, 1024, "onnx"),
    ],
)
def test_expansions(pirkit, tmp_path, program, most, target):
    file = tmp_path / "model"
    file.write_bytes(program(most))
    pirkit.ok("check", file, "--target", target, **caps())
    file.write_bytes(program(most + 1))
    assert "the limit" in pirkit.fails("check", file, "--target", target, **caps())
