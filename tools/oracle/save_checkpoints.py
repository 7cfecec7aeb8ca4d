"""Trains a small net and saves it as users do. Runs inside a Paddle environment.

Each folder gets a program, best.pdparams, and expected.npz with an input `x` and the result `y`
that Paddle gives in inference.
"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn, static

from .raw import is_legacy

STEPS = 5
RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.normal(1, 2, [4, 1, 6, 6]).astype("float32")
LABELS = RANDOM.integers(0, 3, [4, 1])


class Net(nn.Layer):
    """One batch norm serves twice, so in training its second use reads the first's statistics."""

    def __init__(self) -> None:
        super().__init__()
        self.conv, self.norm = nn.Conv2D(1, 2, 3), nn.BatchNorm2D(2, momentum=0.5)
        self.drop, self.head = nn.Dropout(0.4), nn.Linear(32, 3)

    def forward(self, x: paddle.Tensor) -> paddle.Tensor:
        x = self.norm(self.norm(self.conv(x)).tanh())
        return nn.functional.softmax(self.head(self.drop(x).flatten(1)))


def save_dynamic(folder: Path) -> None:
    net = Net()
    optimizer = paddle.optimizer.Adam(0.05, parameters=net.parameters())
    for _ in range(STEPS):
        net(paddle.to_tensor(IMAGES))[:, 0].mean().backward()
        optimizer.step()
    net.eval()
    paddle.save(net.state_dict(), str(folder / "best.pdparams"), protocol=2 if is_legacy() else 4)
    np.savez(folder / "expected.npz", x=IMAGES, y=net(paddle.to_tensor(IMAGES)).numpy())
    paddle.jit.save(net, str(folder / "best"), [static.InputSpec([None, 1, 6, 6], name="x")])
    for path in folder.glob("best.pdiparams*"):
        path.unlink()


def save_static(folder: Path) -> None:
    paddle.enable_static()
    main, startup = static.Program(), static.Program()
    with static.program_guard(main, startup):
        x, label = static.data("x", [None, 1, 6, 6]), static.data("label", [None, 1], "int64")
        if is_legacy():
            loader = paddle.base.reader.DataLoader.from_generator([x, label], 2, iterable=False)
            loader.set_batch_generator(lambda: [(IMAGES, LABELS)] * (STEPS + 1), paddle.CPUPlace())
            loader.start()
        y = Net()(x)
        for_test = main.clone(for_test=True) if is_legacy() else None
        paddle.optimizer.Adam(0.05).minimize(nn.functional.cross_entropy(y, label))
    executor = static.Executor(paddle.CPUPlace())
    executor.run(startup)
    feed = {} if is_legacy() else {"x": IMAGES, "label": LABELS}
    for _ in range(STEPS):
        executor.run(main, feed)
    static.save(main, str(folder / "best"))
    (folder / "best.pdopt").unlink()

    if not is_legacy():
        static.save_inference_model(str(folder / "cut/model"), [x], [y], executor, program=main)
        for_test, _, (y,) = static.load_inference_model(str(folder / "cut/model"), executor)
        feed = {"x": IMAGES}
    np.savez(folder / "expected.npz", x=IMAGES, y=executor.run(for_test, feed, [y])[0])
    for path in folder.glob("cut/*"):
        path.unlink()


def drop_tracebacks(path: Path) -> None:
    """They hold the paths of whoever runs this."""
    program = paddle.base.core.ProgramDesc(path.read_bytes())
    for index in range(program.block(0).op_size()):
        program.block(0).op(index).remove_attr("op_callstack")
    path.write_bytes(program.serialize_to_string())


if __name__ == "__main__":
    paddle.seed(0)
    for kind, save in [("dynamic", save_dynamic), ("static", save_static)]:
        place = Path(sys.argv[1], f"{kind}@{paddle.__version__}")
        place.mkdir()
        save(place)
        if is_legacy():
            drop_tracebacks(place / "best.pdmodel")
