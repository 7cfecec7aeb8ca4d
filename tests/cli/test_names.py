"""What a model's author wrote in it harms neither the user nor the author."""

import json
import os
import struct

import onnxruntime
import pytest

from tests.cli.legacy_programs import FLOAT32, feed, fetch, field, op, program, var

NAME = r"../\x1b[2J\xc2\x9b\x0d\x07"
TEXT = f"""pir 1
%w = builtin.parameter(parameter_name = "w{NAME}") : f32[2] (persistable)
%x = data(name = "x{NAME}", shape = [2], dtype = float32, place = cpu)
%y = "op.{NAME}"(%x, %w, "a{NAME}" = "{NAME}") : f32[2]
fetch(%y, name = "y{NAME}\\nforged", col = 0)
"""
AUTHORS_PATH = "/home/author/train.py"


@pytest.mark.parametrize(
    "line",
    [
        "info a.pir",
        "info a.pir --json",
        "print a.pir",
        "print a.pir --outputs unknown",
        "check a.pir --weights .",
        "check a.pir --program-only --target onnx",
        "check a.pir --program-only --target lite",
        "diff a.pir b.pir",
    ],
)
def test_control_characters_do_not_reach_the_terminal(pirkit, tmp_path, line):
    (tmp_path / "a.pir").write_text(TEXT)
    (tmp_path / "b.pir").write_text(TEXT.replace("(%x, %w", "(%w, %x"))
    done = pirkit.run(*line.split(), cwd=tmp_path)
    printed = done.stdout + done.stderr
    assert r"\x1b[2J" in printed
    assert printed.replace("\n", "").isprintable()
    assert "\nforged" not in printed or not line.startswith("info")


def test_names_make_no_files(pirkit, example, tmp_path):
    source = tmp_path / "in/m.pir"
    pirkit.ok("convert", example, source)
    source.write_text(source.read_text().replace('"w6"', '"w6/../../escaped"'))
    before = set(tmp_path.rglob("*"))
    for extension in ("json", "pdmodel", "onnx"):
        pirkit.ok("convert", source, tmp_path / f"out/{extension}.{extension}")
    made = {path.relative_to(tmp_path).as_posix() for path in set(tmp_path.rglob("*")) - before}
    assert made == {
        "out",
        "out/json.json",
        "out/json.pdiparams",
        "out/pdmodel.pdmodel",
        "out/pdmodel.pdiparams",
        "out/onnx.onnx",
    }


@pytest.fixture(params=["pdmodel", "pir", "json"])
def with_traceback(request, pirkit, tmp_path):
    """A relu that remembers where it was written, in each format that pirkit reads."""
    path = tmp_path / f"in.{request.param}"
    legacy = tmp_path / "legacy.pdmodel"
    relu = op("relu", "X=x", "Out=y", op_callstack=[AUTHORS_PATH])
    legacy.write_bytes(program(feed("x"), var("y"), relu, fetch("y")))
    if request.param == "pdmodel":
        return legacy
    pirkit.ok("convert", legacy, path)
    if request.param == "pir":
        attribute = f'op_callstack = ["{AUTHORS_PATH}"]'
        path.write_text(path.read_text().replace("relu(%x)", f"relu(%x, {attribute})"))
    else:
        document = json.loads(path.read_text())
        for each in document["program"]["regions"][0]["blocks"][0]["ops"]:
            for place in ("A", "OA"):
                each[place].append({"N": "op_callstack", "AT": {"#": "0.a_str", "D": AUTHORS_PATH}})
        path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("extension", ["json", "pdmodel", "onnx", "pir", "html", "svg"])
def test_no_path_of_the_author_or_the_user_is_written(pirkit, with_traceback, tmp_path, extension):
    assert AUTHORS_PATH.encode() in with_traceback.read_bytes()
    result = tmp_path / f"out.{extension}"
    pirkit.ok("view" if extension in ("html", "svg") else "convert", with_traceback, result)
    for path in (AUTHORS_PATH, str(tmp_path)):
        assert path.encode() not in result.read_bytes()


def test_external_data_is_named_after_the_destination(pirkit, tmp_path):
    count = 2**29 + 1  # Past 2 GB. The input is a sparse file.
    (tmp_path / "m.pir").write_text(f"""pir 1
%w = builtin.parameter(parameter_name = "../w") : f32[{count}] (persistable)
%i = data(name = "i", shape = [1], dtype = int64, place = cpu)
%y = index_select(%w, %i, axis = 0)
fetch(%y, name = "y", col = 0)
""")
    descriptor = field(1, FLOAT32) + field(2, count)
    with (tmp_path / "m.pdiparams").open("wb") as weights:
        weights.write(bytes(16) + struct.pack("<i", len(descriptor)) + descriptor)
        weights.seek(4 * (count - 1), os.SEEK_CUR)
        weights.write(struct.pack("<f", 7))

    exported = tmp_path / "out/模 型.onnx"
    pirkit.ok("convert", tmp_path / "m.pir", exported)
    assert sorted(os.listdir(exported.parent)) == ["模 型.onnx", "模 型.onnx.data"]
    assert onnxruntime.InferenceSession(exported).run(None, {"i": [count - 1]}) == [7]
