"""Stores one draw of each case, with Paddle's results, as the fixtures of tests/oracle."""

import argparse
import io
import zipfile
from pathlib import Path

from .recorded import FIXTURES
from .samples import draw_samples, families, is_usable

RELEASES = ["2.6.2", "3.3.1"]
MOST_DRAWS = 4
# The tests run fixtures through ONNX, which takes one sequence a call and does not train.
NOT_RECORDED = {"lod_batches", "trainable"}


def first_usable_draws(family: str, release: str) -> dict[str, Path]:
    chosen: dict[str, Path] = {}
    pattern = f"^{family}/"
    for seed in range(MOST_DRAWS):
        rejected = []
        for sample in draw_samples(pattern, release, range(seed, seed + 1)):
            name = sample.name.split("-")[0]
            if is_usable(sample):
                chosen[name] = sample
            else:
                rejected.append(name)
        pattern = f"^{family}/({'|'.join(rejected)})$"
    return chosen


def record(family: str) -> None:
    packed = io.BytesIO()  # So that an interrupted run leaves the old archive.
    with zipfile.ZipFile(packed, "w") as archive:

        def store(name: str, data: bytes) -> None:
            # A ZipInfo has a fixed date, so the same draws give the same archive.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

        for release in RELEASES:
            samples = first_usable_draws(family, release)
            for name, sample in sorted(samples.items()):
                for path in sorted(
                    [*sample.glob("model.*"), *sample.glob("*.npz"), sample / "about.json"]
                ):
                    store(f"{name}@{release}/{path.name}", path.read_bytes())
    (FIXTURES / f"{family}.zip").write_bytes(packed.getvalue())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=sorted(set(families()) - NOT_RECORDED))
    FIXTURES.mkdir(exist_ok=True)
    for family in parser.parse_args().families:
        record(family)


if __name__ == "__main__":
    main()
