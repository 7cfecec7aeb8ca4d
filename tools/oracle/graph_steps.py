"""The steps by which the graphs of graphs.py grow, by kind."""

from __future__ import annotations

import paddle
import paddle.nn.functional as F
from paddle.static.nn import cond, while_loop

from .draw import Tensor
from .graphs import LARGEST_BOUND, ONE, Graph, Node, Step, broadcast, fixed, is_fixed, product
from .raw import is_legacy

DEEPEST_NESTING = 2


def activation(graph: Graph, x: Node) -> list[Node]:
    functions = [F.relu, F.sigmoid, F.gelu, F.silu, F.hardswish, F.leaky_relu, F.relu6]
    functions += [paddle.tanh, paddle.sin, paddle.abs, paddle.neg, lambda t: t.clip(-1, 0.5)]
    return [x.computed(graph.draw.choice(*functions)(x.tensor), max(x.bound, 1))]


def smooth_activation(graph: Graph, x: Node) -> list[Node]:
    """One of those that Paddle can differentiate twice."""
    functions = [F.sigmoid, paddle.tanh, paddle.sin, paddle.cos, lambda t: (-t.square()).exp()]
    functions += [lambda t: (t * t + 1).rsqrt(), lambda t: (t * t + 1).log() * 0.25]
    return [x.computed(graph.draw.choice(*functions)(x.tensor), 1)]


def smooth_binary(graph: Graph, x: Node) -> list[Node]:
    y = graph.partner(x)
    function = graph.draw.choice(
        paddle.add, paddle.subtract, paddle.multiply, lambda a, b: a / (b * b + 1)
    )
    bound = max(x.bound + y.bound, x.bound * y.bound)
    return [Node(function(x.tensor, y.tensor), broadcast(x.sizes, y.sizes) or [], bound)]


