"""Output is all or nothing, and never spoils another model."""

import fcntl
import itertools
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.conftest import needs_posix


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def visible(files):
    return {name: data for name, data in files.items() if not name.startswith(".")}


@pytest.fixture(scope="session")
def failing_calls(pirkit, tmp_path_factory):
    if pirkit.platform != "native":
        pytest.skip("the library would be loaded into the emulator")
    library = tmp_path_factory.mktemp("preload") / "failing_calls.so"
    source = Path(__file__).with_name("failing_calls.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture(params=["m.json", "m.pdmodel", "m.onnx"])
def overwriting(request, pirkit, example, tmp_path, failing_calls):
    """Writes over older files with a fault at the first call, then the second, until none is hit.

    Gives the main file's name, the old files, the new ones, and the outcome of each spoiled run.
    """
    name = request.param
    folder = tmp_path / "out"
    pirkit.ok("convert", example, folder / name)
    new = contents(folder)
    pirkit.ok("convert", example, tmp_path / "old" / name, "--outputs", "relu_0.tmp_0")
    old = contents(tmp_path / "old")
    assert all(old[each] != new[each] for each in new)

    def outcomes(mode):
        for call in itertools.count(1):
            shutil.rmtree(folder)
            folder.mkdir()
            for each, data in old.items():
                (folder / each).write_bytes(data)
            fault = {"LD_PRELOAD": str(failing_calls), "FAULT": f"{mode} {call}"}
            done = pirkit.run("convert", example, folder / name, env=os.environ | fault)
            if done.returncode == 0:
                assert contents(folder) == new
                assert call > 3 * len(new)  # Each is written, synced and renamed.
                return
            yield done, contents(folder)

    return name, old, new, outcomes


def test_a_failed_call_changes_nothing(overwriting):
    _, old, _, outcomes = overwriting
    for done, now in outcomes("once"):
        assert (done.returncode, now) == (1, old)
        assert "No space left" in done.stderr


def test_each_file_is_synced_before_any_is_renamed(overwriting):
    _, old, _, outcomes = overwriting
    steps = [done.stderr.split("cannot ")[1].split()[0] for done, _ in outcomes("once")]
    before_renames = list(itertools.takewhile({"write", "sync"}.__contains__, steps))
    assert before_renames.count("sync") == len(old)


@pytest.mark.parametrize("mode", ["interrupt", "terminate"])
def test_a_signal_leaves_the_old_files_or_the_new(overwriting, mode):
    _, old, new, outcomes = overwriting
    for done, now in outcomes(mode):
        assert done.returncode < 0
        assert now in (old, new)


@pytest.mark.parametrize("mode", ["always", "kill"])
def test_what_cannot_be_undone_loses_nothing(overwriting, mode):
    name, old, _, outcomes = overwriting
    for _, now in outcomes(mode):
        assert set(old.values()) <= set(now.values())  # Perhaps under their hidden names.
        assert name not in now or visible(now) == old


def test_a_full_disk_leaves_no_trace(pirkit, example, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        if pirkit.platform == "windows":  # Wine itself would end on the signal.
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

    message = pirkit.fails("convert", example, tmp_path / "a/b/m.json", preexec_fn=limit_file_size)
    assert "cannot write it" in message
    assert not (tmp_path / "a").exists()


def test_converting_a_model_onto_itself(pirkit, example, tmp_path):
    model = tmp_path / "out/m.json"
    pirkit.ok("convert", example, model, "--target", "paddle-3.3")
    model.chmod(0o600)
    before = contents(model.parent)
    pirkit.ok("convert", model, model)
    assert contents(model.parent) == before
    assert model.stat().st_mode & 0o777 == 0o600 or pirkit.platform == "windows"


def test_shared_weights_that_would_not_change_are_left_alone(pirkit, example):
    weights = example.with_suffix(".pdiparams")
    inode = weights.stat().st_ino
    pirkit.ok("convert", example, example.with_suffix(".json"))
    assert weights.stat().st_ino == inode
    pirkit.ok("check", example.with_suffix(".json"))


def test_shared_weights_that_would_change_stop_the_conversion(pirkit, example):
    before = contents(example.parent)
    message = pirkit.fails("convert", example, example.with_suffix(".json"), "--optimize")
    assert "model.pdmodel uses this file" in message
    assert "model_converted.json" in message
    assert contents(example.parent) == before


def test_the_weights_of_the_source_are_not_replaced(pirkit, example):
    source = example.rename(example.with_name("__model__"))
    weights = example.with_suffix(".pdiparams")
    before = contents(example.parent)
    pirkit.fails(
        "convert", source, example.with_suffix(".json"), "--weights", weights, "--optimize"
    )
    assert contents(example.parent) == before


def test_a_program_without_weights_takes_the_old_ones_away(pirkit, example, tmp_path):
    pirkit.ok("convert", example, tmp_path / "out/m.json")
    pirkit.ok(
        "convert",
        example,
        tmp_path / "out/m.json",
        "--inputs",
        "relu_0.tmp_0",
        "--outputs",
        "pool2d_0.tmp_0",
    )
    assert list(contents(tmp_path / "out")) == ["m.json"]


@pytest.mark.parametrize("name", ["m.json", "m.pdmodel", "m.pir"])
def test_a_bare_program_stands_only_beside_weights_that_fit(pirkit, example, tmp_path, name):
    model = tmp_path / "out" / name
    pirkit.ok("convert", example, model, "--optimize")
    before = contents(model.parent)
    message = pirkit.fails("convert", example, model, "--program-only")
    assert "beside weights that do not fit it" in message
    assert contents(model.parent) == before

    pirkit.ok("convert", model, model, "--program-only", "--rename", "x0=image")
    pirkit.ok("check", model)


@needs_posix
def test_a_link_is_replaced_and_what_it_points_to_is_kept(pirkit, example, tmp_path):
    before = contents(example.parent)
    for file in example.parent.iterdir():
        (tmp_path / file.name).symlink_to(file)
    pirkit.ok("convert", tmp_path / example.name, tmp_path / example.name, "--optimize")
    pirkit.ok("check", tmp_path / example.name)
    assert contents(example.parent) == before


def test_conversions_may_race_for_one_destination(pirkit, example, tmp_path):
    model = tmp_path / "out/m.json"
    command = [pirkit.path, "convert", "-q", example, model]
    racers = [subprocess.Popen(command + ["--optimize"] * (index % 2)) for index in range(8)]
    assert [racer.wait() for racer in racers] == [0] * 8
    assert sorted(contents(model.parent)) == ["m.json", "m.pdiparams"]
    pirkit.ok("check", model)


@needs_posix
def test_a_program_that_arrives_during_a_conversion_keeps_its_weights(pirkit, example, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    command = [pirkit.path, "convert", example, folder / "model.json", "--optimize"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as late:
        while len(list(folder.iterdir())) < 2 and late.poll() is None:
            time.sleep(0.01)  # Until it has begun both of its hidden files.
        shutil.copytree(example.parent, folder, dirs_exist_ok=True)
        os.close(lock)
        assert "model.pdmodel uses this file" in late.stderr.read()
    assert contents(folder) == contents(example.parent)
