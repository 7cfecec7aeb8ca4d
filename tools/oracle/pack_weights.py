"""Has Paddle's `weight_quantize` pack a weight in each way. Runs inside a Paddle environment."""

import sys
from pathlib import Path

import numpy as np
import paddle


def pack_weights(folder: Path) -> None:
    """The weights are whole levels times powers of two, so that nothing is lost."""
    random, arrays = np.random.default_rng(0), {}
    for dtype, top in ("int8", 127), ("int4", 7):
        levels = random.integers(-top, top + 1, [128, 32])
        levels[::64] = top
        for group in (-1, 64):
            steps = 2.0 ** random.integers(-8, -4, [2 if group > 0 else 1, 32])
            weight = (levels * np.repeat(steps, 128 // len(steps), 0)).astype("float16")
            arrays[f"{dtype} {group}"] = weight
            for architecture in (70, 80):
                packed, scales = paddle.nn.quant.weight_quantize(
                    paddle.to_tensor(weight), f"weight_only_{dtype}", architecture, group
                )
                arrays[f"{dtype} {group} {architecture}"] = packed.numpy()
                arrays[f"{dtype} {group} scales"] = scales.numpy()
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


if __name__ == "__main__":
    pack_weights(Path(sys.argv[1]))
