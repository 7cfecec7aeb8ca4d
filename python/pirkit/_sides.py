"""One side of a comparison: a model, and the engine that runs it."""

from __future__ import annotations

import contextlib
import importlib.metadata
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Union

import numpy as np

from . import _core
from ._input_files import read_arrays
from ._inputs import Array, Feed
from ._onnxruntime import CPU, Session, require
from ._ports import Port, Results
from ._torch_side import TorchSide
from .errors import FileError, RunError
from .model import Model, PathLike, load

NEWEST_TARGET = (3, 3)


class OnnxSide:
    def __init__(self, path: Path, providers: Sequence[str] = CPU) -> None:
        if not path.is_file():
            raise FileError("there is no such file", file=str(path))
        self.path = path
        self.session = Session(path, providers)
        self.configuration = json.loads(_core.configuration_beside(path))
        self.output_names: list[str] = [port.name for port in self.session.native.get_outputs()]
        self.inputs: list[Port] = []
        for port in self.session.native.get_inputs():
            element = port.type.removeprefix("tensor(").removesuffix(")")
            dtype = {"float": "float32", "double": "float64"}.get(element, element)
            shape = tuple(size if isinstance(size, int) else -1 for size in port.shape)
            self.inputs.append(Port(port.name, dtype, shape))

    def run(self, feeds: list[Feed]) -> Results:
        return Results(self.session.engine, list(map(self.session.run, feeds)))

    def tap(self, feed: Feed, names: Sequence[str]) -> dict[str, Array]:
        """Those of the named values that the graph has."""
        onnx = require("onnx")
        model = onnx.load(self.path)
        present = {output for node in model.graph.node for output in node.output}
        tapped = [name for name in names if name in present]
        if not tapped:
            return {}
        del model.graph.output[:]
        model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in tapped)
        return dict(zip(tapped, Session(model.SerializeToString(), CPU).run(feed)))


def paddle_release() -> str | None:
    for name in ("paddlepaddle", "paddlepaddle-gpu"):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            return importlib.metadata.version(name)
    return None


def run_in_paddle(program: Path, weights: Path | None, feeds: list[Feed]) -> list[list[Array]]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{index}.npz") for index in range(len(feeds))]
        for file, feed in zip(files, feeds):
            np.savez(file, *feed.values())
        worker = [sys.executable, str(Path(__file__).with_name("_paddle_worker.py"))]
        words = map(str, (program, weights or "", *files))
        done = subprocess.run([*worker, *words], capture_output=True, errors="replace", check=False)
        if done.returncode != 0:
            last_words = "\n".join(done.stderr.strip().splitlines()[-4:])
            raise RunError(f"Paddle failed with status {done.returncode}: {last_words}")
        return [list(read_arrays(file).values()) for file in files]


def restricted(feeds: list[Feed], ports: list[Port]) -> list[Feed]:
    return [{port.name: feed[port.name] for port in ports} for feed in feeds]


class PaddleSide:
    """Runs in real Paddle if that is installed, and else in ONNX Runtime."""

    def __init__(
        self, source: Model | PathLike, use_paddle: bool, records: Sequence[PathLike]
    ) -> None:
        # A model in memory may have been edited, or have outlived its files.
        self.is_as_its_files = not isinstance(source, Model)
        model = source if isinstance(source, Model) else load(source, records=records, mapped=True)
        self.model = model
        self.inputs = model.inputs
        self.output_names = [port.name for port in model.outputs]
        self.configuration = model.configuration
        self.release = paddle_release() if use_paddle else None

    def run(self, feeds: list[Feed]) -> Results:
        if self.release and self.paddle_reads_the_files(self.release):
            native = self.model._native
            weights = native.weights_path if self.model.weights else None
            return Results(
                f"Paddle {self.release}", run_in_paddle(native.program_path, weights, feeds)
            )
        return self.run_converted(feeds, outputs=[])

    def tap(self, feed: Feed, names: Sequence[str]) -> dict[str, Array]:
        return dict(zip(names, self.run_converted([feed], names).runs[0]))

    def paddle_reads_the_files(self, release: str) -> bool:
        """Whether the model came as files, in a format that this release is sure to read."""
        native = self.model._native
        if not self.is_as_its_files or native.is_from_archive:
            return False
        about = json.loads(native.summary(True))
        if about["format"] == "ProgramDesc":
            return True
        return bool(
            about["writer"] == f"Paddle {release[:3]}" and native.program_path.suffix == ".json"
        )

    def run_converted(self, feeds: list[Feed], outputs: Sequence[str]) -> Results:
        with tempfile.TemporaryDirectory() as folder:
            if self.release is None:
                path = Path(folder, "model.onnx")
                self.model.save(path, outputs=outputs, optimize=not outputs)
                side = OnnxSide(path)
                engine, runs = side.run(restricted(feeds, side.inputs))
                return Results(f"{engine}, as exported by pirkit", runs)

            major, minor = min(tuple(map(int, self.release.split(".")[:2])), NEWEST_TARGET)
            if major == 3:
                target, name = f"paddle-3.{minor}", "m.json"
            else:
                target, name = "paddle-2.6", "m.pdmodel"
            program = self.model.save(Path(folder, name), outputs=outputs, target=target)[0]
            weights = program.with_suffix(".pdiparams")
            needed = restricted(feeds, load(program, program_only=True).inputs)
            runs = run_in_paddle(program, weights if weights.exists() else None, needed)
            return Results(f"Paddle {self.release}, as converted by pirkit", runs)


Side = Union[PaddleSide, OnnxSide, TorchSide]


def open_side(source: Model | PathLike, use_paddle: bool, records: Sequence[PathLike]) -> Side:
    if not isinstance(source, Model) and Path(source).suffix == ".onnx":
        return OnnxSide(Path(source).expanduser())
    if not isinstance(source, Model) and Path(source).suffix == ".py":
        return TorchSide(Path(source).expanduser())
    return PaddleSide(source, use_paddle, records)
