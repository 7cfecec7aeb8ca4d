"""Values that pass into a loop or a branch, where a runtime may overwrite, fold or lose them."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case

SHAPE = [2, 4, 4, 4]
OPEN_SHAPE = [2, 4, -1, 4]
Reader = Callable[[Tensor, Tensor], Tensor]


def image(draw: Draw) -> Tensor:
    return draw.input(SHAPE, dynamic=draw.choice([], [], [2]))


def outer_value(draw: Draw, x: Tensor) -> Tensor:
    filters, matrix, bias = (partial(draw.weight, shape) for shape in ([4, 4, 1, 1], [4, 4], [4]))
    constants = [
        lambda: draw.weight(SHAPE),
        lambda: draw.weight(SHAPE) * 2,
        lambda: paddle.full(SHAPE, 0.3),
    ]
    make = draw.choice(
        *(constants if list(x.shape) == SHAPE else []),
        lambda: x,
        lambda: x * 3,
        lambda: x.sin(),
        lambda: x.sin() * 1,
        lambda: F.relu(x),
        lambda: F.conv2d(x, filters()),
        lambda: F.relu(F.conv2d(x, filters(), bias())),
        lambda: F.max_pool2d(x, [3, 1], 1, [1, 0]),
        lambda: x @ matrix() + bias(),
        lambda: x @ matrix() * 2,
        lambda: x.transpose([0, 3, 2, 1]),
        lambda: x.sin().flatten(1).reshape(OPEN_SHAPE),
        lambda: paddle.concat([x.sin()], 1),
        lambda: paddle.split(paddle.concat([x, x.cos()], 1), 2, 1)[1],
        lambda: F.dropout(x.tanh(), training=False),
        lambda: F.dropout(x.tanh(), training=False, mode="downscale_in_infer"),
        lambda: x.tanh().cast("float32"),
        lambda: paddle.assign(x.abs()),
    )
    return make()


def reader(draw: Draw) -> Reader:
    """A few ops in a row on a value. Some of them read a second tensor, the state."""
    filters, matrix, bias = draw.weight([4, 4, 3, 3]), draw.weight([4, 4]), draw.weight([4])
    variance, row = draw.weight([4], low=1, high=2), paddle.ones([1], "int64")
    steps: list[Reader] = [
        lambda x, _: x.cos(),
        lambda x, _: x.tanh(),
        lambda x, _: F.relu(x - 0.2),
        lambda x, _: F.prelu(x, bias),
        lambda x, _: x.clip(-0.3, 0.4),
        lambda x, _: x * 0.7,
        lambda x, _: x * 1,
        lambda x, _: x.cast("float32"),
        lambda x, _: F.dropout(x, training=False),
        lambda x, _: x.reshape([2, -1, 4]).reshape(OPEN_SHAPE),
        lambda x, _: x.unsqueeze(0).tanh().squeeze(0),
        lambda x, _: F.softmax(x.flatten(1)).reshape(OPEN_SHAPE),
        lambda x, _: F.softmax(x),
        lambda x, _: F.log_softmax(x, 1),
        lambda x, _: F.layer_norm(x, [4], variance, bias, epsilon=0.001),
        lambda x, _: F.normalize(x) + 0.3,
        lambda x, _: (x - x.mean(1, keepdim=True)) / (x.var(1, False, True) + 0.1).sqrt(),
        lambda x, _: x.exp() / x.exp().sum(1, keepdim=True),
        lambda x, _: F.instance_norm(x, eps=0.1),
        lambda x, _: F.batch_norm(x, bias, variance, variance, bias),
        lambda x, _: F.avg_pool2d(x, 3, 1, 1),
        lambda x, _: x.cumsum(1),
        lambda x, _: x.flip(1),
        lambda x, state: x + state,
        lambda x, state: state * x,
        lambda x, state: paddle.add_n([x, state]),
        lambda x, state: paddle.where(state > 0, x, state),
        lambda x, state: paddle.concat([x[:1], state[1:]]),
        lambda x, state: paddle.scatter_nd_add(x, row.unsqueeze(0), state[:1]),
        lambda x, state: paddle.scatter(x, (state.sum() > 0).cast("int64") * row, state[:1]),
        lambda x, state: F.conv2d(state, filters, padding=1) * 0.2 + x,
        lambda x, state: F.relu(x + F.conv2d(state, filters, bias, padding=1)) * 0.2,
        lambda x, state: state @ matrix + x,
    ]
    chosen = [draw.choice(*steps) for _ in range(draw.int(1, 2))]
    return lambda x, state: reduce(lambda value, step: step(value, state), chosen, x)


def three_times(step: Callable[..., list[Tensor]], *start: Tensor) -> list[Tensor]:
    results = paddle.static.nn.while_loop(
        lambda count, *_: count < 3,
        lambda count, *values: [count + 1, *step(*values)],
        [paddle.zeros([], "int64"), *start],
    )
    return list(results[1:])


def loop(draw: Draw, body: Reader) -> Reader:
    before = reader(draw) if draw.bool() else lambda x, _: x

    def read(x: Tensor, start: Tensor) -> Tensor:
        def step(state: Tensor) -> list[Tensor]:
            return [(state + body(before(x, state), state)).sin()]

        return three_times(step, start.cos())[0]

    return read


def branch(draw: Draw, first: Reader) -> Reader:
    second = reader(draw)
    # Without the copies, Paddle itself overwrites a value that a branch returns as it is.
    return lambda x, state: paddle.static.nn.cond(
        state.flatten()[0] > 0.3,
        lambda: paddle.assign(first(x, state)),
        lambda: paddle.assign(second(x, state)),
    )


@case(compare="unit")
def value_read_in_a_loop(draw: Draw) -> list[Tensor]:
    x = image(draw)
    value = outer_value(draw, x)
    last = loop(draw, reader(draw))(value, x)
    return [last, value * 2] if draw.bool() else [last]


@case(compare="unit")
def value_carried_by_a_loop(draw: Draw) -> list[Tensor]:
    x = image(draw)
    first, second = reader(draw), reader(draw)

    def step(value: Tensor, state: Tensor) -> list[Tensor]:
        return [first(value, state).sin(), second(value, state).tanh()]

    return [*three_times(step, paddle.assign(outer_value(draw, x)), x.cos()), x.erf()]


@case(compare="unit")
def value_read_in_a_branch(draw: Draw) -> Tensor:
    x = image(draw)
    value, state = outer_value(draw, x), (x * 5).sin()
    return reader(draw)(branch(draw, reader(draw))(value, state), state) + value


@case(compare="unit")
def value_read_two_levels_down(draw: Draw) -> list[Tensor]:
    x = image(draw)
    inner = draw.choice(loop, branch)(draw, reader(draw))
    return [draw.choice(loop, branch)(draw, inner)(outer_value(draw, x), (x * 5).sin())]


@case(compare="unit")
def weight_read_by_layers(draw: Draw) -> Tensor:
    return reader(draw)(draw.weight(SHAPE), draw.weight(SHAPE)) + draw.input(SHAPE)


def mixed_value(draw: Draw, dtype: str, x: Tensor, outer: Tensor) -> Tensor:
    """Computed from `x` or not, and so perhaps equal to another such value."""
    source = draw.choice(x, x, x * 2, outer, paddle.full_like(outer, 1), paddle.full([3], 2.0))
    if dtype == "bool":
        compare = draw.choice(paddle.greater_than, paddle.not_equal, paddle.less_than)
        both = compare(paddle.concat([-source, source]), outer.tile([2]) * 0.5)
        return draw.choice(both[3:], paddle.assign(both.split(2)[1]))
    return paddle.assign(source.cast(dtype))


@case(compare="unit")
def mixed_values_of_a_loop(draw: Draw) -> list[Tensor]:
    outer = draw.input([3])
    dtypes = [draw.choice("bool", "bool", "float32", "int32") for _ in range(draw.int(2, 4))]
    trips = draw.input([], "int64", low=0, high=3) if draw.bool() else 3

    def step(count: Tensor, x: Tensor, *values: Tensor) -> list[Tensor]:
        for value in values:
            x = (x + value.cast("float32")).sin() * 3 if draw.bool() else x
        return [count + 1, x.cos(), *(mixed_value(draw, dtype, x, outer) for dtype in dtypes)]

    start = [paddle.zeros([], "int64"), outer.sin(), *(paddle.zeros([3], each) for each in dtypes)]
    return list(paddle.static.nn.while_loop(lambda count, *_: count < trips, step, start)[1:])


@case(compare="unit")
def mixed_values_of_a_branch(draw: Draw) -> list[Tensor]:
    outer = draw.input([3])
    dtypes = [draw.choice("bool", "bool", "float32", "int32") for _ in range(draw.int(2, 4))]

    def values(x: Tensor) -> list[Tensor]:
        return [mixed_value(draw, dtype, x, outer) for dtype in dtypes]

    return list(
        paddle.static.nn.cond(
            outer[0] > 0, lambda: values(outer.sin() * 3), lambda: values(outer.cos() * 3)
        )
    )


@case(compare="unit")
def outer_values_of_norms_and_scatters(draw: Draw) -> list[Tensor]:
    x, row = draw.input(SHAPE), paddle.ones([1, 1], "int64")
    scale, bias = draw.weight([4], low=1, high=2), draw.weight([4])
    outer = [(x * factor).sin() for factor in range(1, 5)]

    def step(first: Tensor, second: Tensor) -> list[Tensor]:
        total = F.softmax(outer[0]) + F.instance_norm(outer[1], eps=0.1)
        total += F.batch_norm(outer[2], bias, scale, scale, bias)
        total += paddle.scatter_nd_add(outer[3], row, first[:1])
        return [(total + first).sin(), paddle.scatter_nd_add(first, row, second[:1]).tanh()]

    return three_times(step, x.cos(), x.erf())


@case(compare="unit")
def values_that_change_together(draw: Draw) -> list[Tensor]:
    def step(first: Tensor, second: Tensor) -> list[Tensor]:
        return [first.flip(1).sin(), (first + second).tanh()]

    x = draw.input(SHAPE)
    loops = [three_times(step, (x * factor).tanh(), x.cos()) for factor in range(1, 9)]
    return [result for results in loops for result in results]


@case(compare="unit")
def unread_bools_of_a_loop(draw: Draw) -> list[Tensor]:
    x = draw.input([3])
    return three_times(lambda x, *_: [x.cos() * 3, x > 0, x < 1], x.sin(), x > 1, x > 2)


@case(compare="unit")
def layers_around_a_branch(draw: Draw) -> list[Tensor]:
    x, filters, stored = draw.input(SHAPE), draw.weight([4, 4, 1, 1]), draw.weight(SHAPE)
    image, dropped = F.conv2d(x, filters), F.dropout(x.sin(), training=False)

    def first() -> list[Tensor]:
        return [image + dropped, F.conv2d(x.cos(), filters), F.layer_norm(stored, [4])]

    def second() -> list[Tensor]:
        return [image * dropped, F.conv2d(x.erf(), filters), stored.clip(0, 0.5)]

    results = paddle.static.nn.cond(x.mean() > 0, first, second)
    return [result.flip(1) * x + stored for result in results]


@case(compare="unit")
def values_that_change_places(draw: Draw) -> list[Tensor]:
    """A runtime that updates one value after another may overwrite one that is still needed."""
    dtype, count = draw.choice("float32", "float32", "int32", "bool"), draw.int(2, 3)
    dynamic = draw.choice([], [0], [0])
    start = [draw.input([2, 3], dynamic=dynamic).scale(9).cast(dtype) for _ in range(count)]
    trips = draw.given(np.array(2), np.array(3))
    ways = [
        paddle.assign,
        lambda x: paddle.assign(x.reshape([-1]).reshape([-1, 3])),
        lambda x: paddle.assign(x.unsqueeze(0).squeeze(0)),
        lambda x: x.cast("float32").scale(1).cast(dtype),
    ]

    def step(trip: Tensor, *values: Tensor) -> list[Tensor]:
        return [trip + 1, *(draw.choice(*ways)(x) for x in [*values[1:], values[0]])]

    first = [paddle.zeros([], "int64"), *start]
    results = paddle.static.nn.while_loop(lambda trip, *_: trip < trips, step, first)[1:]
    return [x.cast("float32") * 2 for x in results[: draw.int(1, count)]]
