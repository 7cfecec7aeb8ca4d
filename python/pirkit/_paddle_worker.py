"""Runs a model in real Paddle, in a process of its own, since Paddle can crash.

usage: _paddle_worker.py PROGRAM WEIGHTS ARRAYS.npz...
Each file holds the inputs of one run, in order, and is replaced by its outputs.
This imports nothing of pirkit.
"""

import os
import sys

import numpy as np
from paddle import inference


def main(program: str, weights: str, *files: str) -> None:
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
    for file in files:
        for name, values in zip(predictor.get_input_names(), np.load(file).values()):
            handle = predictor.get_input_handle(name)
            handle.reshape(list(values.shape))
            handle.copy_from_cpu(values)
        predictor.run()
        handles = map(predictor.get_output_handle, predictor.get_output_names())
        np.savez(file, *(handle.copy_to_cpu() for handle in handles))


if __name__ == "__main__":
    main(*sys.argv[1:])
