"""Has Paddle 2.6 write the example model in examples/classifier."""

import shutil

from .oracle.engines import ROOT
from .oracle.samples import draw_samples

if __name__ == "__main__":
    (sample,) = draw_samples("^smoke/classifier$", "2.6.2", range(1))
    folder = ROOT / "examples/classifier"
    folder.mkdir(parents=True, exist_ok=True)
    for path in sample.glob("model.*"):
        shutil.copy(path, folder)
