"""The ops that Paddle's passes for a CPU make. Those for a GPU cannot run here."""

import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, raw_op

ACTIVATIONS = [F.relu, F.relu6, F.sigmoid, F.tanh, F.gelu, F.hardswish, F.hardsigmoid, F.mish]
ACTIVATIONS += [F.swish, paddle.abs, lambda x: F.leaky_relu(x, 0.2), lambda x: x.clip(-0.3, 0.4)]
ACTIVATIONS += [lambda x: F.gelu(x, approximate=True), lambda x: x * 0.7]


@case(onednn=True)
def onednn_convolutions(draw: Draw) -> Tensor:
    x = draw.input([2, 4, 6, 6], dynamic=[0])
    for _ in range(3):
        groups = draw.choice(1, 1, 4)
        weight = draw.weight([4, 4 // groups, 3, 3])
        y = F.conv2d(x, weight, draw.choice(None, draw.weight([4])), padding=1, groups=groups)
        if draw.bool():
            mean, gain, bias = (draw.weight([4]) for _ in range(3))
            y = F.batch_norm(y, mean, draw.weight([4], low=1, high=2), gain, bias)
        x = draw.choice(*ACTIVATIONS)(y + x if draw.bool() else y)
    y = F.conv2d_transpose(x, draw.weight([4, 2, 2, 2]), draw.weight([2]), stride=2)
    return F.max_pool2d(draw.choice(*ACTIVATIONS)(y), 2)


@case(onednn=True)
def onednn_products(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 8], dynamic=[0])

    def heads() -> Tensor:
        y = F.linear(x, draw.weight([8, 8]), draw.weight([8]))
        return y.reshape([0, 0, 2, 4]).transpose([0, 2, 1, 3])

    weights = F.softmax(paddle.matmul(heads() * 0.5, heads(), transpose_y=True))
    y = (weights @ heads()).transpose([0, 2, 1, 3]).reshape([0, 0, 8])
    y = draw.choice(*ACTIVATIONS)(F.linear(y, draw.weight([8, 8]), draw.weight([8])))
    return [y, draw.choice(*ACTIVATIONS)(x @ draw.weight([8, 8]) + x)]


@case(onednn=True)
def onednn_arithmetic(draw: Draw) -> list[Tensor]:
    x, y = draw.input([2, 1, 3, 4]), draw.weight([3, 4])
    functions = [paddle.add, paddle.subtract, paddle.multiply, lambda a, _: F.softplus(a)]
    results = [draw.choice(*ACTIVATIONS)(function(x, y)) for function in functions]
    return [*results, x.squeeze(1).transpose([0, 2, 1]).unsqueeze(2) + 1]


@case(releases=LEGACY)
def fusions_with_kernels_for_a_cpu(draw: Draw) -> list[Tensor]:
    x, y, weight = draw.input([3, 4], dynamic=[0]), draw.weight([4]), draw.weight([4, 4])
    pair = [draw.choice("relu", "tanh", "scale", "gelu"), "elementwise_add"]
    outputs = {"Out": "float32", "_IntermediateOut": "float32"}
    settings = {"functor_list": draw.choice(pair, pair[::-1]), "scale": 0.3}
    results = raw_op("fused_elemwise_activation", {"X": x, "Y": y}, outputs, **settings)
    outputs = dict.fromkeys(["_SquaredX", "_SquaredY", "_SquaredXY", "Out"], "float32")
    return results + raw_op("fusion_squared_mat_sub", {"X": x, "Y": weight}, outputs, scalar=0.5)
