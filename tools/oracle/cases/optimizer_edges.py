"""Ops that a runtime's optimiser fuses, removes or gives the same memory, where it should not."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.static.nn import cond

from ..draw import Draw, Tensor, case
from ..tensors import COMMON
from .control_flow import each_way, repeat, trips


@case
def fusable_pairs(draw: Draw) -> Tensor:
    """The runtimes fuse a layer with what follows it, and may overlook an attribute in that."""
    x, weight = draw.input([2, 4, 4, 4], dynamic=[0]), draw.weight([4, 4])
    statistics = [draw.weight([4], low=0.5) for _ in range(4)]

    def spread() -> Tensor:
        return draw.weight(draw.choice([1], [4], [4, 1, 1], [1, 4, 1, 1], [4, 4]))

    layers = [
        lambda y: F.conv2d(y, draw.weight([4, 4, 1, 1]), draw.choice(None, statistics[0])),
        lambda y: F.conv2d(y, draw.weight([4, 1, 3, 3]), padding=1, groups=4),
        lambda y: F.conv2d_transpose(y, draw.weight([4, 4, 1, 1])),
        lambda y: paddle.matmul(y, weight, draw.bool(), draw.bool()),
        lambda y: F.batch_norm(y, *statistics),
        lambda y: y + spread(),
        lambda y: y * spread(),
        lambda y: spread() - y,
        lambda y: paddle.scale(y, draw.float(-2, 2), draw.float(-1, 1), draw.bool()),
        lambda y: y.transpose([0, 1, 3, 2]),
    ]
    activations = [
        *(F.relu, F.relu6, F.tanh, F.sigmoid, F.hardswish, F.gelu, F.silu, paddle.abs),
        lambda y: F.leaky_relu(y, draw.float(-1, 2)),
        lambda y: F.hardsigmoid(y, draw.float(0, 1), draw.float(0, 1)),
        lambda y: F.prelu(y, draw.weight([draw.choice(1, 4)])),
        lambda y: F.softmax(y, draw.axis(4)),
        lambda y: y.clip(draw.float(-1, 0), draw.float(0, 1)),
    ]
    for _ in range(draw.int(2, 6)):
        x = draw.choice(*draw.choice(layers, layers, activations))(x)
    return x


@case
def layers_and_what_is_no_bias(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4, 4, 4], dynamic=[0])
    products = [paddle.matmul(x, draw.weight([4, 4])) for _ in range(2)]
    convolved = F.conv2d(x, draw.weight([4, 4, 1, 1]))
    convolved = F.batch_norm(convolved, *(draw.weight([4], low=0.5) for _ in range(4)))
    return [
        products[0] + draw.weight([1, 4, 1, 1]),
        products[1] - draw.weight([4, 1, 1]),
        paddle.scale(convolved, draw.float(2, 3), draw.float(1, 2), bias_after_scale=False) + x,
    ]


@case
def loop_around_branches(draw: Draw) -> list[Tensor]:
    dtype = draw.choice(*COMMON)
    x, total = draw.input([2, 3], dtype, dynamic=[0]), draw.input([], dtype)
    flag = each_way(draw)

    def step(i: Tensor, value: Tensor, count: Tensor) -> list[Tensor]:
        inner = draw.choice(
            lambda: value + x, lambda: repeat(i, lambda _, y: [y - x], value + x)[0]
        )
        chosen = cond(draw.choice(flag, i > 0), inner, lambda: value * 2)
        return [chosen, count + chosen.max()]

    def looped() -> list[Tensor]:
        return repeat(trips(draw), step, x + x, total + total)

    results = cond(x.sum() > 0, looped, lambda: [x * 3, total * 3]) if draw.bool() else looped()
    return [result.abs() for result in results]


@case
def many_relus_after_relu6(draw: Draw) -> Tensor:
    """Among the ops' names in Paddle-Lite, relu 62 and relu6 2 are both "relu62"."""
    x = draw.input([1, 2, 3, 3]) * 4
    for _ in range(8):
        x = F.relu6(paddle.sin(x) * 8)
    for _ in range(70):
        x = F.relu(paddle.cos(x))
    return x


@case
def larger_tensors_after_a_branch(draw: Draw) -> Tensor:
    """OpenVINO grows the memory of the branch's result for one of them, before it is read."""
    x = draw.input([draw.int(40, 60), 50], dynamic=[0])
    y = cond(x.sum() > 0, x.sin, x.cos).cos()
    for _ in range(draw.int(1, 3)):
        y = F.log_softmax(paddle.concat([y, y]))
    return F.softmax(y)[::16]


@case
def sizes_that_fit_the_wrong_axis(draw: Draw) -> list[Tensor]:
    """With equal sizes, a runtime's fusion does not fail, and gives other numbers."""
    x = draw.input([1, 4, 4, 4])

    def convolved(y: Tensor) -> Tensor:
        return F.conv2d(y, draw.weight([4, 4, 1, 1]))

    return [
        convolved(x) + draw.weight([4]),
        convolved(x).transpose([0, 3, 1, 2]),
        convolved(x.transpose([0, 2, 3, 1])),
        F.prelu(x @ draw.weight([4, 4]), draw.weight([4])),
    ]


@case
def batch_norm_after_a_constant_minuend(draw: Draw) -> Tensor:
    x = F.conv2d(draw.input([2, 1, 2, 2]), draw.weight([2, 1, 1, 1]))
    x = F.conv2d(draw.weight([1, 1, 2, 1]) - x, draw.weight([3, 2, 1, 1]), draw.weight([3]))
    return F.batch_norm(x.tanh(), *(draw.weight([3], low=0.5) for _ in range(4)))


@case
def unread_value_without_a_trip(draw: Draw) -> list[Tensor]:
    x, limit = draw.input([2, 3], dynamic=[0]), draw.given(np.float32([0]), np.float32([2]))
    outer, start = x.cos(), [paddle.zeros([1]), x * 3]
    _, last = paddle.static.nn.while_loop(
        lambda count, _: count < limit, lambda count, _: [count + 1, outer * 2], start
    )
    return [last.sin()]


@case
def inputs_fetched_through_idle_ops(draw: Draw) -> list[Tensor]:
    a, b, c = (draw.input([3, 1, 3], dynamic=[0]) for _ in range(3))
    idle = [
        paddle.full([], 1.0) * a,
        b + paddle.zeros([]),
        c.transpose([2, 1, 0]).transpose([2, 1, 0]),
    ]
    return [*((x - draw.weight([3])).sigmoid() for x in (a, b, c)), *map(paddle.assign, idle)]


@case
def squeezed_before_an_activation(draw: Draw) -> list[Tensor]:
    functions = [F.relu, F.relu6, F.leaky_relu, F.sigmoid, lambda t: t.clip(-1, 0.5)]
    functions += [lambda t: t + draw.weight([3]), lambda t: F.prelu(t, draw.weight([1]))]
    squeezed = [draw.input([2, 1, 3, 3], dynamic=[0]).sin().squeeze(1) for _ in functions * 2]
    results = [function(x) for function, x in zip(functions * 2, squeezed)]
    return [*results[: len(functions)], *(x.cumsum(1) for x in results[len(functions) :])]
