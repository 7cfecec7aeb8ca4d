"""`pirkit ops` says what the converters do, and docs/reference/ops.md says the same."""

import json
from pathlib import Path

import pytest

from tools.make_ops_page import PAGE, page_for

PROGRAM = """pir 1
%x = data(name = "x", shape = [1, 4, 4], dtype = float32, place = anywhere) : f32[1,4,4]
%y = {op}(%x) : f32[1,4,4]
%out = fetch(%y, name = "y", col = 0) : f32[1,4,4]
"""


def catalog(pirkit, *words):
    return {op["name"]: op for op in json.loads(pirkit.ok("ops", "--json", *words))}


def test_the_page_is_current(pirkit):
    is_current = PAGE.read_text(encoding="utf-8") == page_for(pirkit.path)
    assert is_current, "docs/reference/ops.md is stale: run python -m tools.make_ops_page"


def test_an_op_has_its_legacy_names_and_targets(pirkit):
    ops = catalog(pirkit)
    assert ops["pd_op.reshape"]["legacy"] == ["reshape", "reshape2"]
    assert set(ops["pd_op.relu"]["targets"].values()) == {"direct"}
    assert ops["pd_op.fft_r2c"]["targets"]["onnx"] == "through other ops"
    assert not [name for name in ops if name.startswith("onnx.")]


def test_a_decomposition_is_not_shown_as_direct(pirkit):
    targets = catalog(pirkit)["pd_op.linear_v2"]["targets"]
    assert targets["paddle-3.3"] == "direct"
    assert targets["paddle-3.0"] == targets["paddle-2.6"] == "through other ops"


@pytest.mark.parametrize("name", ["relu", "silu", "i0e", "inverse"])
def test_it_agrees_with_check(pirkit, tmp_path, name):
    source = tmp_path / "model.pir"
    source.write_text(PROGRAM.format(op=name))
    for target, reach in catalog(pirkit)[f"pd_op.{name}"]["targets"].items():
        if reach != "through other ops":
            done = pirkit.run("check", source, "--target", target)
            assert (done.returncode == 0) == (reach == "direct"), (target, done.stderr)


def test_the_text_has_a_line_for_each_op(pirkit):
    heading, *lines = pirkit.ok("ops").split("\n\n")[0].splitlines()
    assert heading.split()[:2] == ["op", "paddle-3.3"]
    assert len(lines) == len(catalog(pirkit))
    assert ["relu", *["direct"] * 17, "relu"] in [line.split() for line in lines]


def test_custom_records_are_listed(pirkit, tmp_path):
    records = tmp_path / "custom.ops"
    records.write_text("op custom_op.twice(x) -> (out)\n")
    assert catalog(pirkit, "--records", records)["custom_op.twice"]["targets"]["onnx"] == "none"


def test_each_retired_hook_has_a_successor(pirkit):
    listing = Path(__file__).parents[2] / "src/rewrite/retired_hooks.inc"
    successors = {line.split()[1] for line in listing.read_text().splitlines()[1:-1]}
    names = {name.removeprefix("pd_op.") for name in catalog(pirkit)}
    assert successors
    assert successors <= names
