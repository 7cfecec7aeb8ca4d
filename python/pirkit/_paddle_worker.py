"""Runs a model in real Paddle, in a process of its own, since Paddle can crash.

usage: _paddle_worker.py PROGRAM WEIGHTS FEED.npz RESULTS.npz
The arrays are in the order of the inputs and of the outputs. This imports nothing of pirkit.
"""

import os
import sys

import numpy as np
from paddle import inference


def main(program: str, weights: str, feed: str, results: str) -> None:
    config = (
        inference.Config(weights) if os.path.isdir(weights) else inference.Config(program, weights)
    )
    # The program as it stands, with none of Paddle's own rewriting.
    config.disable_gpu()
    config.disable_mkldnn()
    config.switch_ir_optim(False)
    if program.endswith(".json"):
        config.enable_new_ir()
        config.enable_new_executor()
        config.set_optimization_level(0)
    predictor = inference.create_predictor(config)
    for name, values in zip(predictor.get_input_names(), np.load(feed).values()):
        handle = predictor.get_input_handle(name)
        handle.reshape(list(values.shape))
        handle.copy_from_cpu(values)
    predictor.run()
    handles = map(predictor.get_output_handle, predictor.get_output_names())
    np.savez(results, *(handle.copy_to_cpu() for handle in handles))


if __name__ == "__main__":
    main(*sys.argv[1:])
