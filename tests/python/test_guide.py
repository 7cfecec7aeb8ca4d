"""The examples in the README, the Python guide and the recipe run, and give what they say."""

import doctest
import re
import shutil
import tarfile
import zipfile
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from pirkit import _commands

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
    text = (ROOT / "docs/reference/python.md").read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 20) == (0, True)


def test_the_ocr_recipe(pirkit, capsys):
    """Two small models stand for the downloads, and RapidOCR is the real one."""
    zipfile.ZipFile(Path(__file__).with_name("fixtures") / "ocr.zip").extractall("zoo")
    for folder in Path("zoo").iterdir():
        with tarfile.open(f"{folder.name}.tar", "w") as archive:
            archive.add(folder, folder.name)
    page = Image.new("RGB", (800, 736), "white")
    for top, line in [(100, "PIRKIT"), (300, "3210")]:
        ImageDraw.Draw(page).text((100, top), line, "black", ImageFont.load_default(32))
    page.save("page.png")

    text = (ROOT / "docs/guides/ocr.md").read_text("utf-8")
    commands = [line.split() for line in re.findall(r"^pirkit (.*)", text, re.MULTILINE)]
    assert {words[0] for words in commands} == {"convert", "compare", "info"}
    for words in commands:
        if words[0] == "compare":
            assert _commands.main(words) == 0
        else:
            pirkit.ok(*words)
    (code,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    capsys.readouterr()
    exec(code, {})
    assert capsys.readouterr().out.split() == ["PIRKIT", "3210"]
