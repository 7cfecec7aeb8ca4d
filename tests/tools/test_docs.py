"""The links, paths and flags that the manual names exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), ROOT / "tools/oracle/README.md", *ROOT.glob("docs/**/*.md")])
SOURCE_FOLDERS = "bench|cli|docs|examples|fuzz|include|ops|python|src|tests|tools"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_each_page_is_linked_to():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert set(PAGES) - linked == set()


@each_page
def test_paths_exist(page):
    text = page.read_text("utf-8")
    for path in re.findall(rf"`((?:{SOURCE_FOLDERS})/[a-z0-9_./*]*)`", text):
        assert any(ROOT.glob(path.rstrip("/"))), path


@each_page
def test_commands_have_the_flags_that_are_shown(pirkit, page):
    text = page.read_text("utf-8").replace("\\\n", "")
    native = "convert|info|print|check|diff|view|ops|paddle2onnx"
    for command, rest in re.findall(rf"pirkit ({native}) ([^`#&\n]*--[^`#&\n]*)", text):
        known = re.findall(r"--[\w-]+", pirkit.ok(command, "--help"))
        assert set(re.findall(r"--[\w-]+", rest)) <= set(known)
