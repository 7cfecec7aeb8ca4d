"""Bring the signatures and version clauses in ops/ up to date with Paddle's wheels."""

import argparse
import json
import sys
from pathlib import Path

from . import history, records
from .record_files import RecordFiles
from .wheel import read_registry

ROOT = Path(__file__).parents[2]
RELEASES = ("3.0.0", "3.1.1", "3.2.2", "3.3.1")  # PIR versions 1, 2, ...


def load_registry(release: str, dumps: Path) -> records.Registry:
    path = dumps / f"pir-{release}.jsonl"
    if not path.exists():
        lines = [json.dumps(op) + "\n" for op in read_registry(release).values()]
        dumps.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines))
    return {op["op"]: op for op in map(json.loads, path.read_text().splitlines())}


def update(files: RecordFiles, releases: list[records.Registry]) -> None:
    newest = releases[-1]
    keywords = {*records.KEYWORDS, *history.KEYWORDS}
    for name, op in newest.items():
        if name.endswith("_") and records.in_place_twin(name[:-1], newest):
            continue
        clauses = records.alias_clauses(op, records.in_place_twin(name, newest))
        clauses += history.version_clauses(name, releases)
        home = files.home_of(name.removeprefix("pd_op."))
        home.set_generated(records.header(op), clauses, keywords)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tools.signatures", description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="change nothing; exit 1 if out of date"
    )
    parser.add_argument(
        "--dumps",
        type=Path,
        default=ROOT / "build" / "signatures",
        help="where each release's registry is kept once it has been read (build/signatures)",
    )
    arguments = parser.parse_args()

    files = RecordFiles(ROOT / "ops")
    releases = [load_registry(release, arguments.dumps) for release in RELEASES]
    update(files, releases)
    gone = [
        name for name in files.by_name if "." not in name and f"pd_op.{name}" not in releases[-1]
    ]
    for name in gone:
        print(f"Paddle {RELEASES[-1]} has no op {name}; remove its record")

    changed = files.changed_texts()
    for path, text in changed.items():
        print("out of date:" if arguments.check else "updated", path.relative_to(ROOT))
        if not arguments.check:
            path.write_text(text)
    return 1 if gone or (arguments.check and changed) else 0


if __name__ == "__main__":
    sys.exit(main())
