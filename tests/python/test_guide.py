"""The examples in the README and the Python guide run, in order, and give what they say."""

import doctest
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_readme(pirkit):
    text = (ROOT / "README.md").read_text("utf-8")
    commands = re.findall(r"^build/pirkit (.*)", text, re.MULTILINE)
    assert commands
    for command in commands:
        pirkit.ok(*command.split())

    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    names = {}
    exec(code, names)
    assert names["scores"].sum() == pytest.approx(1)


def test_guide():
    text = (ROOT / "docs/python.md").read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 20) == (0, True)
