"""Drawn cases on disk: a folder each, with the model, its inputs and Paddle's results."""

import ast
import hashlib
import json
import re
from pathlib import Path

import numpy as np

from .engines import ROOT, run_jobs
from .run_model import RUNS

CASES = Path(__file__).parent / "cases"
TOLERANCE = 1e-4  # Of the largest expected value.


def case_sources(family: str) -> dict[str, str]:
    """Each case of a family, and the code that it depends on: itself, and all that is no case."""
    cases, shared = {}, ""
    for node in ast.parse((CASES / f"{family}.py").read_text()).body:
        source = ast.unparse(node)
        if isinstance(node, ast.FunctionDef) and source.startswith("@case"):
            cases[node.name] = source
        else:
            shared += source
        if isinstance(node, ast.ImportFrom) and node.level == 2:
            shared += (CASES.parent / f"{node.module}.py").read_text()
    return {name: shared + source for name, source in cases.items()}


def families() -> list[str]:
    return sorted(path.stem for path in CASES.glob("[a-z]*.py"))


def draw_samples(pattern: str, release: str, seeds: range, order: int = 0) -> list[Path]:
    """The samples of each FAMILY/CASE that matches. Those that Paddle rejects hold rejected.txt.

    With an `order`, each also gives its derivatives up to that one.
    """
    folders, jobs = [], []
    for family in families():
        for name, source in case_sources(family).items():
            if not re.search(pattern, f"{family}/{name}"):
                continue
            digest = hashlib.sha256(source.encode()).hexdigest()[:6] + "d" * order
            for seed in seeds:
                folder = ROOT / f"build/oracle/{family}/{name}-{seed}@{release}-{digest}"
                folders.append(folder)
                if not (folder / "about.json").exists() and not (folder / "rejected.txt").exists():
                    folder.mkdir(parents=True, exist_ok=True)
                    job = {"family": family, "name": name, "seed": seed, "order": order}
                    jobs.append(job | {"folder": folder})
    for job, failure in zip(jobs, run_jobs(release, "save_model", jobs)):
        if failure:
            Path(str(job["folder"]), "rejected.txt").write_text(failure)
    return folders


def is_usable(sample: Path) -> bool:
    return (sample / "about.json").exists() and not (sample / "rejected.txt").exists()


def results_in(folder: Path, run: int) -> list[np.ndarray]:
    return list(np.load(folder / f"result{run}.npz").values())


def sorted_rows(values: np.ndarray) -> np.ndarray:
    if values.ndim == 0 or values.size == 0:
        return values
    keys = values.reshape(len(values), -1).astype(float).round(3)
    return np.asarray(values[np.lexsort(keys.T)])


def difference(got: np.ndarray, wanted: np.ndarray, compare: str, same_dtype: bool) -> str:
    if got.shape != wanted.shape or (same_dtype and got.dtype != wanted.dtype):
        return f"{got.dtype}{list(got.shape)}, expected {wanted.dtype}{list(wanted.shape)}"
    if compare == "shapes":
        return ""
    if compare == "rows":
        got, wanted = sorted_rows(got), sorted_rows(wanted)
    if wanted.dtype.kind in "fc":
        largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=int(compare == "unit"))
        allowed = TOLERANCE * largest + 1e-6
        agree = np.isclose(got, wanted, rtol=0, atol=allowed, equal_nan=True)
    else:
        agree = got == wanted
    if agree.all():
        return ""
    return f"{(~agree).sum()} of {agree.size} differ: {got[~agree][:3]} for {wanted[~agree][:3]}"


def differences(sample: Path, converted: Path, *, same_dtype: bool = True, runs: int = RUNS) -> str:
    """How the results in `converted` differ from Paddle's own; empty if they agree."""
    compare = json.loads((sample / "about.json").read_text())["compare"]
    for run in range(runs):
        got, wanted = results_in(converted, run), results_in(sample, run)
        if len(got) != len(wanted):
            return f"{len(got)} outputs, expected {len(wanted)}"
        for index, (ours, theirs) in enumerate(zip(got, wanted)):
            if problem := difference(ours, theirs, compare, same_dtype):
                return f"run {run}, output {index}: {problem}"
    return ""
