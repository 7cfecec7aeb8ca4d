"""The first inputs of each fuzzer, from the fixtures, the text tests and the op records."""

import hashlib
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
READERS = {".json": "json", ".pdmodel": "program_desc", ".pdiparams": "weights"}
FLAGS = [f"# --target {target}\n" for target in ("onnx", "paddle-2.6", "torch", "openvino", "lite")]

Seeds = Iterator[tuple[str, bytes]]  # Each is a target and an input.


def pirkit(*words: str | Path) -> bytes:
    """Standard output, which is empty after a refusal."""
    return subprocess.run([ROOT / "build/pirkit", *words], capture_output=True, check=False).stdout


def converted(program: Path, suffix: str, *flags: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "out" + suffix)
        pirkit("convert", program, result, "--program-only", *flags)
        return result.read_bytes() if result.exists() else b""


def model_seeds(file: Path) -> Seeds:
    yield READERS[file.suffix], file.read_bytes()
    if file.suffix == ".pdiparams":
        return
    yield "text", pirkit("print", file)
    # The smaller a program is, the faster it runs, and the more often each op is mutated.
    for output in json.loads(pirkit("info", file, "--json") or "{}").get("outputs", []):
        yield "pipeline", converted(file, ".pir", "--outputs", output["name"])


def fixture_seeds() -> Seeds:
    for archive in sorted((ROOT / "tests/oracle/fixtures").glob("*.zip")):
        with tempfile.TemporaryDirectory() as folder:
            zipfile.ZipFile(archive).extractall(folder)
            for file in sorted(Path(folder).glob("*/model.*")):
                yield from model_seeds(file)


def text_test_seeds() -> Seeds:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "in.pir")
        for file in sorted((ROOT / "tests/text").glob("*/*.pir")):
            for text in re.findall(r"^=== .*\n((?:(?!\$ |--- ).*\n)*)", file.read_text(), re.M):
                program.write_text(text if text.startswith("pir ") else "pir 1\n" + text)
                yield "text", program.read_bytes()
                yield "pipeline", pirkit("print", program)
                yield "program_desc", converted(program, ".pdmodel")


def record_seeds() -> Seeds:
    for file in sorted((ROOT / "ops").glob("*.ops")):
        for record in re.split(r"^op ", file.read_text(), flags=re.M)[1:]:
            yield "records", f"op custom_op.{record}".encode()


def extension_seeds() -> Seeds:
    for file in sorted(ROOT.glob("src/targets/*/table.ops")):
        for record in re.split(r"^extend ", file.read_text(), flags=re.M)[1::4]:
            yield "records", f"extend {record}".encode()


def file_seeds() -> Seeds:
    example = ROOT / "examples/classifier"
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("tar", "gztar", "zip"):
            yield "archive", Path(shutil.make_archive(f"{folder}/a", kind, example)).read_bytes()
        for name in ("model.onnx", "model.py"):
            pirkit("convert", example, Path(folder, "out", name))
        zipfile.ZipFile(ROOT / "tests/python/fixtures/ocr.zip").extractall(folder)
        for file in [*Path(folder, "out").iterdir(), *Path(folder).rglob("*.yml")]:
            yield "neighbours", file.read_bytes()


def write_seeds(corpus: Path) -> None:
    """Into a folder for each target."""
    flags = itertools.cycle(FLAGS)
    kinds = [fixture_seeds(), text_test_seeds(), record_seeds(), extension_seeds(), file_seeds()]
    for target, data in itertools.chain(*kinds):
        if data:
            file = corpus / target / hashlib.sha1(data).hexdigest()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(next(flags).encode() + data if target == "pipeline" else data)
