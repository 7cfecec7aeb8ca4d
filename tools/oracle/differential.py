"""Converts randomly drawn models, runs them in each target's engine, and compares with Paddle."""

import argparse
import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from .engines import ROOT, run_jobs
from .samples import differences, draw_samples, is_usable

PIRKIT = Path(os.environ.get("PIRKIT", ROOT / "build/pirkit"))


class Route(NamedTuple):
    suffix: str
    environment: str
    engine: str
    keeps_dtypes: bool = True


ROUTES = {
    "paddle-3.3": Route(".json", "3.3.1", "paddle"),
    "paddle-3.2": Route(".json", "3.2.2", "paddle"),
    "paddle-3.1": Route(".json", "3.1.1", "paddle"),
    "paddle-3.0": Route(".json", "3.0.0", "paddle"),
    "paddle-2.6": Route(".pdmodel", "2.6.2", "paddle"),
    "openvino": Route(".pdmodel", "runtimes", "openvino", keeps_dtypes=False),
    "lite": Route(".pdmodel", "lite", "paddlelite.lite", keeps_dtypes=False),
    "onnx": Route(".onnx", "runtimes", "onnxruntime"),
}


class Verdict(NamedTuple):
    kind: str  # ok, refused, crashed, broken (the engine cannot run it) or wrong
    detail: str = ""


def judge(target: str, samples: list[Path], flags: list[str]) -> dict[Path, Verdict]:
    route = ROUTES[target]
    verdicts, programs = {}, {}
    for sample in samples:
        program = sample / target / f"model{route.suffix}"
        shutil.rmtree(program.parent, ignore_errors=True)
        command = [str(PIRKIT), "convert", str(sample), str(program), "--target", target, *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            programs[sample] = program
        else:
            reason = " ".join(done.stderr.replace(f"{sample}/", "").split())
            verdicts[sample] = Verdict("refused" if done.returncode == 1 else "crashed", reason)

    jobs = [
        {"engine": route.engine, "program": path, "feeds": key} for key, path in programs.items()
    ]
    for sample, failure in zip(programs, run_jobs(route.environment, "run_model", jobs)):
        problem = failure or differences(sample, sample / target, same_dtype=route.keeps_dtypes)
        verdicts[sample] = Verdict("broken" if failure else "wrong" if problem else "ok", problem)
    return verdicts


def report_idle_cases(drawn: list[Path]) -> None:
    """A case that Paddle rejects in every draw tests nothing."""
    by_case = defaultdict(list)
    for sample in drawn:
        by_case[f"{sample.parent.name}/{sample.name.split('-')[0]}"].append(sample)
    for name, samples in by_case.items():
        if not any(map(is_usable, samples)):
            reason = (samples[0] / "rejected.txt").read_text()
            if "not for this release" not in reason:
                print(f"never built\t{name}\t{reason}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="+", choices=ROUTES)
    parser.add_argument("--release", default="3.3.1", help="the Paddle that saves the models")
    parser.add_argument("--only", default="", help="a regular expression for FAMILY/CASE")
    parser.add_argument("--seeds", type=int, default=5, help="draws of each case")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--flags", default="", help="more flags for pirkit convert")
    parser.add_argument("--hide-refused", action="store_true")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.seeds)
    drawn = draw_samples(options.only, options.release, seeds)
    report_idle_cases(drawn)
    samples = list(filter(is_usable, drawn))
    hidden = {"ok", "refused"} if options.hide_refused else {"ok"}
    faults = 0
    for target in options.targets:
        verdicts = judge(target, samples, options.flags.split())
        for sample, verdict in sorted(verdicts.items()):
            if verdict.kind not in hidden:
                print(f"{verdict.kind}\t{sample.relative_to(ROOT)}\t{verdict.detail}")
        counts = Counter(verdict.kind for verdict in verdicts.values())
        print(f"{target}: " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common()))
        faults += counts["crashed"] + counts["broken"] + counts["wrong"]
    return int(faults > 0 or not samples)


if __name__ == "__main__":
    sys.exit(main())
