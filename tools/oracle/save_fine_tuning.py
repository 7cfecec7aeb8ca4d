"""Exports small nets, and then trains them in Paddle. Runs inside a Paddle environment.

Each folder gets the exported model, and training.npz with a batch `x` and its `labels`, the
`losses` of some steps of SGD, and the gradient of each parameter in the first step, by its name.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn

STEPS = 5
LEARNING_RATE = 0.1
RANDOM = np.random.default_rng(0)


class Block(nn.Layer):
    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2D(channels, width, 3, padding=1, bias_attr=False), nn.BatchNorm2D(width)
        )
        self.back = nn.Conv2D(width, channels, 1)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        return x + self.back(nn.functional.relu(self.body(x)))


class Classifier(nn.Layer):
    """Its last block runs twice."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2D(3, 4, 3, stride=2, padding=1)
        self.blocks = nn.Sequential(Block(4, 6), Block(4, 8))
        self.repeated, self.head = Block(4, 5), nn.Linear(4, 3)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        x = self.repeated(self.repeated(self.blocks(self.stem(x))))
        x = nn.functional.interpolate(x, scale_factor=2, mode="bilinear", align_mode=1)
        return self.head(nn.functional.max_pool2d(x, 2).mean([2, 3]))


class TiedHead(nn.Layer):
    def __init__(self, table: paddle.Tensor) -> None:
        super().__init__()
        self.table, self.norm = table, nn.LayerNorm(8)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        return paddle.matmul(self.norm(x), self.table, transpose_y=True)


class Transformer(nn.Layer):
    """Its head has the weight of its embedding."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.places = nn.Embedding(7, 8), nn.Embedding(16, 8)
        layers = [nn.TransformerEncoderLayer(8, 2, 12, dropout=0) for _ in range(2)]
        self.layers, self.memory = nn.LayerList(layers), nn.LSTM(8, 4, direction="bidirect")
        self.head = TiedHead(self.words.weight)

    def forward(self, ids: paddle.Tensor) -> paddle.Tensor:
        mask = (ids == 0).astype("float32").unsqueeze([1, 2]) * -1e4
        x = self.words(ids) + self.places(paddle.arange(paddle.shape(ids)[1]))
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(self.memory(x)[0][:, -1])


def save(folder: Path, net: nn.Layer, x: np.ndarray, shape: list[int]) -> None:
    spec = paddle.static.InputSpec(shape, str(x.dtype), "x")
    paddle.jit.save(net, str(folder / "model"), [spec])
    net.train()
    labels = RANDOM.integers(0, 3, len(x))
    optimizer = paddle.optimizer.SGD(LEARNING_RATE, parameters=net.parameters())
    losses, gradients = [], {}
    for _ in range(STEPS):
        loss = nn.functional.cross_entropy(net(paddle.to_tensor(x)), paddle.to_tensor(labels))
        loss.backward()
        trained = [each for each in net.parameters() if each.grad is not None]
        gradients = gradients or {each.name: each.grad.numpy() for each in trained}
        losses.append(float(loss))
        optimizer.step()
        optimizer.clear_grad()
    np.savez(folder / "training.npz", x=x, labels=labels, losses=losses, **gradients)
    for extra in folder.glob("*.info"):
        extra.unlink()


if __name__ == "__main__":
    paddle.seed(0)
    images = RANDOM.normal(size=[4, 3, 8, 8]).astype("float32")
    save(Path(sys.argv[1], "classifier"), Classifier(), images, [-1, 3, -1, -1])
    save(Path(sys.argv[1], "transformer"), Transformer(), RANDOM.integers(0, 7, [4, 5]), [-1, -1])
