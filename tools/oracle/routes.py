"""Takes samples to a target, runs them in its engine, and gives a verdict on each."""

import hashlib
import json
import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from .engines import ROOT, run_jobs
from .limits import is_known_limit
from .run_model import RUNS
from .samples import differences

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
    # The predictor as it ships, with its passes and oneDNN.
    "paddle-3.3+defaults": Route(".json", "3.3.1", "paddle defaults"),
    "paddle-3.0+defaults": Route(".json", "3.0.0", "paddle defaults"),
    "paddle-2.6": Route(".pdmodel", "2.6.2", "paddle"),
    "openvino": Route(".pdmodel", "runtimes", "openvino", keeps_dtypes=False),
    "lite": Route(".pdmodel", "lite", "paddlelite.lite", keeps_dtypes=False),
    "onnx": Route(".onnx", "runtimes", "onnxruntime"),
}
# "fixed" also gives the inputs the shapes of the first run, and so has no second run.
MODES = {
    "default": [],
    "plain": ["--no-optimize"],
    "optimized": ["--optimize"],
    "fixed": ["--optimize"],
}
FAULTS = ["crashed", "broken", "wrong"]  # "broken": the engine cannot run the result.


class Verdict(NamedTuple):
    kind: str  # ok, refused, limit (see limits.py), or one of FAULTS
    detail: str = ""


class Trial(NamedTuple):
    sample: Path
    target: str
    mode: str = "default"

    @property
    def folder(self) -> Path:
        name = self.target if self.mode == "default" else f"{self.target}-{self.mode}"
        return self.sample / name

    @property
    def program(self) -> Path:
        return self.folder / f"model{ROUTES[self.target].suffix}"

    @property
    def runs(self) -> int:
        return 1 if self.mode == "fixed" else RUNS


def suits(sample: Path, target: str) -> bool:
    """ONNX takes one sequence a call, and Paddle's releases differ on the edges that it has."""
    return sample.parent.name != ("lod_batches" if target == "onnx" else "onnx_edges")


def shape_flags(sample: Path) -> list[str]:
    shapes = json.loads((sample / "about.json").read_text())["dynamic_inputs"]
    return [f"--shape={name}={','.join(map(str, dims))}" for name, dims in shapes.items()]


def convert(trial: Trial, flags: list[str]) -> Verdict:
    shutil.rmtree(trial.folder, ignore_errors=True)
    target = trial.target.removesuffix("+defaults")
    command = [PIRKIT, "convert", trial.sample, trial.program, "--target", target]
    command += MODES[trial.mode] + flags
    if trial.mode == "fixed":
        command += shape_flags(trial.sample)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    reason = " ".join(done.stderr.replace(f"{trial.sample}/", "").split())
    return Verdict({0: "ok", 1: "refused"}.get(done.returncode, "crashed"), reason)


def run_and_compare(route: Route, trials: list[Trial]) -> list[Verdict]:
    jobs = [
        {
            "engine": route.engine,
            "program": trial.program,
            "feeds": trial.sample,
            "runs": trial.runs,
        }
        for trial in trials
    ]
    verdicts = []
    for trial, failure in zip(trials, run_jobs(route.environment, "run_model", jobs)):
        problem = failure or differences(
            trial.sample, trial.folder, same_dtype=route.keeps_dtypes, runs=trial.runs
        )
        kind = "broken" if failure else "wrong" if problem else "ok"
        case = f"{trial.sample.parent.name}/{trial.sample.name.split('-')[0]}"
        is_limit = is_known_limit(trial.target, case, f"{kind} {problem}")
        verdicts.append(Verdict("limit" if is_limit else kind, problem))
    return verdicts


def judge(trials: list[Trial], flags: list[str]) -> dict[Trial, Verdict]:
    """Each engine starts once. Modes that write the same files share a run."""
    verdicts = {trial: convert(trial, flags) for trial in trials}
    twins: dict[Route, dict[tuple[Path, bytes], list[Trial]]] = defaultdict(dict)
    for trial in trials:
        if verdicts[trial].kind == "ok":
            files = b"".join(path.read_bytes() for path in sorted(trial.folder.iterdir()))
            key = trial.sample, hashlib.sha256(files).digest()
            twins[ROUTES[trial.target]].setdefault(key, []).append(trial)
    for route, groups in twins.items():
        leaders = [max(group, key=lambda trial: trial.runs) for group in groups.values()]
        for group, verdict in zip(groups.values(), run_and_compare(route, leaders)):
            verdicts |= dict.fromkeys(group, verdict)
    return verdicts
