"""The recorded cases in tests/oracle, and the lists of those that each target refuses."""

import re
import zipfile
from pathlib import Path

from .engines import ROOT

FIXTURES = ROOT / "tests/oracle/fixtures"
REFUSALS = ROOT / "tests/oracle/refusals"
TARGETS = ["onnx", "paddle-3.0", "paddle-2.6", "openvino", "lite"]


def recorded_cases() -> dict[str, zipfile.Path]:
    """By FAMILY/CASE@RELEASE."""
    return {
        f"{archive.stem}/{folder.name}": folder
        for archive in sorted(FIXTURES.glob("*.zip"))
        for folder in zipfile.Path(archive).iterdir()
    }


def unpack(case: zipfile.Path, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for member in case.iterdir():
        (folder / member.name).write_bytes(member.read_bytes())
    return folder


def reason_of(message: str) -> str:
    """The first obstacle of a refusal, without its place. Empty for any other error."""
    found = re.search(r": cannot [^:]*:\s+(\S+) \(\d+ ops?[^)]*\): (.*)", message)
    return f"{found[1]}: {found[2]}" if found else ""


def listed_refusals(target: str) -> dict[str, str]:
    lines = (REFUSALS / f"{target}.txt").read_text("utf-8").splitlines()
    return dict(line.split(maxsplit=1) for line in lines)
