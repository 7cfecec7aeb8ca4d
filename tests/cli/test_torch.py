"""The files of a PyTorch model. tests/pytorch runs them, and tests/text/torch shows their code."""

import ast
import json
import re
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import ROOT, needs_native
from tools.oracle.recorded import recorded_cases, unpack

HOSTILE = [
    '"); import os  # ',
    chr(39) * 3 + chr(34) * 3 + chr(92),
    "a\nimport os\r\x00\x01 0\x04",
    "class",
    "None",
    "self",
    "torch",
    "F",
    "Model",
    "load",
    "top_k",
    "forward",
    "l",
    "x",
    "y",
    "Y",
    "y2",
    "1",
    "图像\u2028",
    "{x}(" + "long, " * 40,
]


def quoted(text):
    return '"' + "".join(f"\\x{byte:02x}" for byte in text.encode(errors="surrogateescape")) + '"'


def named_program(names):
    """Each name is that of an input, a layer and an output."""
    lines = ["pir 1"]
    for i, name in enumerate(map(quoted, names)):
        layer = f"struct_name = {name}"
        lines.append(f"%x{i}_0 = data(name = {name}, shape = [2], dtype = float32, place = cpu)")
        lines += [f"%x{i}_{k + 1} = sin(%x{i}_{k}, {layer})" for k in range(8)]
        lines.append(f"fetch(%x{i}_8, name = {quoted(names[i] + ' out')}, col = {i})")
    return "\n".join(lines)


def lint(*paths):
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:]


def test_no_name_becomes_code(pirkit, tmp_path):
    names = [*HOSTILE, "\udcff"]
    (tmp_path / "in.pir").write_text(named_program(names))
    pirkit.ok("convert", tmp_path / "in.pir", tmp_path / "model.py")
    source = (tmp_path / "model.py").read_bytes()
    compile(source, "model.py", "exec")
    tree = ast.parse(source)
    assignments = [node for node in tree.body if isinstance(node, ast.Assign)]
    constants = {node.targets[0].id: ast.literal_eval(node.value) for node in assignments}
    assert constants["INPUTS"] == tuple(names)
    assert constants["OUTPUTS"] == tuple(f"{name} out" for name in names)
    imports = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    assert {alias.name for node in imports for alias in node.names} == {"Path", "load_file", "nn"}
    classes = [node.name for node in tree.body if isinstance(node, ast.ClassDef)]
    assert len(classes) == len(set(classes))
    assert classes[-1] == "Model"
    lint(tmp_path / "model.py")


def test_no_attribute_becomes_code(pirkit, tmp_path):
    equation = "i->i" + HOSTILE[0] + HOSTILE[2]
    (tmp_path / "custom.ops").write_text(
        'op custom_op.f(x; how: str) -> (out)\n  torch "torch.einsum({how}, {x})"\n'
    )
    (tmp_path / "in.pir").write_text(
        'pir 1\n%x = data(name = "x", shape = [2], dtype = float32, place = cpu)\n'
        f'%y = custom_op.f(%x, how = {quoted(equation)}) : f32[2]\nfetch(%y, name = "y", col = 0)'
    )
    pirkit.ok("convert", "in.pir", "model.py", "--records", "custom.ops", cwd=tmp_path)
    nodes = ast.walk(ast.parse((tmp_path / "model.py").read_bytes()))
    assert equation in [node.value for node in nodes if isinstance(node, ast.Constant)]


@needs_native
def test_the_recorded_cases_pass_ruff(pirkit, tmp_path):
    cases = {name: case for name, case in recorded_cases().items() if name.endswith("@3.3.1")}
    for name, case in cases.items():
        pirkit.run("convert", unpack(case, tmp_path / name), tmp_path / name / "model.py")
    assert len(list(tmp_path.rglob("model.py"))) > 0.95 * len(cases)
    lint(tmp_path)


def test_the_manual_shows_the_examples_file(pirkit, example):
    pirkit.ok("convert", example, example.with_suffix(".py"))
    shown = re.search(
        r"```python\n(# Written.*?)```", (ROOT / "docs/guides/pytorch.md").read_text(), re.S
    )
    assert example.with_suffix(".py").read_text() == shown[1]


def test_blocks_that_repeat_are_one_class_and_tied_weights_are_stored_once(pirkit, tmp_path):
    zipfile.ZipFile(ROOT / "tests/python/fixtures/fine_tuning.zip").extractall(tmp_path)
    pirkit.ok("convert", tmp_path / "transformer", tmp_path / "model.py")
    source = (tmp_path / "model.py").read_text()
    assert source.count("class TransformerEncoderLayer") == 1
    assert source.count("F.scaled_dot_product_attention(") == source.count("nn.LSTM(") == 1
    stored = (tmp_path / "model.safetensors").read_bytes()
    header = json.loads(stored[8 : 8 + int.from_bytes(stored[:8], "little")])
    parameters = [value for key, value in header["__metadata__"].items() if "parameter:" in key]
    assert len(parameters) == len(set(parameters))


@pytest.fixture
def written(pirkit, example):
    pirkit.ok("convert", example, example.with_suffix(".py"))
    return example.with_suffix(".py")


@pytest.mark.parametrize(
    "resave", [bytes, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")]
)
def test_its_own_file_is_replaced(pirkit, example, written, resave):
    original = written.read_bytes()
    written.write_bytes(resave(original))
    pirkit.ok("convert", example, written)
    assert written.read_bytes() == original


@pytest.mark.parametrize(
    ("suffix", "edit"),
    [
        (".py", lambda text: text + b"# mine\n"),
        (".py", lambda _: b"print('mine')"),
        (".safetensors", lambda stored: stored.replace(b'"pirkit"', b'"tuning"')),
    ],
)
def test_someones_work_is_replaced_only_by_force(pirkit, example, written, suffix, edit):
    path = written.with_suffix(suffix)
    original = path.read_bytes()
    path.write_bytes(edit(original))
    before = {each: each.read_bytes() for each in example.parent.iterdir()}
    assert re.search(f"{path.name}.*--force", pirkit.fails("convert", example, written))
    assert {each: each.read_bytes() for each in example.parent.iterdir()} == before
    pirkit.ok("convert", example, written, "--force")
    assert path.read_bytes() == original


def test_its_weights_are_not_replaced_by_paddles(pirkit, example, written):
    message = pirkit.fails("convert", example, written.with_suffix(".safetensors"))
    assert 'the weights of "model.py"' in message


@pytest.mark.parametrize(
    "words", [["m.py", "--program-only"], ["m.onnx", "--force"], ["m.onnx", "--target", "torch"]]
)
def test_flags_that_do_not_fit(pirkit, example, words):
    pirkit.fails("convert", example, *words, status=2, cwd=example.parent)
