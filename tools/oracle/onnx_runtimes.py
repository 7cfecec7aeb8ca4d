"""Opens an ONNX file in each runtime other than ONNX Runtime and OpenVINO, as its users do."""

from __future__ import annotations

import importlib.util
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


def sizes_of(port: Any) -> list[int]:
    return [size.dim_value for size in port.type.tensor_type.shape.dim]


def narrowed(array: np.ndarray) -> np.ndarray:
    return array.astype("float32" if array.dtype.kind == "f" else "int32", order="C")


def short_name(dtype: np.dtype[Any]) -> str:
    return "bool" if dtype.kind == "b" else f"{dtype.kind}{8 * dtype.itemsize}"


def load_opencv(program: Path) -> Runner:
    import cv2

    graph, net = graph_of(program), cv2.dnn.readNetFromONNX(str(program))
    takes_only_floats = cv2.__version__.startswith("4.")

    def run(feed: Feed) -> list[np.ndarray]:
        for name in names_of(graph.input):
            net.setInput(feed[name].astype("float32") if takes_only_floats else feed[name], name)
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


def load_ncnn(program: Path) -> Runner:
    """pnnx converts the file. An ncnn tensor is one item of a batch."""
    import ncnn

    graph, stem = graph_of(program), program.with_suffix("")
    package = importlib.util.find_spec("pnnx")
    assert package and package.origin

    def run(feed: Feed) -> list[np.ndarray]:
        arrays = [feed[name] for name in names_of(graph.input)]
        specs = [f"[{','.join(map(str, x.shape))}]{short_name(x.dtype)}" for x in arrays]
        pnnx = Path(str(package.origin)).with_name("pnnx")
        flags = [f"inputshape={','.join(specs)}", "fp16=0"]
        subprocess.run([pnnx, program.name, *flags], cwd=program.parent, check=True)
        net = ncnn.Net()
        for option in "fp16_storage", "fp16_packed", "fp16_arithmetic", "bf16_storage":
            setattr(net.opt, f"use_{option}", False)
        if net.load_param(f"{stem}.ncnn.param") or net.load_model(f"{stem}.ncnn.bin"):
            raise RuntimeError("ncnn does not load the files of pnnx")
        extractor, items = net.create_extractor(), [narrowed(array[0]) for array in arrays]
        for index, item in enumerate(items):
            extractor.input(f"in{index}", ncnn.Mat(item).clone())
        results = [extractor.extract(f"out{index}") for index in range(len(graph.output))]
        if any(status for status, _ in results):
            raise RuntimeError("ncnn does not compute an output")
        return [np.array(result)[np.newaxis] for _, result in results]

    return run
