"""Writes tests/oracle/refusals anew: the recorded cases that each target refuses, and why."""

import tempfile
from pathlib import Path

from .recorded import REFUSALS, TARGETS, reason_of, recorded_cases, unpack
from .routes import Trial, run_pirkit


def main() -> None:
    REFUSALS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        samples = {
            name: unpack(case, Path(scratch, name)) for name, case in recorded_cases().items()
        }
        for target in TARGETS:
            lines = []
            for name, sample in sorted(samples.items()):
                if reason := reason_of(run_pirkit(Trial(sample, target), []).stderr):
                    lines.append(f"{name}  {reason}\n")
            (REFUSALS / f"{target}.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
