"""Saves Paddle's public models with random weights. Runs inside a Paddle environment."""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn
from paddle.vision import models

IMAGE = [1, 3, 128, 128]
MODELS = {
    "resnet50": (models.resnet50, IMAGE),
    "mobilenetv3_small": (models.mobilenet_v3_small, IMAGE),
    "shufflenetv2": (models.shufflenet_v2_x1_0, IMAGE),
    "encoder": (
        lambda: nn.TransformerEncoder(nn.TransformerEncoderLayer(192, 6, 768), 12),
        [1, 64, 192],
    ),
}


def save(name: str, folder: Path) -> None:
    make, shape = MODELS[name]
    paddle.seed(0)
    spec = paddle.static.InputSpec([-1, *shape[1:]], "float32", "x")
    paddle.jit.save(make(), str(folder / "model"), [spec])
    np.savez(folder / "feed.npz", x=np.random.default_rng(0).uniform(-1, 1, shape).astype("f4"))


if __name__ == "__main__":
    save(sys.argv[1], Path(sys.argv[2]))
