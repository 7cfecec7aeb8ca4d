"""Finding a model's files, and what is said about files that are not what they should be."""

import bz2
import json
import pickle
import struct

import pytest

from tests.conftest import needs_posix

FLOAT32, INT64 = 5, 3
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


def record(dims, dtype=FLOAT32, fill=0):
    """One tensor of a weights file."""
    descriptor = bytes([8, dtype]) + b"".join(bytes([16, dim]) for dim in dims)
    size = 4 if dtype == FLOAT32 else 8
    for dim in dims:
        size *= dim
    return bytes(16) + struct.pack("<i", len(descriptor)) + descriptor + bytes([fill]) * size


def tensor_type(dims):
    return {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, dims, "NCHW", [], 0]}


def write_program(path, parameters):
    ops = [
        {"#": "p", "A": [0, 1, 1, name], "O": {"%": i, "TT": tensor_type(dims)}, "OA": [1, 0, 1]}
        for i, (name, dims) in enumerate(parameters.items(), 1)
    ]
    name, column = {"#": "0.a_str", "D": "y"}, {"#": "0.a_i32", "D": 0}
    attributes = [{"AT": name, "N": "name"}, {"AT": column, "N": "col"}]
    result = {"%": len(ops) + 1, "TT": ops[0]["O"]["TT"]}
    ops.append({"#": "1.fetch", "A": attributes, "I": [{"%": 1}], "O": [result], "OA": []})
    region = {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": ops}]}
    header = {"magic": "pir", "trainable": True, "version": 4}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"base_code": header, "program": {"regions": [region]}}))
    return path


@pytest.fixture
def program(tmp_path):
    """Its weights file holds w_10 and then w_2."""
    return write_program(tmp_path / "in/m.json", {"w_2": [3], "w_10": [2, 2]})


