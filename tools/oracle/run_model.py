"""Runs saved models in an engine. Valid Python 3.7, for Paddle-Lite."""

from __future__ import annotations

import importlib
import json
import runpy
import struct
from pathlib import Path
from typing import Any, Callable, Dict, List

import numpy as np

from .jobs import read_jobs, serve

Feed = Dict[str, np.ndarray]
Runner = Callable[[Feed], List[np.ndarray]]

RUNS = 2


def add_idle_weight(program: Path) -> Path:
    """Paddle 3.0's predictor cannot load a program without weights, so a copy gets one."""
    document = json.loads(program.read_text())
    scalar = {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [], "NCHW", [], 0]}
    parameter = {"#": "p", "A": [0, 1, 0, "idle"], "OA": [1, 1, 0], "O": {"%": 2**30, "TT": scalar}}
    document["program"]["regions"][0]["blocks"][0]["ops"].insert(0, parameter)
    copy = program.with_name(".padded.json")
    copy.write_text(json.dumps(document))
    float32_zero = bytes(16) + struct.pack("<i", 2) + b"\x08\x05" + bytes(4)
    copy.with_suffix(".pdiparams").write_bytes(float32_zero)
    return copy


def paddle_predictor(program: Path, defaults: bool = False) -> Any:
    """Runs the program as it stands; with `defaults`, after Paddle's passes and in oneDNN."""
    import paddle

    is_pir = program.suffix == ".json"
    if is_pir and paddle.__version__ == "3.0.0" and not program.with_suffix(".pdiparams").exists():
        program = add_idle_weight(program)
    weights = program.with_suffix(".pdiparams")
    config = paddle.inference.Config(str(program), str(weights) if weights.exists() else "")
    if defaults:
        return paddle.inference.create_predictor(config)
    config.disable_gpu()
    config.disable_mkldnn()
    config.switch_ir_optim(False)
    if is_pir:
        config.enable_new_ir()
        config.enable_new_executor()
        config.set_optimization_level(0)
    return paddle.inference.create_predictor(config)


def load_paddle(program: Path, defaults: bool = False) -> Runner:
    predictor = paddle_predictor(program, defaults)

    def run(feed: Feed) -> list[np.ndarray]:
        for name in predictor.get_input_names():
            tensor = predictor.get_input_handle(name)
            tensor.reshape(list(feed[name].shape))
            tensor.copy_from_cpu(feed[name])
            if name + "@lod" in feed:
                tensor.set_lod(feed[name + "@lod"].tolist())
        predictor.run()
        return [predictor.get_output_handle(x).copy_to_cpu() for x in predictor.get_output_names()]

    return run


def load_onnxruntime(program: Path) -> Runner:
    import onnx
    import onnxruntime

    onnx.checker.check_model(str(program), full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(program), options)

    def run(feed: Feed) -> list[np.ndarray]:
        given = {x.name: feed[x.name] for x in session.get_inputs()}
        # Only from the second run at the same sizes on does it lay tensors out in one block.
        session.run(None, given)
        return list(session.run(None, given))

    return run


def load_openvino(program: Path) -> Runner:
    import openvino

    compiled = openvino.Core().compile_model(program, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    def run(feed: Feed) -> list[np.ndarray]:
        given = {
            port: feed[name] for port in compiled.inputs for name in port.names if name in feed
        }
        return list(compiled(given).to_tuple())

    return run


def load_lite(program: Path) -> Runner:
    from paddlelite import lite

    weights = program.with_suffix(".pdiparams")
    weights.touch()
    optimizer = lite.Opt()
    optimizer.set_model_file(str(program))
    optimizer.set_param_file(str(weights))
    optimizer.set_valid_places("x86")
    optimizer.set_model_type("naive_buffer")
    optimizer.set_optimize_out(str(program.with_suffix("")))
    optimizer.run()
    config = lite.MobileConfig()
    config.set_model_from_file(str(program.with_suffix(".nb")))

    def run(feed: Feed) -> list[np.ndarray]:
        predictor = lite.create_paddle_predictor(config)
        for name in predictor.get_input_names():
            predictor.get_input_by_name(name).from_numpy(feed[name])
        predictor.run()
        count = len(predictor.get_output_names())
        return [np.array(predictor.get_output(index).numpy()) for index in range(count)]

    return run


def load_torch(program: Path) -> Runner:
    import torch

    source = runpy.run_path(str(program))
    model = source["load"]()

    def run(feed: Feed) -> list[np.ndarray]:
        with torch.no_grad():
            results = model(*(torch.from_numpy(feed[name]) for name in source["INPUTS"]))
        return [each.numpy() for each in (results if isinstance(results, tuple) else [results])]

    return run


def load_other(name: str) -> Callable[[Path], Runner]:
    """Their module needs a newer Python than Paddle-Lite has."""

    def load(program: Path) -> Runner:
        import onnx

        from . import onnx_runtimes

        onnx.checker.check_model(str(program), full_check=True)
        runner: Runner = getattr(onnx_runtimes, f"load_{name}")(program)
        return runner

    return load


# An engine goes by the name of its module, and then of its settings.
LOADERS: dict[str, Callable[[Path], Runner]] = {
    "paddle": load_paddle,
    "paddle defaults": lambda program: load_paddle(program, defaults=True),
    "onnxruntime": load_onnxruntime,
    "openvino": load_openvino,
    "torch": load_torch,
    "paddlelite.lite": load_lite,
    "cv2": load_other("opencv"),
    "MNN": load_other("mnn"),
    "tract": load_other("tract"),
}


def run_model(engine: str, program: str | Path, feeds: str | Path, runs: int = RUNS) -> None:
    """Reads feed0.npz and so on from `feeds`, and writes result0.npz beside the program."""
    run = LOADERS[engine](Path(program))
    for index in range(runs):
        results = run(dict(np.load(Path(feeds) / f"feed{index}.npz")))
        np.savez(Path(program).with_name(f"result{index}.npz"), *results)


if __name__ == "__main__":
    jobs = read_jobs()
    # Imported once here, and not by each job's process.
    importlib.import_module(jobs[0]["engine"].split()[0])
    if jobs[0]["program"].endswith(".onnx"):
        import onnx

        onnx.defs.get_all_schemas()
    serve(run_model, jobs)
