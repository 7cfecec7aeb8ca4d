"""Layers that are written out in small ops, mostly with one detail unlike the usual layer.

A runtime that fuses such ops into its own kernel must notice the detail.
"""

import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case


def images(draw: Draw, count: int) -> list[Tensor]:
    """Different values of one shape, so that a runtime merges no ops."""
    x = draw.input([2, 4, 4, 4], dynamic=draw.choice([], [0]))
    return [(x + index).sin() * 4 for index in range(count)]


def usual(draw: Draw, value: float) -> float:
    return value if draw.int(0, 2) else value * 0.75 + 0.125


def by_channel(draw: Draw, x: Tensor) -> Tensor:
    """Arithmetic with a weight for each channel, which a runtime may fuse into the op before."""
    x = F.relu(x) if draw.bool() else x
    sizes = [max(size, 1) if axis == 1 else 1 for axis, size in enumerate(x.shape)]
    return x + draw.weight(sizes) if draw.bool() else x * draw.weight(sizes)


@case
def norms_written_out(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4, 3, 4])
    squares = [paddle.square, lambda t: t * t, lambda t: t**2]
    results = []
    for axes, gain in ([2, 3], [4, 1, 1]), ([3], [4, 1, 1]), ([1], [4]), ([3], [4]), ([2], [3, 1]):
        x = x.flip(0) * 1.5
        centred = x - x.mean(axes, keepdim=True)
        variance = draw.choice(*squares)(centred).mean(axes, keepdim=True)
        scaled = centred / (variance + 0.01).sqrt() * draw.weight(gain)
        results.append(scaled + draw.weight(gain) if draw.bool() else scaled)
        mean_square = draw.choice(*squares)(x).mean(axes, keepdim=True)
        results.append(x * (mean_square + 0.01).rsqrt() * draw.weight(gain))
    return results


@case
def activations_written_out(draw: Draw) -> list[Tensor]:
    def near(value: float) -> float:
        return usual(draw, value)

    other, *sources = images(draw, 11)
    forms = [
        lambda x, y: y * near(0.5) * (paddle.erf(x / near(2**0.5)) + near(1)),
        lambda x, y: y * (paddle.erf(x * near(0.5**0.5)) + near(1)) * near(0.5),
        lambda x, y: near(0.5) * y * (1 + (near(0.7978846) * (x + near(0.044715) * x**3)).tanh()),
        lambda x, y: y * (x + near(3)).clip(near(0), near(6)) / near(6),
        lambda x, y: y * F.relu6(x + near(3)) * near(1 / 6),
        lambda x, y: y * F.sigmoid(x * near(1)),
        lambda x, y: y * (x.exp() + near(1)).log().tanh(),
        lambda x, y: F.relu(x) + (y - x.abs()) * draw.weight(draw.choice([4], [4, 1, 1])) * 0.5,
        lambda x, y: F.relu(y) - F.relu(-x) * draw.weight(draw.choice([4], [4, 1, 1], [1])),
        lambda x, y: paddle.maximum(y, x * draw.choice(0.1, 1.5, -0.5)),
    ]
    return [form(x, draw.choice(x, x, other)) for form, x in zip(forms, sources)]


@case
def quotients_of_sums(draw: Draw) -> list[Tensor]:
    def axes() -> list[int]:
        return draw.choice([1], [2], [3], [2, 3])

    a, b, c, d = images(draw, 4)
    powers = (a - a.max(axes(), keepdim=True)).exp()
    return [
        powers / powers.sum(axes(), keepdim=True),
        b.exp() / b.exp().sum(axes(), keepdim=True),
        c / ((c**2).sum(axes(), keepdim=True) + usual(draw, 1e-6)).sqrt(),
        d / (d * d).sum(axes(), keepdim=True).sqrt().clip(min=usual(draw, 1e-6) * 30),
    ]


@case
def padding_before_a_window(draw: Draw) -> list[Tensor]:
    def padded(x: Tensor) -> Tensor:
        mode = draw.choice("constant", "constant", "reflect")
        return F.pad(x, draw.ints(4, 0, 2), mode, value=draw.choice(0.0, 0.0, 0.5))

    a, b, c, d, e = images(draw, 5)
    channels = F.pad(e, [0, 0, 1, 1, 1, 1, 1, 1])
    return [
        F.conv2d(padded(a), draw.weight([3, 4, 3, 3]), padding=draw.choice(0, 1, "SAME")),
        F.max_pool2d(padded(b), 2, 2, draw.int(0, 1)),
        F.avg_pool2d(padded(c), 3, 1, draw.int(0, 1), exclusive=draw.bool()),
        F.conv2d_transpose(padded(d), draw.weight([4, 2, 2, 2]), stride=2),
        F.conv2d(channels, draw.weight([2, 6, 3, 3])),
    ]


