"""A whole small network, as a check of every route from end to end."""

import paddle.nn.functional as F

from ..draw import Draw, Tensor, case


@case
def classifier(draw: Draw) -> Tensor:
    image = draw.input([1, 3, 8, 8], dynamic=[0, 2, 3])
    features = F.conv2d(image, draw.weight([4, 3, 3, 3]), stride=draw.int(1, 2), padding=1)
    mean, variance = draw.weight([4]), draw.weight([4], low=0.5, high=2)
    features = F.relu(F.batch_norm(features, mean, variance, draw.weight([4]), draw.weight([4])))
    features = F.max_pool2d(features, 2, ceil_mode=draw.bool())
    pooled = F.adaptive_avg_pool2d(features, 1).flatten(1)
    return F.softmax(F.linear(pooled, draw.weight([4, 5]), draw.weight([5])))
