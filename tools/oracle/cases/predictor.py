"""Forms that Paddle's predictor gets wrong as it ships. Run them on a +defaults route."""

import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case


@case
def every_interpolation(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 16, 5], dynamic=draw.choice([], [2, 3]))
    return [
        F.interpolate(x, scale_factor=2, mode="nearest"),
        F.interpolate(x, [31, 7], mode="nearest"),
        F.interpolate(x, scale_factor=2, mode="bilinear"),
        F.interpolate(x, [9, 1], mode="bilinear"),
        F.interpolate(x, scale_factor=0.7, mode="bilinear", align_corners=True),
    ]


@case
def one_result_for_several_kernels(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4], dynamic=[0])
    angles, twin = x * 3, x * 3
    return [paddle.concat([angles.cos(), angles.sin()], 1), paddle.erf(twin) + twin.square()]


@case
def reshaped_transposes_joined(draw: Draw) -> Tensor:
    heads = [draw.input([1, 2, size, size]).transpose([0, 2, 3, 1]) for size in (4, 2)]
    return paddle.concat([head.reshape([1, -1, 2]) for head in heads], 1)


@case
def leaky_relu_after_a_convolution(draw: Draw) -> Tensor:
    norm = paddle.nn.BatchNorm2D(3)
    norm.eval()
    image = draw.input([1, 2, 4, 4], dynamic=[0])
    return F.leaky_relu(norm(F.conv2d(image, draw.weight([3, 2, 1, 1]))), 0.1)


@case
def channels_last(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 5, 3, 4], dynamic=[0])
    y = F.conv2d(x, draw.weight([4, 4, 1, 1]), draw.weight([4]), data_format="NHWC")
    return [
        F.prelu(y, draw.weight([4]), data_format="NHWC"),
        F.pixel_shuffle(F.relu(x), 2, "NHWC"),
        F.adaptive_avg_pool2d(x, 2, "NHWC"),
    ]


@case
def uncommon_layers(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 5, 4], dynamic=[0])
    return [
        F.layer_norm(x, [5, 4], draw.weight([20]), draw.weight([20])),
        F.layer_norm(x, [4], bias=draw.weight([4])),
        F.avg_pool2d(x, 2, 2, ceil_mode=True, exclusive=False),
        F.softplus(x, beta=2, threshold=1),
        F.pad(x, [0, 0, 0, 1, 0, 1, 0, 0], value=-1),
    ]


@case
def shared_dividend(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3], dynamic=[0])
    shared = x * 4
    quotient = shared / (x.abs() + 1)
    whole = shared.astype("int32").astype("float32")
    return [(quotient + whole) * shared]


@case
def vectors_that_are_no_bias(draw: Draw) -> list[Tensor]:
    x, row = draw.input([1, 4, 4, 4]), draw.weight([4])
    convolved = F.conv2d(x, draw.weight([4, 4, 1, 1]))
    return [convolved + row, paddle.matmul(x, draw.input([4]), True, True)]


@case
def batch_norm_with_channels_last(draw: Draw) -> Tensor:
    norm = paddle.nn.BatchNorm2D(4, data_format="NHWC")
    norm.eval()
    x = draw.input([2, 5, 3, 2], dynamic=[0])
    return norm(F.conv2d(x, draw.weight([4, 2, 1, 1]), data_format="NHWC"))


@case
def gradients_with_broadcasting(draw: Draw) -> list[Tensor]:
    x, row = draw.input([2, 3], dynamic=[0]), draw.input([1, 3], low=1)
    x.stop_gradient = row.stop_gradient = False
    energy = ((row - x).tanh() * x / row).sum()
    return list(paddle.static.gradients([energy], [x, row]))


@case
def masked_logits(draw: Draw) -> Tensor:
    x = draw.input([3, 6], dynamic=[0])
    return F.log_softmax(x - (x < 0).astype("float32") * 1000, draw.choice(0, -1))