@pytest.fixture
def refusal(pirkit, tmp_path):
    def convert(source, *flags):
        message = pirkit.fails("convert", source, tmp_path / "out/new.json", *flags)
        assert not (tmp_path / "out").exists()
        return message

    return convert


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (LFS_POINTER, "Git LFS pointer"),
        (bz2.compress(b"model"), "bzip2 archive"),
        (b"<!DOCTYPE html>", "web page"),
        ("{}".encode("utf-16"), "UTF-16"),
        (record([1]), "looks like a weights file"),
        (b"hello", "no Paddle program"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_program(refusal, tmp_path, content, cause):
    (tmp_path / "m.pdmodel").write_bytes(content)
    message = refusal(tmp_path / "m.pdmodel")
    assert cause in message
    assert "m.pdmodel" in message


def test_a_missing_file(refusal, tmp_path):
    assert "no such file" in refusal(tmp_path / "absent")


@needs_posix
def test_a_path_that_cannot_be_followed(refusal, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in refusal(tmp_path / "loop")


def test_programs_that_are_cut_off(refusal, program, example):
    for path in (program, example):
        path.write_bytes(path.read_bytes()[:150])
        assert "cut off" in refusal(path)


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        (b"", ["empty"]),
        (LFS_POINTER, ["Git LFS pointer"]),
        (pickle.dumps({"w": 1}, protocol=2), ["pickled"]),
        (record([2, 2]), ["too few", '"w_2"']),
        (record([2, 2]) + record([3])[:-1], ["cut off", '"w_2"']),
        (record([2, 2]) + record([3]) + record([1]), ["too many tensors: 3"]),
        (record([2, 2]) + record([3]) + b"\n", ["other data follows"]),
        (record([3]) + record([2, 2]), ['"w_10"', "f32[3]", "f32[2,2]"]),
        (record([2, 2], INT64) + record([3]), ['"w_10"', "i64[2,2]"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_weights_that_do_not_fit(refusal, program, content, causes):
    program.with_suffix(".pdiparams").write_bytes(content)
    message = refusal(program)
    for cause in [*causes, "m.pdiparams"]:
        assert cause in message


@pytest.mark.parametrize(
    "descriptor",
    [
        b"\x08\x05\x12\x02\x02\x02",
        b"\x10\x02\x12\x01\x02\x08\x05",
        b"\x08\x05\x10\x02\x10\x02\x1a\x01x",
    ],
    ids=["packed sizes", "sizes of both kinds, first", "an unknown field"],
)
def test_a_descriptor_may_be_any_valid_protobuf(pirkit, program, tmp_path, descriptor):
    header = bytes(16) + struct.pack("<i", len(descriptor)) + descriptor
    program.with_suffix(".pdiparams").write_bytes(header + b"\x07" * 16 + record([3]))
    pirkit.ok("convert", program, tmp_path / "out.json")
    assert (tmp_path / "out.pdiparams").read_bytes() == record([2, 2], fill=7) + record([3])


def test_missing_weights_name_both_remedies(pirkit, refusal, program, tmp_path):
    message = refusal(program)
    assert "--weights" in message
    assert "--program-only" in message
    pirkit.ok("convert", program, tmp_path / "bare/m.json", "--program-only")
    assert [path.name for path in (tmp_path / "bare").iterdir()] == ["m.json"]


@pytest.mark.parametrize("weights", ["m.pdiparams", "__params__", "params"])
@pytest.mark.parametrize("source", ["in", "in/m", "in/m.json"])
def test_files_are_found(pirkit, program, tmp_path, source, weights):
    content = record([2, 2], fill=1) + record([3], fill=2)
    program.with_name(weights).write_bytes(content)
    program.with_name("config.json").write_text("{}")
    program.with_name("README.md").write_text("# Origin\npirkit converted it.")
    pirkit.ok("convert", tmp_path / source, tmp_path / "新 模型/a b.json")
    assert (tmp_path / "新 模型/a b.pdiparams").read_bytes() == content


def test_a_folder_with_two_programs_is_ambiguous(refusal, program):
    write_program(program.with_name("n.json"), {"w": [1]})
    assert "m.json, n.json" in refusal(program.parent)


def test_a_file_per_variable(pirkit, tmp_path):
    program = write_program(tmp_path / "in/__model__.json", {"conv/w@0": [1], "b": [2]})
    (tmp_path / "in/conv").mkdir()
    (tmp_path / "in/conv/w@0").write_bytes(record([1], fill=1))
    (tmp_path / "in/b").write_bytes(record([2], fill=2))
    pirkit.ok("convert", program.parent, tmp_path / "m.json")
    assert (tmp_path / "m.pdiparams").read_bytes() == record([2], fill=2) + record([1], fill=1)


def test_a_folder_that_lacks_a_variable(refusal, program):
    program.with_name("w_10").write_bytes(record([2, 2]))
    assert 'a file per variable, and this has none for "w_2"' in refusal(program)


@pytest.mark.parametrize("name", ["../secret", "a/../../secret", "{folder}/secret"])
def test_a_variable_name_never_leads_out_of_the_folder(refusal, tmp_path, name):
    (tmp_path / "secret").write_bytes(record([1]))
    program = write_program(tmp_path / "in/m.json", {name.format(folder=tmp_path): [1]})
    (tmp_path / "in/a").mkdir()
    assert "--weights" in refusal(program)
    assert "leads out of its folder" in refusal(program, "--weights", program.parent)


def test_info(pirkit, example):
    info = json.loads(pirkit.ok("info", example, "--json"))
    assert info["format"] == "ProgramDesc"
    assert [(x["name"], x["shape"]) for x in info["inputs"]] == [("x0", [-1, 3, -1, -1])]
    assert info["parameters"] == {"tensors": 7, "elements": 149, "bytes": 596}
    assert info["ops"]["pd_op.conv2d"] == 1
    assert "x0: f32[?,3,?,?]" in pirkit.ok("info", example)


def test_a_misdeclared_type_is_not_optimised_into_a_broken_program(refusal, tmp_path):
    (tmp_path / "m.pir").write_text("""pir 1
        %c = data(name = "c", shape = [1], dtype = bool, place = anywhere)
        %x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
        %y = if(%c) : f32[2] {
          %one = full(shape = [2], value = 1.0, dtype = int64, place = cpu)
          %two = add(%one, %one) : f32[2]
          cf.yield(%two)
        } { cf.yield(%x) }
        fetch(%y, name = "y", col = 0)""")
    assert "yielded value 0 is i64[2]" in refusal(tmp_path / "m.pir", "--optimize")
