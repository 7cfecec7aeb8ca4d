"""`cmake --install` gives a package that another CMake project can use."""

import subprocess
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/library"
GATE = """pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = anywhere)
%s = sigmoid(%x)
%g = multiply(%s, %x)
%y = subtract(%g, %x)
fetch(%y, name = "y", col = 0)
"""
TWO_RELUS = """pir 1
%x = data(name = "x", shape = [2], dtype = float32, place = cpu)
%once = relu(%x)
%twice = relu(%once)
fetch(%twice, name = "y", col = 0)
"""


def run(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_examples_build_against_the_installed_package(pirkit, example, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    run("cmake", "--install", pirkit.path.parent, "--prefix", prefix)
    run("cmake", "-S", EXAMPLE, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert "1 pd_op.conv2d\n" in run(build / "count_ops", example, tmp_path / "m.json")
    assert "ok" in run(prefix / "bin/pirkit", "check", tmp_path / "m.json")

    (tmp_path / "relus.pir").write_text(TWO_RELUS)
    assert run(build / "join_relus", tmp_path / "relus.pir").count("= relu(") == 1

    (tmp_path / "gate.pir").write_text(GATE)
    fused = run(build / "fuse_silu", tmp_path / "gate.pir")
    assert "= silu(" in fused and "= sigmoid(" not in fused
    tiny = run(build / "tiny_target", tmp_path / "gate.pir")
    assert "= exp(" in tiny and "= sigmoid(" not in tiny and "= subtract(" not in tiny