@case
def arithmetic_after_a_layer(draw: Draw) -> list[Tensor]:
    other, *sources = images(draw, 7)
    layers = [
        lambda x: F.conv2d(x, draw.weight([4, 4, 1, 1]), draw.choice(None, draw.weight([4]))),
        lambda x: F.conv2d(x, draw.weight([4, 1, 3, 3]), padding=1, groups=4),
        lambda x: F.conv2d_transpose(x, draw.weight([4, 2, 1, 1]), groups=2),
        lambda x: paddle.matmul(x, draw.weight([4, 4]), draw.bool(), draw.bool()),
        lambda x: paddle.matmul(draw.weight([4, 4]), x),
        lambda x: x @ other * 0.25,
    ]
    shapes = [[4], [4, 1], [4, 1, 1], [1, 4, 1, 1], [4, 4], [1], [4, 4, 4]]
    steps = [
        lambda x: x + draw.weight(draw.choice(*shapes)),
        lambda x: x * draw.weight(draw.choice(*shapes)),
        lambda x: draw.weight(draw.choice(*shapes)) - x,
        lambda x: x.scale(draw.float(-2, 2), draw.choice(0.0, 0.5), draw.bool()),
        lambda x: x.clip(draw.choice(0, -1), draw.choice(6, 1)),
        lambda x: other + x,
        lambda x: x.transpose(draw.choice([0, 2, 1, 3], [0, 1, 3, 2], [0, 2, 3, 1])),
        F.relu,
        F.hardsigmoid,
        F.leaky_relu,
    ]
    results = []
    for layer, x in zip(layers, sources):
        y = layer(x)
        for _ in range(draw.int(1, 3)):
            y = draw.choice(*steps)(y)
        results.append(y)
    return results


@case
def attention_written_out(draw: Draw) -> Tensor:
    x = draw.input([2, 4, 16], dynamic=draw.choice([], [0]))

    def heads() -> Tensor:
        projected = x @ draw.weight([16, 16]) * 0.5 + draw.weight([16])
        return projected.reshape([0, 0, 4, 4]).transpose(draw.choice(*orders))

    orders = [[0, 2, 1, 3]] * 3 + [[0, 3, 1, 2], [0, 1, 3, 2], [0, 2, 3, 1]]
    query, key, value = heads() * draw.choice(1.0, 0.5), heads(), heads()
    scores = paddle.matmul(query, key, transpose_y=bool(draw.int(0, 3))) * usual(draw, 0.5)
    if draw.bool():
        scores = scores + draw.weight(draw.choice([4], [4, 1], [4, 4], [4, 1, 1]))
    mixed = F.softmax(scores, draw.choice(-1, -1, -2)) @ value
    return mixed.transpose([0, 2, 1, 3]).reshape([0, 0, 16])


@case
def shuffles_written_out(draw: Draw) -> list[Tensor]:
    def shuffled(x: Tensor, parts: list[int], joined: list[int]) -> Tensor:
        order = [0, *(int(axis) + 1 for axis in draw.random.permutation(len(parts)))]
        if draw.bool():
            order = [0, 2, 1, *(axis for axis in order if axis > 2)]
        return x.reshape([-1, *parts]).transpose(order).reshape([-1, *joined])

    a, b, c, d = images(draw, 4)
    groups = F.instance_norm(d.reshape([0, 2, -1]), weight=draw.weight([2]), bias=draw.weight([2]))
    return [
        shuffled(a, draw.choice([2, 2, 4, 4], [2, 4, 2, 4]), draw.choice([4, 4, 4], [2, 8, 4])),
        shuffled(b, [1, 2, 2, 4, 4], [1, 8, 8]),
        shuffled(c, [4, 2, 2, 2, 2], [16, 2, 2]),
        groups.reshape([-1, 4, 4, 4]) * draw.weight(draw.choice([4], [4, 1, 1])) + draw.weight([4]),
    ]


