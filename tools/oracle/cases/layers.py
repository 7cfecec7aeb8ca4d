"""Matrix products, normalisations, embeddings and losses."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import raw_op
from .convolution import LAYOUTS, image


@case
def matmul(draw: Draw) -> Tensor:
    dtype = draw.choice("float32", "float64", "int64")
    x = draw.input(draw.choice([3], [3, 3], [2, 1, 3, 3]), dtype)
    y = draw.input(draw.choice([3], [3, 3], [4, 3, 3]), dtype)
    if dtype == "int64" and (x.ndim, y.ndim) == (4, 3):
        y = y[:1]  # Paddle 3.3 cuts a product of integers down to the batch of x.
    return paddle.matmul(x, y, draw.bool(), draw.bool())


@case
def linear_layers(draw: Draw) -> list[Tensor]:
    x, y = draw.input([2, 3], dynamic=[0]), draw.input([2, 4], dynamic=[0])
    return [
        F.linear(x, draw.weight([3, 4]), draw.weight([4])),
        F.bilinear(x, y, draw.weight([5, 3, 4]), draw.weight([1, 5])),
        paddle.addmm(y, x, draw.weight([3, 4]), draw.float(-2, 2), draw.float(-2, 2)),
        paddle.mv(x, draw.weight([3])),
        paddle.lerp(x, x * x, draw.float(-1, 2)),
    ]


@case
def embedding(draw: Draw) -> Tensor:
    ids = draw.input([2, 6], draw.choice("int32", "int64"), low=0, high=4, dynamic=[1])
    return F.embedding(ids, draw.weight([5, 3]), draw.choice(None, 0, 2, -1))


@case(releases=["3.3.1"])
def embedding_with_scaled_gradient(draw: Draw) -> Tensor:
    ids = draw.input([2, 6], "int64", low=0, high=4, dynamic=[1])
    return F.embedding(ids, draw.weight([5, 3]), draw.choice(None, 0, 2), scale_grad_by_freq=True)


@case
def norms_of_images(draw: Draw) -> list[Tensor]:
    rank = draw.int(1, 3)
    layout = draw.choice(*LAYOUTS[rank])
    x, epsilon = image(draw, rank, layout), draw.choice(1e-5, 0.0009)
    scale, bias, mean = (draw.weight([4]) for _ in range(3))
    variance = draw.weight([4], low=0.5, high=2)
    return [
        F.batch_norm(x, mean, variance, scale, bias, epsilon=epsilon, data_format=layout),
        F.local_response_norm(draw.input([2] + [4] * (rank + 1)), draw.int(2, 5), 0.1),
    ]


@case
def norms_of_groups(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64")
    x, epsilon = draw.input([2, 6, 3, 6], dtype, dynamic=[0, 2]), draw.choice(1e-5, 0.0009)

    def weight(size: int) -> Tensor:
        return draw.weight([size], dtype) if draw.bool() else None

    layout = draw.choice(*LAYOUTS[2])
    unweighted = {"weight_attr": False, "bias_attr": False, "data_format": layout}
    return [
        F.instance_norm(x, weight=weight(6), bias=weight(6), eps=epsilon),
        F.layer_norm(x, [6], weight(6), weight(6), epsilon),
        paddle.nn.GroupNorm(draw.choice(1, 2, 6), 6, epsilon, **unweighted)(x.astype("float32")),
    ]


@case
def classification_losses(draw: Draw) -> list[Tensor]:
    x = draw.input([4, 5], low=-8, high=8, dynamic=[0])
    labels = draw.input([4], "int64", low=0, high=4, dynamic=[0])
    shares = F.softmax(draw.input([4, 5], dynamic=[0]))
    options = {"reduction": draw.choice("none", "mean", "sum")}
    weight = draw.weight([5], low=0.1) if draw.bool() else None
    return [
        F.cross_entropy(x, labels, ignore_index=draw.choice(-100, 2), **options),
        F.cross_entropy(x, shares, soft_label=True, **options),
        F.cross_entropy(shares, labels, use_softmax=False, **options),
        F.nll_loss(x, labels, weight, draw.choice(-100, 2), **options),
        F.kl_div(x, shares, draw.choice("none", "mean", "sum", "batchmean")),
        F.label_smooth(shares, draw.weight([1, 5]) if draw.bool() else None, draw.float(0, 1)),
    ]


@case
def binary_losses(draw: Draw) -> list[Tensor]:
    x = draw.input([4, 1], low=-5, high=5, dynamic=[0])
    label = draw.input([4, 1], low=0, high=1, dynamic=[0])
    weight = draw.weight([1], low=0.5, high=3) if draw.bool() else None
    return [
        F.binary_cross_entropy(F.sigmoid(x), label, reduction="none"),
        F.binary_cross_entropy_with_logits(x, label, reduction="none", pos_weight=weight),
        F.log_loss(F.sigmoid(x), label, draw.float(0.001, 0.1)),
        F.smooth_l1_loss(x, label, "none", draw.float(0.5, 3)),
    ]


@case
def add_position_encoding(draw: Draw) -> list[Tensor]:
    dtype = draw.choice("float32", "float64")
    x = draw.input([2, draw.int(1, 40), 2 * draw.int(1, 5)], dtype, dynamic=draw.choice([], [0, 1]))
    weights = {"alpha": draw.float(-2, 2), "beta": draw.float(-2, 2)}
    return raw_op("add_position_encoding", {"X": x}, {"Out": dtype}, **weights)


@case
def norms_far_from_zero(draw: Draw) -> list[Tensor]:
    """As in a dull image. A variance of the form E[x*x] - E[x]**2 loses its digits there."""
    shape = [2, 4, *draw.choice([2, 4], [8, 8], [3, 17])]
    x = draw.input(shape, low=98, high=102, dynamic=draw.choice([], [0]))
    row = shape[draw.int(2, 3) :]
    scale, bias = (draw.weight([int(np.prod(row))]) for _ in range(2))
    centred = x - x.mean(-1, keepdim=True)
    by_hand = centred / ((centred**2).mean(-1, keepdim=True) + 1e-5).sqrt()
    return [
        F.layer_norm(x, row, scale, bias),
        F.instance_norm(x, weight=draw.weight([4]), bias=draw.weight([4])),
        by_hand * draw.weight(shape[-1:]) + draw.weight(shape[-1:]),
        x.std([2, 3]),
    ]