@case
def uncommon_arithmetic(draw: Draw) -> list[Tensor]:
    x, column = draw.input([3, 6], low=1, dynamic=[0]), draw.input([3, 1], dynamic=[0])
    wide = x.astype("float64")
    return [
        column / x,
        paddle.matmul(column, draw.weight([8, 1]), transpose_y=True),
        x[1, 2].unsqueeze(0),
        x[0] @ x[1],
        paddle.split(x, [1, -1, 2], 1)[2],
        (wide - wide.sin()).abs(),
        x.sum(-1, "float64"),
    ]


@case
def outputs_of_equal_ops(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3], dynamic=[0])
    return [x.sin(), x.tanh(), x.sin(), x.tanh(), x.sin()]


@case
def halves_rounded(draw: Draw) -> Tensor:
    return paddle.round(draw.input([8], "int32", low=-9, high=9).astype("float32") + 0.5)


@case
def average_of_uneven_padding(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 5, 6], dynamic=[0])
    return [F.avg_pool2d(x, 4, 2, padding, exclusive=False) for padding in ("SAME", [1, 2, 2, 0])]


@case
def one_sum_for_two_quotients(draw: Draw) -> list[Tensor]:
    x = draw.input([4, 5])
    total = x.sum(0, keepdim=True)
    return [total / x.max(), total / x.min(), total * x.mean(), total - x.mean(), total + x.max()]


@case
def branch_that_a_weight_decides(draw: Draw) -> Tensor:
    x = draw.input([2, 3], dynamic=[0])
    return paddle.static.nn.cond(draw.weight([1]) > 0, lambda: x + 1, lambda: x * 2)


@case
def product_of_convolved_images(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4, 4], dynamic=[0])
    image = F.conv2d(x, draw.weight([16, 3, 1, 1]))
    dropped = F.dropout(F.max_pool2d(image, 1), training=False)
    return [
        image @ draw.weight([4, 4]) + draw.weight([4]),
        x[:, :1] @ F.softmax(image),
        dropped @ paddle.concat(paddle.split(image, 2, 1)[::-1], 1),
    ]


@case
def small_layer_added_to_a_large_tensor(draw: Draw) -> list[Tensor]:
    large, row = draw.input([2, 3, 4, 5], dynamic=[3]), draw.input([2, 3, 1, 2])
    product = row @ draw.weight([2, 1])
    return [large + product, F.conv2d(row, draw.weight([3, 3, 1, 2])) + large]


@case
def layer_whose_weight_a_loop_makes(draw: Draw) -> Tensor:
    def step(count: Tensor, x: Tensor) -> list[Tensor]:
        score = x @ paddle.assign(draw.array([4, 1])) + paddle.assign(draw.array([1]))
        return [count + 1, (x + score).sin()]

    start = [paddle.zeros([], "int64"), draw.input([3, 4]).cos()]
    return paddle.static.nn.while_loop(lambda count, _: count < 3, step, start)[1] * 2


@case
def outer_results_read_in_each_iteration(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 4], dynamic=draw.choice([], [0]))
    scaled, rectified, squashed, plain = x * 3, F.relu(x), x.tanh(), x.sin()
    dropped, residual, filters = x.abs(), x.erf().reshape([-1, 4, 1, 1]), draw.weight([4, 4, 1, 1])

    def step(count: Tensor, *sums: Tensor) -> list[Tensor]:
        terms = [
            scaled.cos(),
            rectified.unsqueeze(0).cos()[0],
            paddle.static.nn.cond(count < 2, squashed.cos, x.erf),
            plain.reshape([-1, 2, 2]).cos().reshape([-1, 4]),
            F.dropout(dropped, training=False).cos(),
            (F.conv2d(sums[-1].reshape([-1, 4, 1, 1]), filters) + residual).flatten(1),
        ]
        return [count + 1, *(total + term for total, term in zip(sums, terms))]

    start = [paddle.zeros([], "int64"), *(x.cos() for _ in range(6))]
    return list(paddle.static.nn.while_loop(lambda count, *_: count < x.shape[1], step, start)[1:])


