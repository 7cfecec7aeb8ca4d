"""Trains a drawn case for a few steps. Runs inside a Paddle environment.

Paddle 2.6 gives the case a loss and an optimizer, saves the main and startup programs, and records
what each step fetches. Paddle 3 runs their translations from the same initial values.
"""

import importlib
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import static

from .draw import Draw, Tensor
from .jobs import read_jobs, serve
from .raw import is_legacy

STEPS = 3
OPTIMIZERS = [
    "SGD",
    "Momentum",
    "Adam",
    "AdamW",
    "Adamax",
    "Adagrad",
    "Adadelta",
    "RMSProp",
    "Lamb",
]


def draw_optimizer(draw: Draw) -> Any:
    clip = draw.choice(
        None,
        paddle.nn.ClipGradByValue(0.01),
        paddle.nn.ClipGradByNorm(0.05),
        paddle.nn.ClipGradByGlobalNorm(0.05),
    )
    kind = draw.choice(*OPTIMIZERS)
    options = {"grad_clip": clip}
    if kind not in ("AdamW", "Lamb"):
        decays = paddle.regularizer.L1Decay(0.1), paddle.regularizer.L2Decay(0.1)
        options["weight_decay"] = draw.choice(None, *decays)
    return getattr(paddle.optimizer, kind)(learning_rate=0.05, **options)


def add_training(draw: Draw, outputs: list[Tensor]) -> list[Tensor]:
    """Returns what is to be fetched: the loss, and the gradient of each input that has one."""
    block = static.default_main_program().global_block()
    floats = [output for output in outputs if paddle.is_floating_point(output)]
    loss = paddle.add_n([paddle.sin(output).mean().astype("float32") for output in floats])
    if block.all_parameters():
        draw_optimizer(draw).minimize(loss)
    else:
        static.append_backward(loss)
    names = [f"{each.name}@GRAD" for each in draw.inputs]
    return [loss, *(block.var(name) for name in names if block.has_var(name))]


class TrainingDraw(Draw):
    def given(self, *runs: np.ndarray, **options: Any) -> Tensor:
        made = super().given(*runs, **options)
        made.stop_gradient = not paddle.is_floating_point(made)
        return made


def state_of(name: str) -> Any:
    return static.global_scope().var(name).get_tensor()


def run_steps(program: Any, fetched: list[Tensor], feeds: Path, results: Path) -> None:
    executor = static.Executor(paddle.CPUPlace())
    for index in range(2):
        arrays = dict(np.load(feeds / f"feed{index}.npz"))
        feed = {}
        for name in (name for name in arrays if not name.endswith("@lod")):
            feed[name] = new_tensor()
            feed[name].set(arrays[name], paddle.CPUPlace())
            feed[name].set_lod(arrays.get(name + "@lod", np.array([])).tolist())
        for _ in range(STEPS):
            values = executor.run(program, feed, fetched, return_numpy=False)
        np.savez(results / f"result{index}.npz", *map(np.array, values))


def new_tensor() -> Any:
    return paddle.base.core.LoDTensor() if is_legacy() else paddle.base.core.DenseTensor()


def record(family: str, name: str, seed: int, folder: str) -> None:
    case = getattr(importlib.import_module(f"tools.oracle.cases.{family}"), name)
    if case.compare != "values" or (case.releases and paddle.__version__ not in case.releases):
        raise ValueError("not for this release")
    draw, here = TrainingDraw([seed, zlib.crc32(name.encode())]), Path(folder)
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        fetched = add_training(draw, paddle.utils.flatten(case.build(draw)))

    static.Executor(paddle.CPUPlace()).run(startup)
    for weight, values in draw.weights.items():
        state_of(weight).set(values, paddle.CPUPlace())
    names = [var.name for var in startup.list_vars() if var.persistable]
    np.savez(here / "state.npz", **{name: np.array(state_of(name)) for name in names})
    for index, feed in enumerate(draw.feeds):
        np.savez(here / f"feed{index}.npz", **feed)
    run_steps(main, fetched, here, here)

    static.io.prepend_feed_ops(main, [each.name for each in draw.inputs])
    static.io.append_fetch_ops(main, [each.name for each in fetched])
    (here / "main.pdmodel").write_bytes(main.desc.serialize_to_string())
    (here / "startup.pdmodel").write_bytes(startup.desc.serialize_to_string())
    (here / "about.json").write_text('{"compare": "values"}')


def load(path: Path) -> Any:
    program = static.Program()
    paddle.base.core.deserialize_pir_program(str(path), program)
    return program


def replay(sample: str, converted: str) -> None:
    static.Executor(paddle.CPUPlace()).run(load(Path(converted, "startup.json")))
    for name, values in np.load(Path(sample, "state.npz")).items():
        made = np.array(state_of(name))
        if (made.dtype, made.shape) != (values.dtype, values.shape):
            raise ValueError(f"the startup program makes {name} {made.dtype}{made.shape}")
        state_of(name).set(values, paddle.CPUPlace())
    main = load(Path(converted, "main.json"))
    fetches = [op for op in main.global_block().ops if op.name() == "pd_op.fetch"]
    run_steps(main, [op.operand_source(0) for op in fetches], Path(sample), Path(converted))


if __name__ == "__main__":
    paddle.enable_static()
    serve(record if is_legacy() else replay, read_jobs())
