"""Builds, saves and runs drawn cases. Runs inside a Paddle environment."""

import importlib
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from .draw import Case, Draw
from .jobs import read_jobs, serve
from .run_model import run_model


def remove_tracebacks(path: Path) -> None:
    """Paddle 2 stores in each op the Python stack that made it, with this checkout's paths."""
    program = paddle.base.core.ProgramDesc(path.read_bytes())
    for block in map(program.block, range(program.num_blocks())):
        for op in map(block.op, range(block.op_size())):
            op.remove_attr("op_callstack")
    path.write_bytes(program.serialize_to_string())


def save_model(family: str, name: str, seed: int, folder: str) -> None:
    case: Case = getattr(importlib.import_module(f"tools.oracle.cases.{family}"), name)
    if case.releases and paddle.__version__ not in case.releases:
        raise ValueError("not for this release")
    draw = Draw([seed, zlib.crc32(name.encode())])
    paddle.seed(seed)
    main, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(main, startup):
        outputs: list[Any] = paddle.utils.flatten(case.build(draw))

    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(startup)
    for weight, values in draw.weights.items():
        paddle.static.global_scope().var(weight).get_tensor().set(values, paddle.CPUPlace())
    prefix = Path(folder, "model")
    paddle.static.save_inference_model(str(prefix), draw.inputs, outputs, executor, program=main)

    for index, feed in enumerate(draw.feeds):
        np.savez(Path(folder, f"feed{index}.npz"), **feed)
    suffix = ".pdmodel" if paddle.__version__.startswith("2.") else ".json"
    if suffix == ".pdmodel":
        remove_tracebacks(prefix.with_suffix(suffix))
    run_model("paddle", prefix.with_suffix(suffix), folder)
    first, second = draw.feeds
    names = (value.name for value in draw.inputs)
    dynamic = {name: first[name].shape for name in names if first[name].shape != second[name].shape}
    about = {"compare": case.compare, "dynamic_inputs": dynamic}
    Path(folder, "about.json").write_text(json.dumps(about))


if __name__ == "__main__":
    paddle.enable_static()
    jobs = read_jobs()
    for module in {job["family"] for job in jobs}:
        importlib.import_module(f"tools.oracle.cases.{module}")
    serve(save_model, jobs)
