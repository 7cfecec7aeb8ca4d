"""What only Windows has: files that others hold open, wide paths, and names without letter case."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import Command

HERE = Path(__file__).parent


@pytest.fixture
def pirkit():
    command = Command()
    command.path = HERE / "windows"
    return command


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("held", ["m.onnx", "m.json", "m.pdiparams"])
def test_a_destination_that_is_held_open_loses_nothing(pirkit, example, tmp_path, held):
    holder, folder = tmp_path / "hold_open.exe", tmp_path / "out"
    subprocess.run(["x86_64-w64-mingw32-gcc-posix", "-o", holder, HERE / "hold_open.c"], check=True)
    result = folder / ("m.onnx" if held == "m.onnx" else "m.json")
    pirkit.ok("convert", example, result, "--outputs", "relu_0.tmp_0")
    before = contents(folder)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([HERE / "wine", holder, folder / held], **pipes) as other:
        assert other.stdout.readline().strip() == b"held"
        message = pirkit.fails("convert", example, result)
    assert held in message
    assert "another program" in message
    assert contents(folder) == before
    pirkit.ok("convert", example, result)


def test_chinese_names(pirkit, example, tmp_path):
    source = shutil.copytree(example.parent, tmp_path / "模型 😀")
    assert "结果" in pirkit.ok("convert", source, tmp_path / "结果/识别.json")
    assert sorted(contents(tmp_path / "结果")) == ["识别.json", "识别.pdiparams"]
    assert "没有: there is no such file" in pirkit.fails("info", tmp_path / "没有")


def test_a_name_in_other_letters_is_the_same_file(pirkit, example):
    before = contents(example.parent)
    assert "uses this file" in pirkit.fails(
        "convert", example, example.with_name("MODEL.json"), "--optimize"
    )
    assert contents(example.parent) == before


def test_the_command_needs_only_what_windows_has():
    program = HERE.parents[1] / "build-windows/pirkit.exe"
    lines = subprocess.check_output(
        ["x86_64-w64-mingw32-objdump", "-p", program], text=True
    ).splitlines()
    needed = {line.split()[-1].lower() for line in lines if "DLL Name" in line}
    assert "kernel32.dll" in needed
    assert needed <= {"kernel32.dll", "msvcrt.dll", "advapi32.dll", "shell32.dll"}
