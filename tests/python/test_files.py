"""A model and its files, in a process that lives on: other writers, signals and the exit."""

import fcntl
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pirkit
import pytest


def start(script, *arguments):
    environment = os.environ | {"PYTHONPATH": str(Path(pirkit.__file__).parents[1])}
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def locked_folder(tmp_path):
    folder = tmp_path / "locked"
    folder.mkdir()
    lock = os.open(folder, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    yield folder
    os.close(lock)


@pytest.mark.parametrize("share_kept", [0, 1])
def test_a_model_keeps_its_weights_when_their_file_is_written_again(example, share_kept):
    file = example.with_suffix(".pdiparams")
    model = pirkit.load(example)
    view, before = model.weights["w6"], model.to_bytes()
    copy = np.array(view)
    file.write_bytes(bytes(file.stat().st_size * share_kept))
    assert model.to_bytes() == before
    assert (view == copy).all()


def test_the_source_is_known_after_a_change_of_directory(example, tmp_path, monkeypatch):
    pirkit.convert(example, example.with_suffix(".json"))
    example.rename(tmp_path / "__model__")
    monkeypatch.chdir(tmp_path)
    model = pirkit.load("__model__", "example/model.pdiparams")
    monkeypatch.chdir(example.parent)
    with pytest.raises(pirkit.FileError, match="__model__ uses this file"):
        model.save("model.json", optimize=True)


@pytest.mark.parametrize("call", ["pirkit.convert(source, to)", "pirkit.load(source).save(to)"])
def test_ctrl_c_stops_a_save(example, locked_folder, call):
    script = f"""
import signal, sys, pirkit
signal.signal(signal.SIGINT, signal.default_int_handler)
_, source, to = sys.argv
{call}
"""
    with start(script, example, locked_folder / "m.json") as run:
        while len(list(locked_folder.iterdir())) < 2 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        try:
            assert "KeyboardInterrupt" in run.communicate(timeout=60)[1]
        finally:
            run.kill()
    assert list(locked_folder.iterdir()) == []


@pytest.mark.parametrize("name", ["locked", "free"])
def test_python_exits_while_a_daemon_thread_saves(example, locked_folder, name):
    script = """
import os, sys, threading, time, pirkit
_, source, folder = sys.argv
model = pirkit.load(source)
def save_forever():
    while True:
        model.save(folder + "/m.json")
threading.Thread(target=save_forever, daemon=True).start()
while not os.listdir(folder):
    time.sleep(0.001)
"""
    folder = locked_folder.with_name(name)
    folder.mkdir(exist_ok=True)
    with start(script, example, folder) as run:
        try:
            assert (run.communicate(timeout=60)[1], run.returncode) == ("", 0)
        finally:
            run.kill()
    assert sorted(os.listdir(folder)) in ([], ["m.json", "m.pdiparams"])
