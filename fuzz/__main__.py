"""Runs the fuzzers, seeded from the test fixtures. Findings go to build-sanitize/fuzz/findings."""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build-sanitize/fuzz"
TARGETS = sorted(path.stem for path in (ROOT / "fuzz/targets").glob("*.cpp"))
READERS = {".json": "json", ".pdmodel": "program_desc", ".pdiparams": "weights"}


def add_seed(target: str, name: str, data: bytes) -> None:
    (BUILD / "corpus" / target / name).write_bytes(data)


def add_model(name: str, file: Path) -> None:
    add_seed(READERS[file.suffix], name, file.read_bytes())
    text = subprocess.run([ROOT / "build/pirkit", "print", file], capture_output=True, check=False)
    if text.returncode == 0:
        for target in ("text", "pipeline"):
            add_seed(target, name, text.stdout)


def write_seeds() -> None:
    for target in TARGETS:
        (BUILD / "corpus" / target).mkdir(parents=True)
    for archive in (ROOT / "tests/oracle/fixtures").glob("*.zip"):
        with tempfile.TemporaryDirectory() as folder:
            zipfile.ZipFile(archive).extractall(folder)
            for file in Path(folder).glob("*/model.*"):
                add_model(f"{archive.stem}-{file.parent.name}", file)
    for file in (ROOT / "ops").glob("*.ops"):
        for index, record in enumerate(re.split(r"^op ", file.read_text(), flags=re.MULTILINE)[1:]):
            add_seed("records", f"{file.stem}-{index}", f"op custom_op.{record}".encode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    options = parser.parse_args()

    if not (BUILD / "corpus").exists():
        write_seeds()
    (BUILD / "findings").mkdir(exist_ok=True)
    failed = []
    for target in options.targets:
        flags = [f"-max_total_time={options.seconds}", "-timeout=20", "-max_len=32768"]
        flags += [f"-artifact_prefix={BUILD}/findings/{target}-", "-print_final_stats=1"]
        command = [str(BUILD / f"fuzz_{target}"), *flags, str(BUILD / "corpus" / target)]
        if subprocess.run(command, check=False).returncode != 0:
            failed.append(target)
    print(f"findings in: {', '.join(failed)}" if failed else "no findings")
    return len(failed)


if __name__ == "__main__":
    sys.exit(main())
