"""Models that real Paddle saved and ran, taken through each writer and run in ONNX Runtime."""

import onnx
import pytest

from tools.oracle.recorded import TARGETS, listed_refusals, reason_of, recorded_cases, unpack
from tools.oracle.routes import ROUTES
from tools.oracle.run_model import run_model
from tools.oracle.samples import differences

CASES = recorded_cases()
REFUSALS = {target: listed_refusals(target) for target in TARGETS}


@pytest.fixture(params=CASES)
def name(request):
    return request.param


@pytest.fixture
def sample(name, tmp_path):
    return unpack(CASES[name], tmp_path / "sample")


def convert(pirkit, name, sample, target):
    """The converted program, or None if the target refuses it, for the reason that is listed."""
    program = sample.parent / target / f"model{ROUTES[target].suffix}"
    if name not in REFUSALS[target]:
        pirkit.ok("convert", sample, program, "--target", target)
        return program
    message = pirkit.fails("convert", sample, program, "--target", target)
    assert reason_of(message) == REFUSALS[target][name]
    assert not program.parent.exists()
    return None


def assert_gives_paddles_results(exported, sample):
    run_model("onnxruntime", exported, sample)
    assert differences(sample, exported.parent) == ""


def unread_results(graph):
    """By the op type of their nodes. docs/guides/onnx.md says why there should be none."""
    nodes, read = [], set()
    graphs = [graph]
    for each in graphs:
        nodes += each.node
        read |= {output.name for output in each.output}
        graphs += [field.g for node in each.node for field in node.attribute if field.g.name]
    read |= {name for node in nodes for name in node.input} | {""}
    return {node.op_type for node in nodes if not read.issuperset(node.output)}


def test_only_recorded_cases_are_listed_as_refused():
    assert {name for listed in REFUSALS.values() for name in listed} <= set(CASES)


def test_onnx(pirkit, name, sample):
    if exported := convert(pirkit, name, sample, "onnx"):
        assert_gives_paddles_results(exported, sample)
        assert not unread_results(onnx.load(exported).graph) & {"TopK", "Split", "MaxPool"}


def test_check_passes_it_and_the_text_form_loses_nothing(pirkit, sample):
    pirkit.ok("check", sample)
    text = sample.parent / "text/model.pir"
    pirkit.ok("convert", sample, text)
    pirkit.ok("diff", sample, text)


@pytest.mark.parametrize("target", ["paddle-3.0", "paddle-2.6"])
def test_meaning_survives_an_older_format(pirkit, name, sample, target):
    older = convert(pirkit, name, sample, target)
    if older and name not in REFUSALS["onnx"]:
        exported = sample.parent / "onnx/model.onnx"
        pirkit.ok("convert", older, exported)
        assert_gives_paddles_results(exported, sample)
    elif older:
        pirkit.ok("check", older)


@pytest.mark.parametrize("target", ["openvino", "lite"])
def test_runtime_takes_it_unless_listed(pirkit, name, sample, target):
    """tools/oracle/replay.py runs what is written, in the runtime itself."""
    program = convert(pirkit, name, sample, target)
    assert program is None or program.stat().st_size > 0
