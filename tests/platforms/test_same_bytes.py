"""Each platform writes the bytes that the native command writes, and refuses what that refuses.

The models are the recorded cases of whole graphs. $PIRKIT_MODELS names a folder of model folders to
take instead.
"""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT

HERE = Path(__file__).parent
FAMILIES = ["graphs", "control_flow", "detection", "resampling", "quantization", "passes"]
ROUTES = [
    ["m.onnx"],
    ["m.json", "--target", "paddle-3.0"],
    ["m.pdmodel"],
    ["m.pdmodel", "--target", "openvino", "--narrow"],
]


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = os.environ.get("PIRKIT_MODELS") or tmp_path_factory.mktemp("models")
    for family in [] if "PIRKIT_MODELS" in os.environ else FAMILIES:
        zipfile.ZipFile(ROOT / f"tests/oracle/fixtures/{family}.zip").extractall(folder)
    return sorted(Path(folder).iterdir())


def run(command, *words):
    done = subprocess.run([command, "convert", *words], capture_output=True, check=False)
    return done.returncode, done.stderr.decode()


@pytest.fixture(params=["windows", "arm64", "web"])
def convert(request):
    if request.param != "web":
        yield lambda *words: run(HERE / request.param, *words)
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["node", HERE / "module_command.js"], **pipes) as node:

        def ask(*words):
            print(json.dumps(list(map(str, words))), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        yield ask


def result_of(convert, model, folder, name, *flags):
    folder.mkdir()
    status, errors = convert(model, folder / name, *flags)
    assert status in (0, 1), errors
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    shutil.rmtree(folder)
    return status, files


@pytest.mark.parametrize("route", ROUTES, ids=" ".join)
def test_the_same_bytes(pirkit, convert, models, tmp_path, route):
    converted, differing = 0, []
    for model in models:
        expected = result_of(lambda *words: run(pirkit.path, *words), model, tmp_path / "a", *route)
        converted += expected[0] == 0
        if result_of(convert, model, tmp_path / "b", *route) != expected:
            differing.append(model.name)
    print(f"{converted} of {len(models)} converted")
    assert (differing, converted > len(models) / 2) == ([], True)
