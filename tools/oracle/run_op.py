"""Runs the one-op models of tools/shapes/record.py in Paddle, and notes what each result is."""

from pathlib import Path
from typing import Any

import numpy as np
import paddle

from .jobs import read_jobs, serve


def feed_tensor(feed: dict[str, Any]) -> Any:
    values = np.array(feed["values"])
    if not values.size:
        values = np.random.default_rng(0).uniform(0.1, 0.9, feed["shape"])
    if not feed["values"] and feed["dtype"].startswith(("bool", "int")):
        values = np.round(values)
    tensor = paddle.base.core.DenseTensor()
    tensor.set(np.asarray(values).astype(feed["dtype"]).reshape(feed["shape"]), paddle.CPUPlace())
    if feed["is_sequence"]:
        tensor.set_lod([[0, 2, feed["shape"][0]]])
    return tensor


def describe(tensor: Any, with_values: bool) -> str:
    array = np.array(tensor)
    if array.dtype == np.float64 and array.shape == (0,):  # the kernel left this result alone
        return "-"
    dtype = "bool" if array.dtype == bool else f"{array.dtype.kind}{8 * array.dtype.itemsize}"
    text = f"{dtype}[{','.join(map(str, tensor.shape()))}]"
    return text + "".join(f" {float(x)!r}" for x in array.flat if with_values)


def run_op(program: str, feeds: list[dict[str, Any]], values: bool) -> None:
    loaded = paddle.static.Program()
    paddle.base.core.deserialize_pir_program(program, loaded)
    block = loaded.global_block()
    fetches = [op for op in block.ops if op.name() == "pd_op.fetch"]
    wanted = [op.operand_source(0) for op in fetches]
    for op in fetches:
        block.remove_op(op)
    feed = {x["name"]: feed_tensor(x) for x in feeds}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = executor.run(loaded, feed=feed, fetch_list=wanted, return_numpy=False)
    Path(program).with_suffix(".txt").write_text(", ".join(describe(x, values) for x in results))


if __name__ == "__main__":
    paddle.enable_static()
    serve(run_op, read_jobs())
