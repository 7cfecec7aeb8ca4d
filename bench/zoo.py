"""The models to measure: those of the test suite in ../shared, or else Paddle's public ones."""

import functools
import json
import os
from pathlib import Path
from typing import NamedTuple

from tools.oracle.engines import ROOT, python_of

from .measure import run

SHARED = Path(os.environ.get("PIRKIT_SHARED", ROOT.parent / "shared"))
HAS_SHARED = (SHARED / "cases/zoo").is_dir()
OWN = ["resnet50", "mobilenetv3_small", "shufflenetv2", "encoder"]  # Those of save_models.py.
HEADLINE = ["resnet50", "swin_tiny", "ppocrv5_mobile_rec", "rtdetr_r18"] if HAS_SHARED else OWN

PREPARE = """
import json, pathlib, sys
sys.path.insert(0, sys.argv[1])
import case
model = case.Case(pathlib.Path(sys.argv[2]))
model.prepare()
print(json.dumps([str(path) for path in (model.program, model.weights, model.feeds[0])]))
"""


class Files(NamedTuple):
    program: Path
    weights: Path
    feed: Path


def model(name: str, release: str = "3.3.1") -> Files:
    if HAS_SHARED:
        return prepared(SHARED / f"cases/zoo/{name}@{release}")
    folder = ROOT / f"build/bench-models/{name}@{release}"
    if not (folder / "feed.npz").exists():
        run([python_of(release), "-B", ROOT / "bench/save_models.py", name, folder])
    program = "model.pdmodel" if release < "3" else "model.json"
    return Files(folder / program, folder / "model.pdiparams", folder / "feed.npz")


@functools.cache
def prepared(folder: Path) -> Files:
    paths = run([python_of("runtimes"), "-B", "-c", PREPARE, SHARED / "judge", folder])
    return Files(*map(Path, json.loads(paths)))


def names() -> list[str]:
    return sorted(path.name.split("@")[0] for path in SHARED.glob("cases/zoo/*@3.3.1")) or OWN
