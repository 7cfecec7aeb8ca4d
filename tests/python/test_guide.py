"""The commands and the code in the READMEs and the guides run, and give what they say."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pirkit
import pytest
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).parents[2]
RECIPES = ["README.md", "README.zh.md", "docs/guides/ocr.md"]
# tests/pytorch runs its commands, which need PyTorch.
OTHERS = [*RECIPES, "docs/guides/pytorch.md"]
GUIDES = sorted(set(ROOT.glob("docs/guides/*.md")) - {ROOT / page for page in OTHERS})


@pytest.fixture(autouse=True)
def in_a_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def run_commands(page):
    """With the package's own `pirkit`, which has `run` and `compare` too."""
    prelude = f'python() {{ "{sys.executable}" "$@"; }}; pirkit() {{ python -m pirkit "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(Path(pirkit.__file__).parents[1])}
    command = ["bash", "-exc", prelude + "".join(blocks(page, "sh"))]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pytest.mark.parametrize(
    "page", [page for page in GUIDES if blocks(page, "sh")], ids=lambda page: page.stem
)
def test_the_commands_of_a_guide(page):
    run_commands(page)


def test_the_tutorial(pirkit):
    page = ROOT / "docs/guides/tutorial.md"
    (session,) = blocks(page, "console")
    command, message = session.split("\n", 1)
    assert pirkit.fails(*command.split()[2:]) == message
    names = {}
    exec(*blocks(page, "python"), names)
    assert names["scores"].sum() == pytest.approx(1)


def test_the_python_reference():
    text = (ROOT / "docs/reference/python.md").read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 20) == (0, True)


@pytest.mark.parametrize("name", RECIPES)
def test_from_the_archives_to_the_text(name, capsys):
    """Two small models stand for the downloads, and RapidOCR is the real one."""
    zipfile.ZipFile(Path(__file__).with_name("fixtures") / "ocr.zip").extractall("zoo")
    for folder in Path("zoo").iterdir():
        with tarfile.open(f"{folder.name}.tar", "w") as archive:
            archive.add(folder, folder.name)
    page = Image.new("RGB", (800, 736), "white")
    for top, line in [(100, "PIRKIT"), (300, "3210")]:
        ImageDraw.Draw(page).text((100, top), line, "black", ImageFont.load_default(32))
    page.save("page.png")

    run_commands(ROOT / name)
    exec(*blocks(ROOT / name, "python"), {})
    assert capsys.readouterr().out.split() == ["PIRKIT", "3210"]
