"""Models that real Paddle saved and ran, taken through each writer and run in ONNX Runtime."""

import json
import zipfile
from pathlib import Path

import pytest

from tools.oracle.run_model import run_model
from tools.oracle.samples import differences

ARCHIVES = sorted((Path(__file__).parent / "fixtures").glob("*.zip"))
SAMPLES = [
    pytest.param(folder, id=f"{archive.stem}/{folder.name}")
    for archive in ARCHIVES
    for folder in zipfile.Path(archive).iterdir()
]


@pytest.fixture(params=SAMPLES)
def sample(request, tmp_path):
    folder = tmp_path / "sample"
    folder.mkdir()
    for member in request.param.iterdir():
        (folder / member.name).write_bytes(member.read_bytes())
    return folder


def converts(sample, target):
    return target not in json.loads((sample / "about.json").read_text())["refused_for"]


def assert_gives_paddles_results(pirkit, model, sample):
    exported = sample.parent / "onnx/model.onnx"
    pirkit.ok("convert", model, exported)
    run_model("onnxruntime", exported, sample)
    assert differences(sample, exported.parent) == ""


def test_onnx(pirkit, sample):
    if converts(sample, "onnx"):
        assert_gives_paddles_results(pirkit, sample, sample)
    else:
        assert "cannot" in pirkit.fails("check", sample, "--target", "onnx")


def test_text_form_loses_nothing(pirkit, sample):
    text = sample.parent / "text/model.pir"
    pirkit.ok("convert", sample, text)
    pirkit.ok("diff", sample, text)


@pytest.mark.parametrize(
    ("target", "file"), [("paddle-3.0", "m.json"), ("paddle-2.6", "m.pdmodel")]
)
def test_meaning_survives_an_older_format(pirkit, sample, target, file):
    older = sample.parent / "older" / file
    if not converts(sample, target):
        assert "cannot" in pirkit.fails("convert", sample, older, "--target", target)
        assert not older.exists()
        return
    pirkit.ok("convert", sample, older, "--target", target)
    if converts(sample, "onnx"):
        assert_gives_paddles_results(pirkit, older, sample)
    else:
        pirkit.ok("check", older)
