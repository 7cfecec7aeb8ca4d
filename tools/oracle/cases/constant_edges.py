"""Weights and constants in unusual places, which runtimes fold or pack as they load a model."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case


@case
def constant_outputs(draw: Draw) -> list[Tensor]:
    x = draw.input([2], "float32")
    return [x * 2, paddle.full([2, 2], draw.bool(), "bool"), paddle.full([3], 200, "uint8")]


@case
def convolution_of_a_weight(draw: Draw) -> Tensor:
    image = F.conv2d(draw.weight([1, 2, 4, 4]), draw.weight([3, 2, 3, 3]))
    return image + draw.input([2, 3, 2, 2], dynamic=[0])


@case
def branches_of_weights(draw: Draw) -> Tensor:
    x, weight = draw.given(np.float32([1]), np.float32([-1])), draw.weight([1])
    return paddle.static.nn.cond(x.sum() > 0, lambda: weight * 2, lambda: weight + 1).sin()


@case
def square_weight_read_both_ways(draw: Draw) -> list[Tensor]:
    x = draw.input([*draw.choice([8], [2, 4]), 16], dynamic=[0])
    weight = draw.weight([16, 16])
    return [x @ weight, paddle.matmul(x, weight, transpose_y=True), x.sin() @ weight.t()]


@case
def constant_factor_read_both_ways(draw: Draw) -> list[Tensor]:
    """The factor is a constant only after a runtime has folded it, or merged it with its twin."""
    size = draw.choice(4, 16)
    x = draw.input([*draw.choice([8], [1, 4], [2, 4]), size], dynamic=draw.choice([], [0]))
    shape = [*draw.choice([], [1]), size, size]
    values = draw.array(shape)
    weight, count = draw.parameter(values), size * size
    made = [
        lambda: weight,
        lambda: weight.tanh(),
        lambda: weight.reshape([size, size]),
        lambda: paddle.arange(count, dtype="float32").cos().reshape(shape),
        lambda: paddle.assign(values),
        lambda: draw.parameter(values),
    ]
    results = []
    for make in made:
        first = make()
        second = make() if draw.bool() else first
        results += [x @ first, paddle.matmul(x.sin(), second, transpose_y=True)]
    return results


@case
def weight_read_in_two_shapes(draw: Draw) -> list[Tensor]:
    x = draw.input([*draw.choice([8], [2, 4]), 16], dynamic=draw.choice([], [0]))
    weight = draw.weight([16, 32])
    return [x @ weight, paddle.matmul(x.sin(), weight.reshape([32, 16]), transpose_y=True)]


@case
def weight_with_batch_axes(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 4, 4], dynamic=[0])
    shapes = [[1, 4, 4], [2, 4, 4], [1, 2, 4, 4]]
    return [paddle.matmul(x, draw.weight(shape), draw.bool(), draw.bool()) for shape in shapes]


@case
def layers_on_weights(draw: Draw) -> list[Tensor]:
    image, scale = draw.weight([2, 4, 5, 4]), draw.weight([4], low=1, high=2)
    results = [
        F.layer_norm(image, [4]),
        F.batch_norm(image, draw.weight([4]), scale, scale, draw.weight([4])),
        draw.weight([3, 4]) @ draw.weight([4, 2]),
        F.grid_sample(image, draw.weight([2, 2, 2, 2], low=-9, high=9), padding_mode="reflection"),
    ]
    x = draw.input([1])
    return [result + x for result in results]


@case
def regions_of_a_weight(draw: Draw) -> Tensor:
    corners = paddle.assign(np.array([[0, 1, 3, 3], [1, 0, 2, 4]], "float32"))
    image, counts = draw.weight([2, 2, 5, 4]), paddle.ones([2], "int32")
    return paddle.vision.ops.roi_pool(image, corners, counts, 2) + draw.input([1])


@case
def loop_on_weights(draw: Draw) -> Tensor:
    solution = paddle.linalg.lstsq(draw.weight([4, 3]), draw.weight([4, 2]))[0]
    return solution + draw.input([1])


@case
def weights_chosen_without_data(draw: Draw) -> list[Tensor]:
    """A weight decides the first branch, and a size the second."""
    x, weight = draw.input([2, 3], dynamic=[0]), draw.weight([3]).erf()
    return [
        x + paddle.static.nn.cond(holds, lambda: weight + 1, lambda: weight * 2)
        for holds in (weight.sum() > 0, paddle.shape(x)[0] > 1)
    ] + [draw.input([3]) + paddle.static.nn.cond(weight.max() > 0, weight.sin, weight.cos)]
