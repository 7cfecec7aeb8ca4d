"""The real architectures in ../shared, with the weights and inputs that its judge draws."""

import functools
import json
from pathlib import Path
from typing import NamedTuple

from tools.oracle.engines import ROOT, python_of

from .measure import run

SHARED = ROOT.parent / "shared"
HEADLINE = ["resnet50", "swin_tiny", "ppocrv5_mobile_rec", "rtdetr_r18"]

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
    return prepared(SHARED / f"cases/zoo/{name}@{release}")


@functools.cache
def prepared(folder: Path) -> Files:
    paths = run([python_of("runtimes"), "-B", "-c", PREPARE, SHARED / "judge", folder])
    return Files(*map(Path, json.loads(paths)))


def names() -> list[str]:
    return sorted(path.name.split("@")[0] for path in SHARED.glob("cases/zoo/*@3.3.1"))
