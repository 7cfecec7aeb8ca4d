"""From a training checkpoint to an inference model. Real Paddle has saved the fixtures."""

import contextlib
import os
import pickle
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pirkit
import pytest
from safetensors.numpy import load_file

CUTS = {
    "static@2.6.2": ["softmax_0.tmp_0"],
    "static@3.3.1": ["softmax_0"],
    "dynamic@2.6.2": [],
    "dynamic@3.3.1": [],
}
ONE_WEIGHT = b"""pir 1
%w = builtin.parameter(parameter_name = "w") : f32[2,3] (persistable)
fetch(%w, name = "y", col = 0)
"""
WEIGHT = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.fixture
def saved(tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("fixtures") / "checkpoints.zip").extractall(tmp_path)
    return tmp_path


@pytest.fixture
def weight_from(tmp_path):
    def load(pickled):
        (tmp_path / "w.pdparams").write_bytes(pickled)
        return pirkit.load(ONE_WEIGHT, tmp_path / "w.pdparams").weights["w"]

    return load


@pytest.mark.parametrize("suffix", [".json", ".pdmodel"])
@pytest.mark.parametrize("name", CUTS)
def test_a_checkpoint_gives_the_results_of_inference(saved, name, suffix):
    folder, result = saved / name, saved / f"out/model{suffix}"
    pirkit.convert(folder, result, weights=folder / "best.pdparams", outputs=CUTS[name])
    expected = np.load(folder / "expected.npz")
    model = pirkit.load(result)
    np.testing.assert_allclose(model(expected["x"])[0], expected["y"], rtol=1e-4, atol=1e-7)
    assert len(model.weights) == 8


def test_a_cut_at_a_gradient_still_trains(saved):
    model = pirkit.load(saved / "static@2.6.2", program_only=True)
    text = model.to_bytes(format="pir", program_only=True, outputs=["linear_1.tmp_1@GRAD"])[0]
    assert b"is_test = false" in text
    assert b"is_test = true" not in text


def test_the_installed_command_reads_from_an_archive(saved):
    archive = Path(__file__).with_name("fixtures") / "checkpoints.zip" / "static@2.6.2"
    words = ["convert", archive, saved / "w.safetensors", "--weights", archive / "best.pdparams"]
    environment = os.environ | {"PYTHONPATH": str(Path(pirkit.__file__).parents[1])}
    subprocess.run([sys.executable, "-m", "pirkit", *words], check=True, env=environment)
    expected = pickle.loads((saved / "static@2.6.2/best.pdparams").read_bytes())
    np.testing.assert_equal(load_file(saved / "w.safetensors"), expected)


def test_safetensors_of_mixed_widths(tmp_path):
    model = pirkit.parse("pir 1")
    arrays = [np.uint8([1, 2, 3]), np.arange(70.0), np.float16([0.5]), np.int8([])]
    for array in arrays:
        pirkit.Builder.at_end(model.program.body).constant(array)
    for _ in range(2):  # The second time, it replaces its own file.
        (path,) = model.save(tmp_path / "w.safetensors")
    np.testing.assert_equal(load_file(path), dict(model.weights))
    assert len(model.weights) == len(arrays)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "content",
    [
        {"w": WEIGHT, "epoch": np.float64(3), "notes": [None, True, 2**70, "text"]},
        {"w": np.asfortranarray(WEIGHT)},
        {"w": WEIGHT.astype(">f4")},
        {
            "layer.weight": WEIGHT,
            "w": WEIGHT * 2,
            "StructuredToParameterName@@": {"layer.weight": "w"},
        },
        {"layer.weight": ("w", WEIGHT)},
        {
            "w@@.0": WEIGHT.ravel()[:4],
            "w@@.1": WEIGHT.ravel()[4:],
            "UnpackBigParamInfor@@": {"w": {"OriginShape": (2, 3), "slices": ["w@@.0", "w@@.1"]}},
        },
    ],
    ids=["plain", "Fortran", "big-endian", "layer names", "named tensor", "split"],
)
def test_the_ways_in_which_paddle_pickles(weight_from, content, protocol):
    np.testing.assert_array_equal(weight_from(pickle.dumps(content, protocol)), WEIGHT)


def test_a_checkpoint_that_names_code_is_refused_and_not_run(weight_from, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    with pytest.raises(pirkit.FormatError, match=r"w\.pdparams: it names \w+\.mkdir"):
        weight_from(pickle.dumps({"w": WEIGHT, "other": MakesAFolder()}))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"w": WEIGHT.astype(object)}, "other than numbers"),
        ({"w": WEIGHT.T.copy()}, r"f32\[3,2\], but the program declares"),
        ({"w0": WEIGHT}, 'no tensor named "w"'),
        ([WEIGHT], "no dict"),
    ],
)
def test_a_checkpoint_that_does_not_fit(weight_from, content, cause):
    with pytest.raises(pirkit.FormatError, match=cause):
        weight_from(pickle.dumps(content))


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_damage_is_a_format_error(weight_from, protocol):
    whole, chance = pickle.dumps({"w": WEIGHT}, protocol), random.Random(protocol)
    for size in range(2, len(whole)):
        with pytest.raises(pirkit.FormatError, match="cut off"):
            weight_from(whole[:size])
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[chance.randrange(2, len(whole))] = chance.randrange(256)
        with contextlib.suppress(pirkit.FormatError):
            assert weight_from(damaged).shape == (2, 3)
