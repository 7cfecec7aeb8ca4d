"""What is timed inside a peer's environment: in_engine FUNCTION ARGUMENT... prints its result."""

import functools
import json
import runpy
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .measure import FRESH, empty_destination, median_ms


def paddle_stages(pir: str, legacy: str) -> dict[str, float]:
    import paddle
    from paddle.base import core

    def load() -> Any:
        program = paddle.pir.Program()
        core.deserialize_pir_program(pir, program)
        return program

    def translate() -> Any:
        return paddle.pir.translate_to_pir(core.ProgramDesc(Path(legacy).read_bytes()))

    def save(program: Any) -> None:
        core.serialize_pir_program(program, str(FRESH / "model.json"))

    loaded = load()
    stages: dict[str, Callable[[], object]] = {
        "load": load,
        "translate": translate,
        "save": lambda: save(loaded),
        "load and save": lambda: save(load()),
        "translate and save": lambda: save(translate()),
    }
    return {name: median_ms(stage, 7, empty_destination) for name, stage in stages.items()}


def onnxruntime_call(program: str, feed: dict[str, np.ndarray]) -> Callable[[], object]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(program, options)
    return lambda: session.run(None, feed)


def openvino_call(program: str, feed: dict[str, np.ndarray]) -> Callable[[], object]:
    import openvino

    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    compiled = openvino.Core().compile_model(program, "CPU", settings)
    return lambda: compiled(feed)


def paddle_call(
    program: str, feed: dict[str, np.ndarray], weights: str = "", onednn: bool = True
) -> Callable[[], object]:
    from paddle import inference

    config = inference.Config(program, weights or str(Path(program).with_suffix(".pdiparams")))
    if not onednn:
        config.disable_mkldnn()
    predictor = inference.create_predictor(config)

    def call() -> None:
        for name, values in feed.items():
            predictor.get_input_handle(name).copy_from_cpu(values)
        predictor.run()

    return call


def inference_ms(engine: str, feed_file: str, *programs: str) -> list[float]:
    feed = dict(np.load(feed_file))
    return in_turns_ms([globals()[f"{engine}_call"](program, feed) for program in programs])


def cure_ms(feed_file: str, cured: str, original: str, weights: str) -> list[float]:
    feed = dict(np.load(feed_file))
    return in_turns_ms(
        [paddle_call(cured, feed), paddle_call(original, feed, weights, onednn=False)]
    )


def resnet50_ms(feed_file: str, source: str) -> list[float]:
    import torch
    import torchvision

    torch.set_num_threads(1)
    image = torch.from_numpy(np.load(feed_file)["x"])
    models = [runpy.run_path(source)["load"](), torchvision.models.resnet50().eval()]
    with torch.no_grad():
        return in_turns_ms([functools.partial(model, image) for model in models], seconds=8)


def in_turns_ms(calls: list[Callable[[], object]], seconds: float = 1.5) -> list[float]:
    """The median time of each call, run in turns so that all meet the same noise."""
    times: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + seconds
    while len(times[0]) < 6 or time.perf_counter() < deadline:
        for call, record in zip(calls, times):
            start = time.perf_counter()
            call()
            record.append(1000 * (time.perf_counter() - start))
    return [statistics.median(record[1:]) for record in times]


def slimmed_nodes(program: str) -> list[int]:
    """The number of nodes before and after onnxslim."""
    import onnx
    import onnxslim

    def count(graph: Any) -> int:
        bodies = [attr.g for node in graph.node for attr in node.attribute if attr.HasField("g")]
        return len(graph.node) + sum(map(count, bodies))

    return [count(model.graph) for model in (onnx.load(program), onnxslim.slim(program))]


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