def scale(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    factor, bias = draw.choice(1.0, -1.0, 0.0, draw.float(-2, 2)), draw.choice(0.0, 1.0, -0.3)
    scaled = paddle.scale(x.tensor, factor, bias, draw.bool())
    return [x.computed(scaled, max(abs(factor), 1) * (x.bound + abs(bias)))]


def binary(graph: Graph, x: Node) -> list[Node]:
    a, b = graph.draw.choice(lambda *pair: pair, lambda *pair: pair[::-1])(x, graph.partner(x))
    function, bound = graph.draw.choice(
        (paddle.add, a.bound + b.bound),
        (paddle.subtract, a.bound + b.bound),
        (paddle.multiply, a.bound * b.bound),
        (paddle.maximum, max(a.bound, b.bound)),
        (paddle.minimum, max(a.bound, b.bound)),
        (lambda left, right: left / (right.abs() + 1), a.bound),
    )
    return [Node(function(a.tensor, b.tensor), broadcast(a.sizes, b.sizes) or [], bound)]


def discontinuous(graph: Graph, x: Node) -> list[Node]:
    if not x.is_exact:
        return []
    t, other = x.tensor, graph.alike(x)
    options = [
        t.floor,
        lambda: t.astype("int32").astype("float32"),
        lambda: (t * 2).astype("int64").astype("bool").astype("float32"),
        lambda: paddle.where(t > 0.25, other.tensor, t),
        lambda: paddle.logical_and(t > -1, t < 1).astype("float32"),
    ]
    return [x.computed(graph.draw.choice(*options)(), max(x.bound + 1, other.bound))]


def reduction(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    if x.rank == 0:
        return []
    axes, keep = graph.permutation(x.rank)[: draw.int(1, 2)], draw.bool()
    function = draw.choice(paddle.sum, paddle.mean, paddle.max, paddle.min)
    reduced = function(x.tensor, [axis - x.rank * draw.bool() for axis in axes], keepdim=keep)
    sizes = [ONE if i in axes else size for i, size in enumerate(x.sizes) if keep or i not in axes]
    terms = max(product([x.sizes[axis] for axis in axes])) if function is paddle.sum else 1
    return [Node(reduced, sizes, x.bound * terms)]


def along_an_axis(graph: Graph, x: Node) -> list[Node]:
    if x.rank == 0:
        return []
    axis = graph.draw.axis(x.rank)
    if graph.draw.bool():
        return [x.computed(F.softmax(x.tensor, axis), 1)]
    return [x.computed(x.tensor.cumsum(axis), x.bound * max(x.sizes[axis]))]


def near_identity(graph: Graph, x: Node) -> list[Node]:
    draw, t = graph.draw, x.tensor
    ones = [1] * draw.int(0, x.rank + 1)
    options = [
        lambda: x.moved(paddle.assign(t)),
        lambda: x.moved(t.astype("float64").astype("float32")),
        lambda: x.moved(t + paddle.zeros(ones), broadcast(x.sizes, [ONE] * len(ones))),
        lambda: x.moved(paddle.ones(ones) * t, broadcast(x.sizes, [ONE] * len(ones))),
        lambda: x.computed(paddle.zeros_like(t) - t, x.bound),
        lambda: x.computed(paddle.full_like(t, draw.choice(0.0, 1.0)) * t, x.bound),
        lambda: x.computed(F.dropout(t, 0.25, training=False, mode="downscale_in_infer"), x.bound),
        lambda: x.moved(F.dropout(t, 0.25, training=False)),
    ]
    return [draw.choice(*options)()]


def transposes(graph: Graph, x: Node) -> list[Node]:
    if x.rank < 2:
        return []
    order = graph.permutation(x.rank)
    inverse = [order.index(axis) for axis in range(x.rank)]
    for each in graph.draw.choice([order], [order, inverse], [order, order]):
        x = x.moved(x.tensor.transpose(each), [x.sizes[axis] for axis in each])
    return [x]


def unit_axis(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    if ONE in x.sizes and draw.bool():
        axis = x.sizes.index(ONE) - x.rank * draw.bool()
        return [x.moved(x.tensor.squeeze(axis), x.sizes_with(axis))]
    axis = draw.int(0, x.rank)
    grown = x.tensor.unsqueeze(axis - (x.rank + 1) * draw.bool())
    return [x.moved(grown, [*x.sizes[:axis], ONE, *x.sizes[axis:]])]


def reshape(graph: Graph, x: Node) -> list[Node]:
    """Merges, splits or reorders sizes, with each given in one of the ways that Paddle allows."""
    draw = graph.draw
    factors = [part for size in x.sizes for part in ([fixed(2)] * 2 if size == (4, 4) else [size])]
    if not factors:
        return []
    if draw.int(0, 2) == 0:
        factors = [factors[axis] for axis in graph.permutation(len(factors))]
    groups = [[factors[0]]]
    for factor in factors[1:]:
        if draw.int(0, 2):
            groups.append([])
        groups[-1].append(factor)

    inferred = draw.int(-1, len(groups) - 1)
    target: list[Tensor] = []
    for axis, group in enumerate(groups):
        if axis == inferred:
            target.append(-1)
        elif x.sizes[axis : axis + 1] == [product(group)] and draw.bool():
            target.append(0)
        else:
            target.append(graph.size(group[0]))
            for factor in group[1:]:
                target[-1] = target[-1] * graph.size(factor)
    return [x.moved(x.tensor.reshape(target), [product(group) for group in groups])]


def flatten_and_back(graph: Graph, x: Node) -> list[Node]:
    if x.rank < 2:
        return []
    first = graph.draw.int(0, x.rank - 2)
    flat = x.moved(x.tensor.flatten(first), [*x.sizes[:first], product(x.sizes[first:])])
    return [flat, x.computed(flat.tensor.tanh().reshape(paddle.shape(graph.alike(x).tensor)), 1)]


def part(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    if x.rank == 0:
        return []
    axis = draw.int(0, x.rank - 1)
    size, before = x.sizes[axis], (slice(None),) * axis
    if draw.int(0, 3) == 0:
        return [x.moved(x.tensor[(*before, draw.choice(0, -1))], x.sizes_with(axis))]
    if draw.int(0, 2) == 0 and min(size) > 1:
        shorter = paddle.slice(x.tensor, [axis], [0], [graph.size(size) - 1])
        return [x.moved(shorter, x.sizes_with(axis, (size[0] - 1, size[1] - 1)))]
    start, stop = draw.choice(None, 0, 1, -2), draw.choice(None, -1, 2, 3, 99)
    step = draw.choice(1, 1, 2)
    first, second = (len(range(length)[start:stop:step]) for length in size)
    if min(first, second) == 0:
        return []
    taken = x.tensor[(*before, slice(start, stop, step))]
    return [x.moved(taken, x.sizes_with(axis, (first, second)))]


def join(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    pieces = [x, *(graph.alike(x) for _ in range(draw.int(0, 2)))]
    tensors, bound = [piece.tensor for piece in pieces], max(piece.bound for piece in pieces)
    count = fixed(len(pieces))
    if x.rank == 0 or draw.bool():
        axis = draw.int(0, x.rank)
        return [Node(paddle.stack(tensors, axis), [*x.sizes[:axis], count, *x.sizes[axis:]], bound)]
    axis = draw.axis(x.rank)
    sizes = x.sizes_with(axis, product([x.sizes[axis], count]))
    return [Node(paddle.concat(tensors, axis), sizes, bound)]


def split(graph: Graph, x: Node) -> list[Node]:
    axes = [axis for axis, size in enumerate(x.sizes) if size[0] % 2 == size[1] % 2 == 0]
    if not axes:
        return []
    axis = graph.draw.choice(*axes)
    sizes = x.sizes_with(axis, (x.sizes[axis][0] // 2, x.sizes[axis][1] // 2))
    return [x.moved(half, sizes) for half in paddle.split(x.tensor, 2, axis)]


def join_with_nothing(graph: Graph, x: Node) -> list[Node]:
    if x.rank == 0:
        return []
    axis = graph.draw.int(0, x.rank - 1)
    nothing = paddle.slice(graph.alike(x).tensor, [axis], [0], [0]).tanh()
    return [x.moved(paddle.concat([nothing, x.tensor], axis))]


def rearrange(graph: Graph, x: Node) -> list[Node]:
    draw = graph.draw
    if x.rank == 0:
        return []
    axis = draw.int(0, x.rank - 1)
    index = draw.array([draw.int(1, 3)], "int64", 0, min(x.sizes[axis]) - 1)
    gathered = x.sizes_with(axis, fixed(len(index)))
    repeats = [draw.choice(1, 1, 2) for _ in x.sizes]
    tiled = [product([size, fixed(times)]) for size, times in zip(x.sizes, repeats)]
    options = [
        lambda: x.moved(x.tensor.flip([axis])),
        lambda: x.moved(paddle.gather(x.tensor, paddle.assign(index), axis), gathered),
        lambda: x.moved(x.tensor.tile(repeats), tiled),
    ]
    return [draw.choice(*options)()]


def from_sizes(graph: Graph, x: Node) -> list[Node]:
    """A value whose shape or elements are computed from other values' sizes."""
    draw = graph.draw
    size = draw.choice(ONE, *graph.pick().sizes)
    sizes = [size, *(size if each == ONE else each for each in x.sizes)]

    def counted() -> Node:
        return Node(paddle.arange(graph.size(size)).astype("float32"), [size], max(size), True)

    def filled() -> Node:
        return Node(paddle.full([*map(graph.size, sizes)], draw.float(-1, 1)), sizes, 1)

    def expanded() -> Node:
        return x.moved(x.tensor.expand([*map(graph.size, sizes)]), sizes)

    def averaged() -> Node:
        return x.computed(x.tensor / paddle.numel(graph.pick().tensor).astype("float32"), x.bound)

    return [draw.choice(counted, filled, expanded, averaged)()] if x.rank < 5 else []


def per_channel(graph: Graph, x: Node, axis: int) -> Node:
    """What may follow a layer, and be folded into it."""
    draw, channels = graph.draw, x.sizes[axis][0]
    spread = [channels if each == axis else 1 for each in range(x.rank)]
    t, bound = x.tensor, x.bound
    for _ in range(draw.int(0, 3)):
        form = draw.int(0, 3)
        if form == 0 and axis == 1:
            mean, gain, bias = (graph.weight([channels]) for _ in range(3))
            t = F.batch_norm(t, mean, graph.weight([channels], low=1, high=2), gain, bias)
        elif form == 1:
            t = t * graph.constant(draw.choice(spread, spread[axis:], [1], []))
        elif form == 2:
            t = paddle.scale(t, draw.float(-1, 1), draw.float(-1, 1), draw.bool())
        else:
            t = t + graph.constant([channels]).reshape(spread)
        bound += 1.5
    return x.computed(t, bound)


def linear(graph: Graph, x: Node) -> list[Node]:
    if x.rank == 0 or not is_fixed(x.sizes[-1]):
        return []
    draw, width = graph.draw, x.sizes[-1][0]
    outputs = draw.choice(width, 1, 4)
    weight = graph.weight([width, outputs], low=-1 / width, high=1 / width)
    results = []
    for source in [x, graph.alike(x)][: draw.int(1, 2)]:
        y = F.linear(source.tensor, weight, draw.choice(None, graph.weight([outputs])))
        results.append(Node(y, x.sizes_with(-1, fixed(outputs)), source.bound + 1))
    return [*results[1:], per_channel(graph, results[0], x.rank - 1)]


def similarity(graph: Graph, x: Node) -> list[Node]:
    if x.rank < 2:
        return []
    other = graph.alike(x)
    if graph.draw.bool():
        y = paddle.matmul(x.tensor, other.tensor, transpose_y=True)
    else:
        y = x.tensor @ other.tensor.transpose([*range(x.rank - 2), x.rank - 1, x.rank - 2])
    return [Node(y, x.sizes_with(-1, x.sizes[-2]), x.bound * other.bound * max(x.sizes[-1]))]


def convolution(graph: Graph, x: Node) -> list[Node]:
    if x.rank != 4 or not is_fixed(x.sizes[1]):
        return []
    draw, channels = graph.draw, x.sizes[1][0]
    kernel, groups = draw.choice(1, 3), draw.choice(1, channels)
    outputs = groups * draw.int(1, 3)
    most = groups / channels / kernel
    weight = graph.weight([outputs, channels // groups, kernel, kernel], low=-most, high=most)
    bias = draw.choice(None, graph.weight([outputs]))
    y = F.conv2d(x.tensor, weight, bias, padding=kernel // 2, groups=groups)
    raw = Node(y, x.sizes_with(1, fixed(outputs)), x.bound * kernel + 1)
    followed = per_channel(graph, raw, 1)
    return [raw, followed] if draw.int(0, 3) == 0 else [followed]


def resample(graph: Graph, x: Node) -> list[Node]:
    if x.rank != 4:
        return []
    draw, t = graph.draw, x.tensor
    doubled = [product([size, fixed(2)]) for size in x.sizes[2:]]
    padded = [(size[0] + 1, size[1] + 1) for size in x.sizes[2:]]
    mode = draw.choice("nearest", "bilinear")
    build, sizes = draw.choice(
        (lambda: F.interpolate(t, scale_factor=2, mode=mode), doubled),
        (lambda: F.max_pool2d(t, 3, 1, 1), x.sizes[2:]),
        (lambda: F.avg_pool2d(t, 3, 1, 1), x.sizes[2:]),
        (lambda: F.adaptive_avg_pool2d(t, 1), [ONE, ONE]),
        (lambda: F.pad(t, [0, 1, 1, 0]), padded),
    )
    return [Node(build(), [*x.sizes[:2], *sizes], x.bound)]


def write_in_place(graph: Graph, x: Node) -> list[Node]:
    """A value that is read, overwritten and read again."""
    draw, source = graph.draw, graph.alike(x)
    target = x.tensor.sin()
    before = target * 2
    form = draw.int(0, 2)
    if form == 0 and x.rank > 0:
        value = source.tensor[-1].cos() if draw.bool() else 0.5
        target = paddle.static.setitem(target, 0, value)
    elif form == 1 and not is_legacy():
        target = paddle._C_ops.scale_(target, 0.5, 0.25, True)
    else:
        paddle.assign(source.tensor.cos(), target)
    return [x.computed(before, 2), x.computed(target + before, 3)]


def region_result(graph: Graph, like: Node) -> Tensor:
    """A fresh value, since Paddle mishandles a region that yields any other."""
    graph.grow(graph.draw.int(1, 3))
    result = graph.pick(lambda node: node.sizes == like.sizes).tensor
    return (result + graph.nodes[-1].tensor.mean()).sin()


def branch(graph: Graph, x: Node) -> list[Node]:
    if graph.depth == DEEPEST_NESTING:
        return []

    def arm() -> list[Tensor]:
        inner = graph.inner()
        passed_on = graph.draw.choice(paddle.cos, paddle.assign)(inner.alike(x).tensor)
        return [region_result(inner, x), passed_on]

    computed, passed_on = cond(graph.condition(), arm, arm)
    return [x.computed(computed, 1), x.computed(passed_on, LARGEST_BOUND)]


def loop(graph: Graph, x: Node) -> list[Node]:
    if graph.depth == DEEPEST_NESTING:
        return []
    short = [size for node in graph.nodes for size in node.sizes if max(size) < 4]
    trips = graph.size(graph.draw.choice(fixed(2), *short)) - graph.draw.int(0, 1)
    limit = paddle.full([], trips, "int64") if isinstance(trips, int) else trips.astype("int64")

    def body(index: Tensor, state: Tensor, total: Tensor) -> list[Tensor]:
        following = region_result(graph.inner(x.computed(state, 1)), x)
        options = [
            lambda: [following * 0.5, total + state],
            lambda: [paddle.assign(total), paddle.assign(state)],
            lambda: [following, paddle.assign(graph.draw.choice(state, total, following))],
        ]
        return [index + 1, *graph.draw.choice(*options)()]

    start = [paddle.full([], 0, "int64"), x.tensor.sin(), paddle.assign(x.tensor.cos())]
    _, state, total = while_loop(lambda index, *_: index < limit, body, start)
    return [x.computed(total * 0.5, 2), x.computed(state * 2, 2)]


ARITHMETIC: list[Step] = [activation, scale, binary, binary, discontinuous, near_identity]
ARITHMETIC += [reduction, along_an_axis]
LAYOUT: list[Step] = [transposes, unit_axis, reshape, reshape, flatten_and_back, part, join]
LAYOUT += [split, join_with_nothing, rearrange, from_sizes, from_sizes]
LAYERS: list[Step] = [linear, similarity, convolution, convolution, resample]
CONTROL: list[Step] = [write_in_place, branch, loop]
SMOOTH: list[Step] = [smooth_activation, smooth_activation, smooth_binary, similarity, transposes]
