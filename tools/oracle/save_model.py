"""Builds, saves and runs drawn cases. Runs inside a Paddle environment."""

import importlib
import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from .derivatives import derivatives
from .draw import Case, Draw
from .jobs import read_jobs, serve
from .raw import is_legacy
from .run_model import run_model


def remove_tracebacks(path: Path) -> None:
    """Paddle 2 stores in each op the Python stack that made it, with this checkout's paths."""
    program = paddle.base.core.ProgramDesc(path.read_bytes())
    for block in map(program.block, range(program.num_blocks())):
        for op in map(block.op, range(block.op_size())):
            op.remove_attr("op_callstack")
    path.write_bytes(program.serialize_to_string())


def optimize_for_onednn(program: Path) -> None:
    """Puts what `save_optimized_model` writes in the place of the model."""
    weights = program.with_suffix(".pdiparams")
    config = paddle.inference.Config(str(program), str(weights))
    config.enable_mkldnn()
    config.set_optim_cache_dir(str(program.parent))
    config.enable_save_optim_model(True)
    paddle.inference.create_predictor(config)
    for path in (program, weights):
        path.with_stem("_optimized").replace(path)


def save_model(family: str, name: str, seed: int, folder: str, order: int = 0) -> None:
    case: Case = getattr(importlib.import_module(f"tools.oracle.cases.{family}"), name)
    if case.releases and paddle.__version__ not in case.releases:
        raise ValueError("not for this release")
    order = max(order, case.order)
    draw = Draw([seed, zlib.crc32(name.encode())], differentiable=order > 0)
    paddle.seed(seed)
    main, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(main, startup):
        outputs: list[Any] = paddle.utils.flatten(case.build(draw))
        outputs += derivatives(draw, outputs, order)

    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(startup)
    for weight, values in draw.weights.items():
        paddle.static.global_scope().var(weight).get_tensor().set(values, paddle.CPUPlace())
    program = Path(folder, "model.pdmodel" if is_legacy() else "model.json")
    if not is_legacy():
        paddle.set_flags({"FLAGS_save_cf_stack_op": True})
    prefix = str(program.with_suffix(""))
    paddle.static.save_inference_model(prefix, draw.inputs, outputs, executor, program=main)
    if is_legacy():
        remove_tracebacks(program)

    for index, feed in enumerate(draw.feeds):
        np.savez(Path(folder, f"feed{index}.npz"), **feed)
    run_model("paddle", program, folder)
    if case.onednn:
        optimize_for_onednn(program)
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