@case
def pairs_that_only_floats_can_fuse(draw: Draw) -> list[Tensor]:
    results = []
    for dtype in "int32", "int64", "float64":
        x, y = (draw.input([2, 1, 3], dtype, low=1, high=9, dynamic=[0]) for _ in range(2))
        results += [
            (x * y).unsqueeze(3).flip(2),
            x.transpose([2, 0, 1]).unsqueeze(1).flip(0),
            y.transpose([2, 1, 0]).reshape([-1, 3]).flip(0),
            x.squeeze(1).transpose([1, 0]),
            (x - y).abs(),
            (x + y).clip(3, 7),
            (y - x).scale(2),
        ]
        shared = x - y - y
        results.append(paddle.maximum(shared.abs(), shared.abs()))
    return [*results, F.hardsigmoid(y - x - x)]


@case
def slices_past_the_ends(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 5], dynamic=[0])
    nothing = paddle.slice(x, [1], [3], [3]).tanh()
    return [
        paddle.slice(x, [0], [-7], [99]) * 2,
        paddle.slice(x, [1], [-9], [2]) * 2,
        paddle.concat([nothing, x], 1),
    ]


@case
def slopes_after_a_dropped_axis(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 4], dynamic=[0])
    sound = F.conv1d(x, draw.weight([5, 3, 1]), draw.weight([5]))
    sources = [sound, sound.transpose([0, 2, 1]), x.flatten(1), x.flatten(), x[:, 1:2] + 1]
    sources.append(x.unsqueeze(1).sin().reshape([-1, 4, 3]))
    return [
        *(F.leaky_relu(each, 0.2) for each in sources),
        *(F.prelu(each, draw.weight([1])) for each in sources),
        F.prelu(sources[1], draw.weight([4])),
    ]


@case
def split_by_fed_sections(draw: Draw) -> list[Tensor]:
    first = draw.input([1], "int32", low=1, high=3)
    return list(paddle.split(draw.input([2, 7], dynamic=[0]), [first, -1, 2], 1))


@case
def one_list_read_twice(draw: Draw) -> list[Tensor]:
    results = []
    for dtype in "float32", "int32":
        element = draw.input([2, 3], dtype, low=-9, high=9, dynamic=[0]).flip(0)
        joined = paddle.concat([element, element])
        other = (element.square() if dtype == "float32" else element * element).flip(1)
        results += [joined, paddle.stack([element, element]) + other]
    return results


@case
def unsqueezed_products_joined(draw: Draw) -> Tensor:
    x = draw.input([2, 3], dynamic=[0])
    return paddle.concat([(x * x.sin()).unsqueeze(1), F.relu(x * x.cos()).unsqueeze(1)], 1)


@case
def attention_from_one_projection(draw: Draw) -> Tensor:
    x = draw.input([2, 5, 8], dynamic=draw.choice([], [0, 1]))
    packed = F.linear(x, draw.weight([8, 24]), draw.weight([24])).reshape([0, -1, 3, 2, 4])
    packed = packed.transpose([2, 0, 3, 1, 4])
    query, key, value = packed[0] * 0.5, packed[1], packed[2]
    mixed = F.softmax(query @ key.transpose([0, 1, 3, 2])) @ value
    return mixed.transpose([0, 2, 1, 3]).reshape([0, -1, 8])


@case
def operands_in_both_roles(draw: Draw) -> list[Tensor]:
    x, y = (draw.input([2, 3, 3], dynamic=[0]) for _ in range(2))
    return [x @ y, y @ x, x - y, y - x, paddle.concat([draw.weight([1, 3, 3]), x])]


