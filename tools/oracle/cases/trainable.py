"""Models whose training takes more than plain gradients. See training.py."""

import paddle
import paddle.nn.functional as F
from paddle.static.nn import cond

from ..draw import Draw, Tensor, case
from ..raw import LEGACY


@case(releases=LEGACY)
def perceptron(draw: Draw) -> Tensor:
    hidden = F.linear(draw.input([4, 3], dynamic=[0]), draw.weight([3, 5]), draw.weight([5]))
    return F.linear(F.gelu(hidden), draw.weight([5, 2]))


@case(releases=LEGACY)
def sparse_embedding(draw: Draw) -> Tensor:
    table = draw.weight([9, 4])
    first, second = (draw.input([3, 2], "int64", low=0, high=8) for _ in range(2))
    x = F.embedding(first, table, sparse=True)
    return x * F.embedding(second, table, sparse=draw.bool()) if draw.bool() else x


@case(releases=LEGACY)
def running_statistics(draw: Draw) -> list[Tensor]:
    norm = paddle.nn.BatchNorm2D(3, momentum=0.5)
    y = norm(F.conv2d(draw.input([4, 2, 5, 5]), draw.weight([3, 2, 3, 3])))
    return [y, paddle.assign(norm._mean), paddle.assign(norm._variance)]


@case(releases=LEGACY)
def nested_conditions(draw: Draw) -> Tensor:
    x, weight = draw.input([4, 3], dynamic=[0]), draw.weight([3, 3])
    outer, inner = (draw.input([1]) > 0 for _ in range(2))
    y = paddle.matmul(x, weight)

    def either() -> Tensor:
        z = paddle.tanh(y)
        return cond(inner, lambda: z * z, lambda: paddle.matmul(z, weight))

    return cond(outer, either, lambda: y.exp())


@case(releases=LEGACY)
def counted_steps(draw: Draw) -> Tensor:
    """The way in which Paddle 1.x builds a learning-rate schedule."""
    step = paddle.static.create_global_var([1], 0.0, "float32", persistable=True)
    rate = paddle.static.create_global_var([1], 1.0, "float32", persistable=True)
    paddle.increment(step)

    def decay() -> None:
        paddle.assign(rate * 0.5, rate)

    cond(step > 2, decay)
    return draw.input([2, 3]) * draw.weight([3]) * rate * step


@case(releases=LEGACY)
def stacked_recurrence(draw: Draw) -> list[Tensor]:
    kind = draw.choice(paddle.nn.LSTM, paddle.nn.LSTM, paddle.nn.GRU)
    layer = kind(3, 4, draw.choice(2, 2, 1), draw.choice("forward", "bidirect"))
    steps, states = layer(draw.input([2, 5, 3]))
    return [steps, *paddle.utils.flatten(states)[: draw.int(0, 2)]]
