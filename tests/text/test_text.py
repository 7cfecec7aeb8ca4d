"""Runs the cases in tests/text/*/*.pir. docs/internals/testing.md describes their form."""

import os
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.text.text_views import VIEWS, weights_file

HERE = Path(__file__).parent
PIRKIT = Path(os.environ.get("PIRKIT", HERE.parents[1] / "build" / "pirkit")).resolve()
REFRESH = os.environ.get("PIRKIT_REFRESH") == "1"
HEADER = "pir 1\n"


@dataclass
class Case:
    title: str
    source: list[str] = field(default_factory=list)  # The lines before the first command.
    commands: list[str] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)


def read_cases(path: Path) -> tuple[list[str], list[Case]]:
    """The lines before the first case, and the cases."""
    preamble, cases = [], []
    for line in path.read_text().splitlines():
        if line.startswith("=== "):
            cases.append(Case(line.removeprefix("=== ")))
        elif not cases:
            preamble.append(line)
        else:
            case = cases[-1]
            if line.startswith("$ "):
                case.commands.append(line.removeprefix("$ "))
            (case.transcript if case.commands else case.source).append(line)
    return preamble, cases


def write_inputs(case: Case, folder: Path) -> None:
    files = {"in.pir": []}
    lines = files["in.pir"]
    for line in case.source:
        if line.startswith("--- "):
            lines = files.setdefault(line.removeprefix("--- "), [])
        else:
            lines.append(line)
    for name, lines in files.items():
        if name.endswith(".pdiparams"):
            (folder / name).write_bytes(weights_file(lines))
        else:
            text = "\n".join(lines) + "\n"
            lacks_header = name.endswith(".pir") and not text.startswith("pir ")
            (folder / name).write_text(HEADER * lacks_header + text)


def pirkit(arguments: list[str], folder: Path) -> tuple[str, int]:
    done = subprocess.run(
        [PIRKIT, *arguments], cwd=folder, capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode in (0, 1, 2), f"pirkit crashed:\n{done.stderr}"
    ending = f"[exit {done.returncode}]\n" if done.returncode else ""
    return done.stdout + done.stderr + ending, done.returncode


def transform(flags: list[str], folder: Path) -> str:
    """The program that comes of converting in.pir with these flags, or the error."""
    (folder / "out.pdiparams").unlink(missing_ok=True)  # That of an earlier command.
    if not (folder / "in.pdiparams").exists():
        flags = [*flags, "--program-only"]
    output, status = pirkit(["convert", "in.pir", "out.pir", *flags], folder)
    return output if status else (folder / "out.pir").read_text().removeprefix(HEADER)


def run(command: str, folder: Path) -> str:
    program, *arguments = shlex.split(command)
    if program == "pirkit":
        return pirkit(arguments, folder)[0]
    if program == "transform":
        return transform(arguments, folder)
    return VIEWS[program](folder / arguments[0])


def refresh(path: Path, index: int, transcript: str) -> None:
    preamble, cases = read_cases(path)
    cases[index].transcript = [transcript]
    bodies = ["\n".join([f"=== {c.title}", *c.source, *c.transcript]).rstrip() for c in cases]
    path.write_text("".join(f"{line}\n" for line in preamble) + "\n\n".join(bodies) + "\n")


CASES = [
    pytest.param(path, index, case, id=f"{path.parent.name}/{path.stem}: {case.title}")
    for path in sorted(HERE.glob("*/*.pir"))
    for index, case in enumerate(read_cases(path)[1])
]


@pytest.mark.parametrize(("path", "index", "case"), CASES)
def test_case(path, index, case, tmp_path):
    assert case.commands, "a case needs a command"
    write_inputs(case, tmp_path)
    transcript = "".join(f"$ {command}\n{run(command, tmp_path)}" for command in case.commands)
    if REFRESH:
        refresh(path, index, transcript)
    else:
        assert transcript.rstrip() == "\n".join(case.transcript).rstrip()