@case
def activations_in_a_row(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 4, 3, 4], dynamic=[0])
    layers = [
        F.conv2d(x, draw.weight([4, 4, 1, 1])),
        F.linear(x, draw.weight([4, 4]), draw.weight([4])),
        x.sin() @ x.transpose([0, 1, 3, 2]),
        x * x.cos(),
    ]
    activations = [F.relu6, F.leaky_relu, F.sigmoid, F.gelu, F.hardswish, paddle.tanh, paddle.abs]
    return [draw.choice(*activations)(y.clip(-0.5, 1)) for y in layers]


@case
def operands_broadcast_both_ways(draw: Draw) -> list[Tensor]:
    def operand() -> Tensor:
        sizes = [draw.choice(1, size) for size in (2, 2, 6, draw.choice(1, 3))]
        return draw.input(sizes[draw.choice(0, 0, 1, 2) :], low=0.5)

    def combined(x: Tensor, y: Tensor) -> Tensor:
        return draw.choice(paddle.add, paddle.subtract, paddle.multiply, paddle.divide)(x, y)

    return [combined(combined(operand(), operand()), operand()) * 2 for _ in range(6)]


@case
def kept_size_after_a_new_axis(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 1], dynamic=[0])
    return [x.expand([2, -1, 4]), x.t().expand([3, -1, -1])]


@case
def transposed_product_of_one_term(draw: Draw) -> list[Tensor]:
    """The inner sizes are dynamic, and 1 in the first run."""
    x, y = draw.input([2, 3, 1], dynamic=[2]).sin(), draw.input([2, 4, 1], dynamic=[2]).sin()
    heads = draw.input([2, 5, 2], dynamic=[0]).reshape([0, 5, 2, 1])
    return [
        paddle.matmul(x, y, transpose_y=True),
        y @ x.transpose([0, 2, 1]),
        paddle.matmul(x.transpose([0, 2, 1]), x.cos().transpose([0, 2, 1]), transpose_x=True),
        heads.transpose([0, 2, 1, 3]) @ (heads * 2).reshape([0, 5, 2, 1]).transpose([0, 2, 3, 1]),
    ]


@case
def channels_cut_after_a_convolution(draw: Draw) -> list[Tensor]:
    """With AVX2, these two layers store their channels in blocks of 8."""
    x = draw.input([2, 16, 7, 7], dynamic=[0])
    dilated = F.conv2d(x, draw.weight([16, 1, 3, 3]), padding=2, dilation=2, groups=16)
    enlarged = F.conv2d_transpose(x, draw.weight([16, 8, 3, 3]), stride=2, groups=2)
    return [F.relu(dilated)[:, 1:3], *paddle.split(enlarged, 4, 1)]


@case
def branch_without_an_input(draw: Draw) -> Tensor:
    weight = draw.weight([3]).erf()
    chosen = paddle.static.nn.cond(weight.sum() > 0, lambda: weight + 1, lambda: weight * 2)
    return draw.input([3]) + chosen


@case(releases=["2.6.2"])
def facts_about_weights(draw: Draw) -> list[Tensor]:
    """Paddle 3 cannot run its own export of this."""
    x, first, second = draw.input([1]), draw.weight([3, 3]), draw.weight([3, 3])
    facts = [
        paddle.allclose(first, second),
        paddle.equal_all(first, second),
        paddle.linalg.matrix_rank(first),
        paddle.unique(draw.weight([9], "int64", low=0, high=4), return_index=True)[1],
    ]
    return [x + fact.cast("float32") for fact in facts]


@case
def equal_lists_inside_and_outside(draw: Draw) -> Tensor:
    """The computed end of each slice is a list of one tensor."""
    x = draw.input([2, 3], dynamic=[0])

    def first_rows(y: Tensor) -> Tensor:
        return y[: paddle.shape(x)[0] - 1]

    return paddle.static.nn.while_loop(
        lambda count, _: count < 3,
        lambda count, total: [count + 1, (total + first_rows(x.sin())).sin()],
        [paddle.zeros([], "int64"), first_rows(x).cos()],
    )[1]
