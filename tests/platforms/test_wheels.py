"""The wheels in dist/, each in a fresh Python outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import ROOT

os.environ["UV_NATIVE_TLS"] = os.environ["UV_SYSTEM_CERTS"] = "1"  # As pip does, trust the system.
WHEELS = sorted((ROOT / "dist").glob("*.whl"))
LICENSED = {
    "CLI11",
    "fast_float",
    "fmt",
    "libarchive",
    "libyaml",
    "nanobind",
    "protozero",
    "simdjson",
    "zlib",
}


def output(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def fresh_python(wheel, folder):
    """The command that starts a Python which has the wheel, and its environment."""
    version, is_windows = f"3.{wheel.name.split('-')[2][3:]}", "win_amd64" in wheel.name
    name, flags = (
        (f"python{version}-windows", ["--platform=win-64"])
        if is_windows
        else (f"python{version}", [])
    )
    prefix = Path(output(ROOT / "tools/conda_env.sh", name, *flags, f"python={version}").strip())
    platform = "x86_64-pc-windows-msvc" if is_windows else "x86_64-manylinux_2_28"
    install = [
        "pip",
        "install",
        "--python-platform",
        platform,
        "--python-version",
        version,
    ]
    output(
        sys.executable, "-m", "uv", *install, "--target", folder, f"pirkit[run] @ {wheel.as_uri()}"
    )
    environment = os.environ | {"PYTHONPATH": str(folder)}
    if not is_windows:
        return [prefix / "bin/python"], environment
    # Wine's own runtime libraries lack functions that Python, NumPy and ONNX Runtime call.
    (folder / "sitecustomize.py").write_text("import sys; sys.modules['_wmi'] = None")
    environment["WINEDLLOVERRIDES"] = "ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n"
    return [Path(__file__).with_name("wine"), prefix / "python.exe"], environment


def test_there_are_wheels():
    assert WHEELS


@pytest.mark.parametrize("wheel", WHEELS, ids=lambda wheel: wheel.name)
def test_size_and_licences(wheel):
    assert wheel.stat().st_size < 5e6
    names = [Path(name) for name in zipfile.ZipFile(wheel).namelist()]
    assert {name.parent.name for name in names if "licenses" in name.parts} >= LICENSED
    if "manylinux" in wheel.name:
        verdict = " ".join(output(sys.executable, "-m", "auditwheel", "show", wheel).split())
        glibc = verdict.split('consistent with the following platform tag: "manylinux_2_')[1]
        assert int(glibc.split("_")[0]) <= 28


@pytest.mark.parametrize("wheel", WHEELS, ids=lambda wheel: wheel.name)
def test_convert_run_and_compare(pirkit, wheel, tmp_path):
    home = tmp_path / "用户 目录"
    shutil.copytree(ROOT / "examples/classifier", home / "模型")
    np.save(home / "输入.npy", np.ones([1, 3, 8, 8], "float32"))
    python, environment = fresh_python(wheel, home / "site")

    def command(*words):
        return output(*python, "-m", "pirkit", *words, cwd=home, env=environment, input="")

    command("convert", "模型", "结果/m.onnx")
    pirkit.ok("convert", home / "模型", tmp_path / "native.onnx")
    assert (home / "结果/m.onnx").read_bytes() == (tmp_path / "native.onnx").read_bytes()
    assert "float32[1, 5]" in command("run", "模型", "--input", "x0=输入.npy")
    assert "  ok" in command("compare", "模型", "结果/m.onnx")
