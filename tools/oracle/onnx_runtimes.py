"""Opens an ONNX file in OpenCV, MNN and tract, as their users do."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Feed = dict[str, np.ndarray]
Runner = Callable[[Feed], list[np.ndarray]]


def graph_of(program: Path) -> Any:
    import onnx

    return onnx.load(program).graph


def names_of(ports: Any) -> list[str]:
    return [port.name for port in ports]


def narrowed(array: np.ndarray) -> np.ndarray:
    return array.astype("float32" if array.dtype.kind == "f" else "int32", order="C")


def short_name(dtype: np.dtype[Any]) -> str:
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"


def load_opencv(program: Path) -> Runner:
    import cv2

    graph, net = graph_of(program), cv2.dnn.readNetFromONNX(str(program))

    def run(feed: Feed) -> list[np.ndarray]:
        for name in names_of(graph.input):
            net.setInput(feed[name], name)
        results = net.forward(names_of(graph.output))
        if any(result is None for result in results):
            raise RuntimeError("OpenCV gives no array for an empty result")
        return list(results)

    return run


def load_mnn(program: Path) -> Runner:
    from MNN import expr, nn

    graph, converted = graph_of(program), program.with_suffix(".mnn")
    # The module is called directly, since the `mnnconvert` command also sends a usage report.
    convert = [sys.executable, "-c", "import _tools, sys; _tools.mnnconvert(sys.argv)"]
    flags = ["-f", "ONNX", "--modelFile", str(program), "--MNNModel", str(converted)]
    log = subprocess.run([*convert, *flags], capture_output=True, text=True, check=False).stdout
    if not converted.exists():
        raise RuntimeError(log[-300:])
    module = nn.load_module_from_file(str(converted), names_of(graph.input), names_of(graph.output))

    def variable(array: np.ndarray) -> Any:
        dtype = expr.float if array.dtype.kind == "f" else expr.int
        return expr.const(array, list(array.shape), expr.NCHW, dtype)

    def read(result: Any) -> np.ndarray:
        plain = expr.convert(result, expr.NCHW)
        return np.array(plain.read() if plain.size else []).reshape(plain.shape)

    def run(feed: Feed) -> list[np.ndarray]:
        arrays = [narrowed(feed[name]) for name in names_of(graph.input)]
        results = module.forward([variable(array) for array in arrays])
        if not results:
            raise RuntimeError("MNN gives no results")
        return [read(result) for result in results]

    return run


def load_tract(program: Path) -> Runner:
    import tract

    graph = graph_of(program)

    def run(feed: Feed) -> list[np.ndarray]:
        arrays = [feed[name] for name in names_of(graph.input)]
        model = tract.onnx().load(str(program))
        for index, array in enumerate(arrays):
            model.set_input_fact(index, ",".join([*map(str, array.shape), short_name(array.dtype)]))
        for index in range(len(graph.output)):
            model.set_output_fact(index, None)
        return [result.to_numpy() for result in model.into_model().into_runnable().run(arrays)]

    return run
