"""Has real Paddle write the small models in tests/python/fixtures."""

import argparse
import subprocess
import tempfile
import zipfile
from pathlib import Path

from .oracle.engines import ROOT, python_of

# Each archive, the module that fills it, and the releases in which that runs.
FIXTURES = {
    "checkpoints": ("save_checkpoints", ["2.6.2", "3.3.1"]),
    "fine_tuning": ("save_fine_tuning", ["3.3.1"]),
    "packed_weights": ("pack_weights", ["3.3.1"]),
    "ocr": ("train_ocr", ["3.3.1"]),
}


def make(name: str) -> None:
    module, releases = FIXTURES[name]
    with tempfile.TemporaryDirectory() as folder:
        for release in releases:
            command = [str(python_of(release)), "-B", "-m", f"tools.oracle.{module}", folder]
            subprocess.run(command, cwd=ROOT, check=True)
        with zipfile.ZipFile(ROOT / f"tests/python/fixtures/{name}.zip", "w") as archive:
            for path in sorted(filter(Path.is_file, Path(folder).rglob("*"))):
                member = zipfile.ZipInfo(path.relative_to(folder).as_posix())
                archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FIXTURES))
    for name in parser.parse_args().names:
        make(name)