@case
def forms_that_were_fused_wrongly(draw: Draw) -> list[Tensor]:
    """The draws of the cases above that a runtime got wrong."""
    x = draw.input([2, 4, 4, 4])
    a, b, c, d, e, f, g = ((x + index).sin() * 4 for index in range(7))
    queries = (e * 0.25).transpose([0, 3, 1, 2])
    attended = F.softmax(paddle.matmul(queries, f.transpose([0, 2, 1, 3]), transpose_y=True)) @ g
    return [
        a * (paddle.erf(a * 0.5**0.5) + 1) * 0.5,
        a * (b.exp() + 0.875).log().tanh(),
        F.relu(c) - F.relu(-c) * draw.weight([4]),
        d.reshape([-1, 2, 2, 4, 4]).transpose([0, 2, 1, 4, 3]).reshape([-1, 4, 4, 4]),
        attended.transpose([0, 2, 1, 3]).reshape([0, 0, 16]),
    ]


@case
def column_after_a_product(draw: Draw) -> Tensor:
    product = draw.input([2, 4, 4, 4], dynamic=[0]).sin() @ draw.weight([4, 4])
    return F.leaky_relu(draw.weight([1]) - product) * draw.weight([4, 1, 1])


@case
def arithmetic_after_a_reduction(draw: Draw) -> list[Tensor]:
    """Mostly at rank 3, as in the pooling over time of a speech model."""
    rank = draw.choice(3, 3, 3, 3, 2, 4)
    x = draw.input([3, 4, 5, 6][:rank], dynamic=draw.choice([], [0]))
    axis = draw.choice(-1, -1, 0, 1)
    keeps = draw.bool()
    reductions = [
        lambda x: x.sum(axis, keepdim=keeps),
        lambda x: x.mean(axis, keepdim=keeps),
        lambda x: x.max(axis, keepdim=keeps),
        lambda x: x.amin(axis, keepdim=keeps),
        lambda x: x.prod(axis, keepdim=keeps),
        lambda x: x.logsumexp(axis, keepdim=keeps),
        lambda x: x.std(axis, keepdim=keeps),
        lambda x: paddle.norm(x, draw.choice(1, 2), axis, keeps),
        lambda x: x.unsqueeze(2).mean(-1, keepdim=keeps),
        lambda x: x.unsqueeze(1).sum(-1, keepdim=keeps).squeeze(1),
        lambda x: x.flatten(min(2, rank - 1)).mean(-1, keepdim=keeps),
        lambda x: x.sum(-1, keepdim=True).unsqueeze(-1).sum(0, keepdim=True),
        lambda x: x.argmax(axis, keepdim=keeps).astype("float32"),
        lambda x: (x > 0).any(axis, keepdim=keeps).astype("float32"),
        lambda x: (x * 9).astype("int32").sum(axis, keepdim=keeps).astype("float32"),
    ]
    if rank == 3:
        reductions += [
            lambda x: F.adaptive_avg_pool1d(x, 1),
            lambda x: F.adaptive_max_pool1d(x, 1),
            lambda x: F.avg_pool1d(x, 5).squeeze(2),
            lambda x: paddle.einsum("nct->nc", x),
        ]
    return [by_channel(draw, step((x + index).sin())) for index, step in enumerate(reductions)]


@case
def float64_reduction_divided(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 4, 5], "float64", dynamic=draw.choice([], [0]))
    reduced = [
        x.sum(1),
        x.sin().mean([1, 2]),
        x.cos().unsqueeze(2).max(-1),
        F.adaptive_avg_pool1d(x, 1),
    ]
    return [y / paddle.full([1], 1.7, "float64") for y in reduced]


@case
def arithmetic_after_a_layer_of_any_rank(draw: Draw) -> list[Tensor]:
    rank = draw.choice(3, 3, 5)
    sizes = [4, 4, 4, 2, 4][:rank]
    x = draw.input(sizes, dynamic=draw.choice([], [0]))
    convolve, pool = (F.conv1d, F.avg_pool1d) if rank == 3 else (F.conv3d, F.avg_pool3d)
    mode, layout = ("linear", "NCW") if rank == 3 else ("trilinear", "NCDHW")
    layers = [
        lambda x: F.layer_norm(x, sizes[draw.choice(-1, -2) :]),
        lambda x: F.instance_norm(x, weight=draw.weight([4]), bias=draw.weight([4])),
        lambda x: F.normalize(x, axis=draw.choice(1, -1)),
        lambda x: F.softmax(x, draw.choice(1, -1)),
        lambda x: F.interpolate(x, scale_factor=2, mode=mode, data_format=layout),
        lambda x: convolve(x, draw.weight([4, 4] + [1] * (rank - 2))),
        lambda x: pool(x, 2),
        lambda x: x @ draw.weight([4, 4]),
        lambda x: x.cumsum(-1),
    ]
    return [by_channel(draw, layer((x + index).sin())) for index, layer in enumerate(layers)]
