"""A conversion changes no other model in its folder, and replaces nothing but a model."""

import fcntl
import os
import shutil
import signal
import subprocess
import time

import onnx
import pytest

from tests.conftest import needs_posix


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def other(pirkit, example, tmp_path):
    """A model with other weights than the example's."""
    pirkit.ok("convert", example, tmp_path / "other/m.json", "--optimize")
    return tmp_path / "other/m.json"


def assert_refused(pirkit, source, destination, *flags, saying):
    before = contents(destination.parent)
    assert saying in pirkit.fails("convert", source, destination, *flags)
    assert contents(destination.parent) == before


@pytest.mark.parametrize("program", ["model.pdmodel", "model"])
@pytest.mark.parametrize("weights", ["params", "__params__"])
def test_new_weights_do_not_hide_those_of_a_namesake(pirkit, example, other, program, weights):
    example.with_suffix(".pdiparams").rename(example.with_name(weights))
    source = example.rename(example.with_name(program))
    destination = example.with_suffix(".json")
    assert_refused(pirkit, source, destination, "--optimize", saying="in place of its own weights")
    assert_refused(pirkit, other, destination, saying="in place of its own weights")

    pirkit.ok("convert", source, destination)
    assert example.with_suffix(".pdiparams").read_bytes() == source.with_name(weights).read_bytes()


def test_new_weights_do_not_hide_those_that_the_source_was_given(pirkit, example, tmp_path):
    weights = example.with_suffix(".pdiparams").rename(tmp_path / "elsewhere.bin")
    flags = ["--weights", weights, "--optimize"]
    assert_refused(pirkit, example, example.with_suffix(".json"), *flags, saying="its own weights")


@pytest.mark.parametrize("program", ["model", "__model__", "inference.pdmodel"])
def test_weights_under_another_name_than_their_programs(pirkit, example, other, program):
    source = example.rename(example.with_name(program))
    destination = example.with_suffix(".json")
    assert_refused(pirkit, other, destination, saying=f"{program} uses this file")

    # They are still that program's once a second one shares them.
    pirkit.ok("convert", source, destination, "--weights", example.with_suffix(".pdiparams"))
    assert_refused(pirkit, other, destination, saying=f"{program} uses this file")


def test_weights_without_a_program_are_kept(pirkit, example, other):
    example.unlink()
    assert_refused(pirkit, other, example.with_suffix(".json"), saying="some other program")


@needs_posix
def test_weights_that_a_neighbour_links_to_are_kept(pirkit, example, other):
    shutil.copy(example, example.with_name("latest.pdmodel"))
    example.with_name("latest.pdiparams").symlink_to("model.pdiparams")
    assert_refused(pirkit, other, example, saying="latest.pdmodel uses this file")


def test_a_neighbour_with_weights_of_its_own_is_no_obstacle(pirkit, example, other):
    shutil.copy(example, example.with_name("__model__"))
    shutil.copy(example.with_suffix(".pdiparams"), example.with_name("__params__"))
    pirkit.ok("convert", other, example)
    pirkit.ok("check", example.with_name("__model__"))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_source_is_not_the_source(pirkit, example, tmp_path, link):
    source = example.rename(tmp_path / "__model__")
    link(source, example)
    flags = ["--weights", example.with_suffix(".pdiparams"), "--optimize"]
    assert_refused(pirkit, source, example, *flags, saying="__model__ uses this file")


@pytest.mark.parametrize("name", ["config.json", "notes.pir", "x.pdmodel", "x.onnx"])
def test_only_a_model_or_an_empty_file_is_replaced(pirkit, example, name):
    destination = example.with_name(name)
    destination.write_text('{"labels": ["cat", "dog"]}')
    assert_refused(pirkit, example, destination, saying="something other than a model")
    destination.write_text("")
    pirkit.ok("convert", example, destination)
    pirkit.ok("convert", example, destination)


@pytest.fixture
def with_external_data(pirkit, example, tmp_path):
    path = tmp_path / "out/m.onnx"
    pirkit.ok("convert", example, path)
    options = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
    onnx.save(onnx.load(path), path, **options)
    return path


def test_external_data_goes_with_the_model_that_named_it(pirkit, example, with_external_data):
    pirkit.ok("convert", example, with_external_data)
    assert list(contents(with_external_data.parent)) == ["m.onnx"]


@pytest.mark.parametrize("keep", [shutil.copy, shutil.move])
def test_external_data_of_another_model_stays(pirkit, example, with_external_data, keep):
    backup = keep(with_external_data, with_external_data.with_name("backup.onnx"))
    pirkit.ok("convert", example, with_external_data)
    onnx.checker.check_model(onnx.load(backup))


@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_wait_for_a_folder(pirkit, example, tmp_path, number):
    folder = tmp_path / "out"
    folder.mkdir()
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    command = [pirkit.path, "convert", example, folder / "m.json"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        while len(list(folder.iterdir())) < 2 and run.poll() is None:
            time.sleep(0.01)  # Until it has begun both of its hidden files.
        run.send_signal(number)
        try:
            assert run.wait(60) == -number
        finally:
            os.close(lock)
    assert contents(folder) == {}
