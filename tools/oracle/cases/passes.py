"""Programs that give the passes something to do. Run these with `--mode optimized`."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case

PIR_RELEASES = ["3.0.0", "3.1.1", "3.2.2", "3.3.1"]


class RandomProgram:
    """Nested branches and loops over a few variables, with writes, repeats and invariants.

    Every value that enters or leaves a region is a copy, since Paddle mishandles some others. An
    innermost region writes only to its own values: Paddle may run later reads of others first.
    """

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.outer_count = 0
        self.count = draw.given(np.array(draw.int(0, 1)), np.array(draw.int(2, 3)))
        self.x = draw.input([2, 3], dynamic=[0])
        self.rows = paddle.tensor.create_array("float32", [self.x * 2])

    def block(self, outer: list[Tensor], depth: int) -> list[Tensor]:
        values = list(outer)
        steps = [self.compute, self.compute, self.overwrite]
        steps += [self.append, self.branch, self.loop] if depth < 2 else []
        self.outer_count = len(outer)
        for _ in range(self.draw.int(2, 5)):
            values += self.draw.choice(*steps)(values, depth + 1)
        return values

    def copies(self, values: list[Tensor], count: int) -> list[Tensor]:
        return [paddle.assign(self.draw.choice(*values)) for _ in range(count)]

    def compute(self, values: list[Tensor], _: int) -> list[Tensor]:
        a, b = self.draw.choice(*values), self.draw.choice(*values)
        return [self.draw.choice(lambda: a + b, lambda: a - b, a.tanh, lambda: a * 0.5 + 1)()]

    def overwrite(self, values: list[Tensor], depth: int) -> list[Tensor]:
        targets = values[self.outer_count :] if depth > 2 else values
        if not targets:
            return []
        target, source = self.draw.choice(*targets), self.draw.choice(*values)
        if self.draw.bool():
            paddle.assign(source.sin(), target)
        else:
            paddle._C_ops.scale_(target, 0.5, 1.0, True)
        return []

    def append(self, values: list[Tensor], _: int) -> list[Tensor]:
        end = paddle.tensor.array_length(self.rows)
        paddle.tensor.array_write(self.draw.choice(*values), end, self.rows)
        return []

    def branch(self, values: list[Tensor], depth: int) -> list[Tensor]:
        def arm() -> list[Tensor]:
            return self.copies(self.block(values, depth), 2)

        tested = self.draw.choice(self.count, paddle.shape(self.x)[1], paddle.shape(self.x)[0])
        return list(paddle.static.nn.cond(tested > self.draw.int(0, 3), arm, arm))

    def loop(self, values: list[Tensor], depth: int) -> list[Tensor]:
        def body(index: Tensor, *carried: Tensor) -> list[Tensor]:
            return [index + 1, *self.copies(self.block([*values, *carried], depth), 2)]

        limit = self.draw.choice(self.count, paddle.full([], self.draw.int(0, 2), "int64"))
        start = [paddle.full([], 0, "int64"), *self.copies(values, 2)]
        return list(paddle.static.nn.while_loop(lambda index, *_: index < limit, body, start))[1:]


@case(releases=PIR_RELEASES)
def nested_writes(draw: Draw) -> list[Tensor]:
    program = RandomProgram(draw)
    values = program.block([program.x * 3, program.x + 1], 0)
    rows, _ = paddle.tensor.manipulation.tensor_array_to_tensor(program.rows, axis=0)
    return [rows, program.count * 2, *(value.cos() for value in values if draw.bool())]


def constant(draw: Draw, shape: list[int], dtype: str, low: float = -9) -> Tensor:
    values = draw.array(shape, dtype, low, 9)
    return draw.parameter(values) if "float" in dtype and draw.bool() else paddle.assign(values)


def outputs_of_constants(draw: Draw, values: list[Tensor]) -> list[Tensor]:
    return [draw.input([1]) * 2, *values]


@case
def constant_arithmetic(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64", "int32", "int64")
    a, b = constant(draw, [2, 1, 3], dtype), constant(draw, [4, 1], dtype, low=1)
    scaled = paddle.scale(a, draw.float(-3, 3), draw.float(-3, 3), bias_after_scale=draw.bool())
    values = [a + b, a - b, a * b, paddle.maximum(a, b), paddle.minimum(a, b), scaled]
    values += [paddle.where(a < b, a + b, a * b), paddle.logical_not(a >= b), a == b, a != b]
    values += [a.astype(other) for other in ("bool", "int32", "int64", "float32", "float64")]
    if "int" in dtype:
        values += [a % b, a % (0 - b), b // b.flip(0).reshape([1, 4])]
    else:
        values += [a / b, b**0.3, b**a, b.sqrt(), b.rsqrt(), b.log(), a.exp(), a.sin(), a.cos()]
        values += [a.abs(), a.floor(), a.ceil(), b.reciprocal(), a.clip(-2, draw.float(0, 4))]
    start, step = draw.int(-4, 4), draw.choice(1, 2, 3 if "int" in dtype else 0.1)
    return outputs_of_constants(draw, [*values, paddle.arange(start, 9, step, dtype)])


@case
def constant_layout(draw: Draw) -> list[Tensor]:
    x = constant(draw, [4, 4, 6], draw.choice("float32", "int64"))
    axis, start, end = draw.int(0, 2), draw.int(-3, 1), draw.choice(-1, 3, 100)
    index = paddle.assign(draw.array([3], "int64", 0, 3))
    values = [
        x.transpose([int(each) for each in draw.random.permutation(3)]),
        x.flip(draw.choice([0], [-1], [0, 2])),
        paddle.slice(x, [axis], [start], [100]),
        paddle.strided_slice(x, [axis], [draw.int(0, 1)], [end], [draw.int(1, 3)]),
        x[draw.int(-4, 3)].unsqueeze(1).expand([2, 4, 3, 6]),
        x.tile(draw.choice([2], [2, 1, 3], [2, 1, 1, 2])),
        paddle.concat([x, x + x], draw.axis(3)),
        paddle.stack([x, x + x], draw.axis(4)),
        paddle.gather(x, index, axis),
        paddle.index_select(x, index, axis),
        x.tril(draw.int(-2, 2)),
        x.triu(draw.int(-2, 2)),
        paddle.static.setitem(x + x, (slice(start, end), draw.int(0, 3)), draw.int(-5, 5)),
        paddle.split(x, 2, draw.axis(3))[1],
        paddle.unbind(x, axis)[2],
        paddle.meshgrid(x[0, 0], x[1, :, 1])[draw.int(0, 1)],
    ]
    return outputs_of_constants(draw, values)


def channel_steps(draw: Draw, y: Tensor, axis: int) -> Tensor:
    """A few ops that are linear in each channel of `y`, and now and then one that is not."""
    channels = y.shape[axis]
    spread = [channels if each == axis else 1 for each in range(y.ndim)]

    def normalise(x: Tensor) -> Tensor:
        mean, scale, bias = (draw.weight([channels]) for _ in range(3))
        variance = draw.weight([channels], low=0.2)
        layout = "NCHW" if axis == 1 else "NHWC"
        return F.batch_norm(x, mean, variance, scale, bias, epsilon=0.001, data_format=layout)

    def operand() -> Tensor:
        return draw.weight(draw.choice(spread, spread[axis:], [1], [y.shape[-1]]), low=0.5)

    steps: list[Callable[[Tensor], Tensor]] = [
        normalise,
        lambda x: x + draw.weight([channels]).reshape(spread),
        lambda x: operand() * x,
        lambda x: x / operand(),
        lambda x: operand() - x,
        lambda x: x - operand(),
        lambda x: paddle.scale(x, draw.float(-2, 2), draw.float(-2, 2), draw.bool()),
    ]
    for _ in range(draw.int(1, 4)):
        y = draw.choice(*steps)(y)
    return y


@case
def convolution_then_scales(draw: Draw) -> list[Tensor]:
    layout, groups = draw.choice("NCHW", "NHWC"), draw.choice(1, 2, 4)
    x = draw.input([2, 4, 4, 4], dynamic=[0])
    is_transposed = draw.bool()
    kernel = draw.ints(2, 1, 3)
    weight = draw.weight([4, 2, *kernel] if is_transposed else [8, 4 // groups, *kernel])
    convolve = F.conv2d_transpose if is_transposed else F.conv2d
    users = [convolve(each, weight, groups=groups, data_format=layout) for each in (x, x.tanh())]
    return [channel_steps(draw, y, layout.index("C")) for y in users[: draw.int(1, 2)]]


@case
def product_then_scales(draw: Draw) -> Tensor:
    x = draw.input(draw.choice([3, 4], [2, 5, 4]), dynamic=[0])
    is_transposed = draw.bool()
    y = paddle.matmul(x, draw.weight([5, 4] if is_transposed else [4, 5]), False, is_transposed)
    return channel_steps(draw, y, draw.choice(1, y.ndim - 1))


@case
def shape_arithmetic(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4, 6], dynamic=[axis for axis in range(3) if draw.bool()])
    n, c, h, w = (paddle.shape(draw.choice(x, x.tanh()))[axis] for axis in range(4))
    targets = [[n, c, h, 2, 3], [n, c, h * w], [n * c, h, w], [n, -1, w], [c, n, -1], [n, h, c, w]]
    y = x
    for _ in range(draw.int(1, 3)):
        y = y.reshape(draw.choice(*targets))
        y = draw.choice(y.flatten, y.sin, lambda y=y: y.unsqueeze(1), lambda y=y: y * 1)()
    spread = x[:, :1].expand([n, draw.choice(c, 5), h, w])
    return [y, spread, paddle.full([n, w], 2.5), (h * w).astype("int64").astype("float32")]


@case
def identities(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4], dynamic=[0])
    mode = draw.choice("upscale_in_train", "downscale_in_infer")
    steps: list[Callable[[Tensor], Tensor]] = [
        lambda y: F.dropout(y, draw.float(0, 0.9), training=False, mode=mode),
        lambda y: y.transpose([int(each) for each in draw.random.permutation(3)]),
        lambda y: y.astype(draw.choice("float64", "int32", "int64")).astype("float32"),
        lambda y: paddle.scale(y, 1.0, draw.choice(0.0, 5.0)),
        lambda y: y.unsqueeze(draw.axis(4)).reshape(paddle.shape(y)),
        lambda y: paddle.concat([y]) + paddle.zeros([1]),
        lambda y: y[:, :, :: draw.choice(1, -1)],
        paddle.assign,
    ]
    values = [x]
    for _ in range(draw.int(2, 5)):
        values.append(draw.choice(*steps)(values[-1]))
    return [paddle.assign(values[-1]), paddle.assign(draw.choice(*values))]


def scaled(draw: Draw, x: Tensor, channels: int) -> Tensor:
    def constant() -> Tensor:
        return draw.weight(draw.choice([1], [channels, 1, 1]))

    return constant() * x + constant()


@case
def parallel_convolutions(draw: Draw) -> list[Tensor]:
    """Most of the branches can be merged into the first, and some only look as if they could."""
    x = draw.input([2, 4, 7, 8], dynamic=[0, 2, 3])
    groups, stride = draw.choice(1, 2, 4), draw.choice(1, 1, 2)

    def convolved(size: list[int], padding: list[int], groups: int = groups) -> Tensor:
        weight = draw.weight([4, 4 // groups, *size])
        return F.conv2d(x, weight, draw.weight([4]), stride, padding, groups=groups)

    def normalised(y: Tensor) -> Tensor:
        return F.batch_norm(y, *(draw.weight([4], low=0.5) for _ in range(4)))

    branches = [
        normalised(convolved([3, 3], [1, 1])),
        convolved([1, 1], [0, 0]),
        convolved([1, 3], [0, 1]),
        convolved([2, 3], [1, 0, 1, 1]),
        *([normalised(x)] if stride == 1 else []),
        convolved([3, 3], [2, 0, 1, 1]),
        convolved([3, 3], [1, 1], groups=draw.choice(1, 2, 4)),
    ]
    return [scaled(draw, sum(branches[1:], branches[0]), 4)]


@case
def attention(draw: Draw) -> list[Tensor]:
    """Over one input and over two."""
    x = draw.input([4, 3, 6])
    memory = draw.input([4, 5, 6], dynamic=[1])
    has_bias = draw.bool()

    def heads(y: Tensor) -> Tensor:
        y = F.linear(y, draw.weight([6, 8]), draw.weight([8]) if has_bias else None)
        return y.reshape([0, 0, 2, 4]).transpose([0, 2, 1, 3])

    def scores(y: Tensor, other: Tensor, scales_queries: bool) -> Tensor:
        scale = draw.choice(0.5, 0.3, 1.5)
        if scales_queries:
            return paddle.matmul(heads(y) * scale, heads(other), transpose_y=True)
        return paddle.matmul(heads(y), heads(other), transpose_y=True) * scale

    return [
        F.softmax(scores(x, x, True) + draw.weight([2, 3, 3])) @ heads(x),
        F.softmax(scores(x, memory, False)) @ heads(memory),
    ]


@case
def scales_between_convolutions(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4, 5, 6], dynamic=[0, 2, 3])
    for padding in 0, 1, draw.int(0, 1):
        groups = draw.choice(1, 2, 4)
        weight, bias = draw.weight([4, 4 // groups, 2, 1]), draw.choice(None, draw.weight([4]))
        x = F.conv2d(scaled(draw, F.hardswish(x), 4), weight, bias, padding=padding, groups=groups)
    gate = F.sigmoid(F.adaptive_avg_pool2d(x, 1))
    return [x + x * gate, scaled(draw, F.relu(x), 4)]
