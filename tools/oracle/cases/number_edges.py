"""Values and dtypes at which a runtime's arithmetic tends to differ from Paddle 3's."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import PIR
from ..tensors import COMMON, INDICES, Sizes, fed, maybe_fed


@case
def large_int32(draw: Draw) -> list[Tensor]:
    """Above 2**24, where arithmetic that goes through float32 rounds."""
    dtype = draw.choice(*INDICES)
    x = draw.input([2, 8], dtype, low=-(2**26), high=2**26, dynamic=[0])
    y = draw.input([8], dtype, low=1, high=9) * draw.choice(1, -1)
    near = x + draw.input([8], dtype, low=-1, high=1)
    arithmetic = [x + y, x - y, x * y, x // y, x % y, x.abs(), -x, x * 3 + 1, x.clip(-5, 2**25 + 1)]
    choices = [paddle.maximum(x, near), x < near, x == near, paddle.where(y > 4, x, near)]
    return [*arithmetic, *choices, x.cumsum(1), x.flip(1), x.argmax(1)]


@case
def integer_division(draw: Draw) -> list[Tensor]:
    dtype, limit = draw.choice(*INDICES), draw.choice(9, 200, 10**5)
    y = draw.input([64], dtype, low=1, high=limit) * draw.choice(1, -1)
    x = y * draw.input([64], dtype, low=-9, high=9) + draw.input([64], dtype, low=-1, high=1)
    divisor = draw.choice(3, 7, 41, 61, -5)
    return [x // y, x % y, x // divisor, x % divisor]


@case
def casts(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 9], low=-9, high=9, dynamic=[0])
    whole = x.astype(draw.choice(*INDICES))
    return [
        whole,
        whole.astype("float32") * 0.5,
        (x * 1.5).astype("int32") + 1,
        (x / 4).astype("int64").astype("bool"),
        (x / 20).astype("bool").astype("float32"),
        (whole > 0).astype("int64").sum(),
    ]


@case
def casts_that_wrap(draw: Draw) -> list[Tensor]:
    x = draw.input([24], draw.choice(*INDICES), low=-70000, high=70000)
    narrow = x.astype(draw.choice("uint8", "uint8", "int8", "int16"))
    return [narrow, narrow.astype("float32"), narrow.astype("int32") + 1]


@case
def cast_through_bfloat16(draw: Draw) -> Tensor:
    """Gives the error of each cast relative to its value, which would otherwise go unnoticed."""
    ties = [257, 259, 263, 511, 1 + 2**-8, 1 + 3 * 2**-8, 3e38]
    values = np.array([*ties, *10 ** draw.array([200], "float64", -30, 38)])
    x = draw.given((values * np.sign(draw.array(values.shape))).astype("float32"))
    return x.astype("bfloat16").astype("float32") / x - 1


@case(releases=PIR)
def extremes_of_nans(draw: Draw) -> list[Tensor]:
    """In Paddle 2.6 the result depends on where the NaN stands."""
    sizes = Sizes(draw, 1, 3, least=2)
    x, axes, keep = sizes.with_nans().astype("float32"), sizes.axes(0) or None, draw.bool()
    return [paddle.max(x, axes, keep), paddle.min(x, axes, keep)]


@case
def infinities(draw: Draw) -> list[Tensor]:
    """As in masked attention, and numbers whose exponential overflows."""
    x = draw.input([3, 4], dynamic=[0])
    masked = paddle.where(fed(draw, [0, 1, 1, 0]) > 0, paddle.full_like(x, -np.inf), x)
    large = x * 100
    return [
        F.softmax(masked),
        masked.max(1),
        masked.min(1),
        masked.max(0),
        masked.exp(),
        F.relu(masked),
        masked.clip(-1, 1),
        masked.argmin(1),
        paddle.isinf(masked),
        masked == masked.flip(1),
        paddle.static.setitem(masked, (slice(None), 0), np.inf),
        *(f(large) for f in (F.sigmoid, F.silu, F.softplus, F.mish, F.tanh, F.gelu, F.softmax)),
    ]


@case
def powers(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 9], dynamic=[0])
    exponents = draw.input([9], "int32", low=-2, high=3).astype("float32")
    whole = draw.input([9], draw.choice(*INDICES), low=-9, high=9)
    return [
        x ** draw.choice(0, 1, 2, 3, -1, -2),
        x.abs() ** draw.choice(0.5, -0.5, 1.7),
        F.relu(x) ** 1.5,
        x**exponents,
        whole ** (whole.abs() % 4),
    ]


@case
def ties(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 1, 3, least=3)
    x, axis = sizes.input(["int32"], 0, 2).astype(draw.choice(*COMMON)), sizes.axis()
    found = [paddle.argmax(x, maybe_fed(draw, axis)), paddle.argmin(x, axis)]
    return [*found, paddle.topk(x, 2, axis, draw.bool())[0], paddle.sort(x, axis, draw.bool())]


@case
def norms_of_rows(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 2, 4, least=3)
    sizes.dynamic = [0]
    x = sizes.input(["float32"])
    shape = sizes.dims[draw.int(1, sizes.rank - 1) :]
    scale, bias = (draw.choice(None, draw.weight([int(np.prod(shape))])) for _ in range(2))
    return [
        F.layer_norm(x, shape, scale, bias, draw.choice(1e-5, 1e-3)),
        F.normalize(x, axis=sizes.axis()),
        F.softmax(x, sizes.axis()),
        F.log_softmax(x, sizes.axis()),
    ]


@case
def integers_reduced_after_arithmetic(draw: Draw) -> list[Tensor]:
    """Rows of a length that leaves a tail after the last full vector register."""
    x = draw.input([3, 5, draw.choice(9, 19, 21)], "bool").astype("int32")
    return [paddle.max(x * 3, 1) + 1, paddle.min(x + 2, 0) * 2, paddle.sum(x, 1, "int32") - 1]


@case(releases=["3.3.1"])
def stable_sort_of_ties(draw: Draw) -> Tensor:
    """Longer than one digit of the places, where the runtime's own sort is not stable."""
    x = draw.input([2, draw.choice(7, 300)], "int32", low=0, high=5, dynamic=draw.choice([], [1]))
    return paddle.argsort(x.astype("float32"), draw.choice(-1, -1, 0), draw.bool(), stable=True)


@case(releases=["3.3.1"])
def assignment_to_narrow_integers(draw: Draw) -> Tensor:
    x = draw.input([3, 4], "int32", low=0, high=9).astype("int16")
    return paddle.static.setitem(x, draw.int(0, 2), 3).astype("float32")


@case
def first_of_equal_extremes(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 40], "bool", dynamic=draw.choice([], [], [0])).astype(draw.choice(*COMMON))
    return [x.argmax(-1), x.argmin(1, keepdim=True), x.argmax(0), x.argmin()]


@case
def float64_after_a_product(draw: Draw) -> list[Tensor]:
    x, y = draw.input([2, 3, 3], "float64"), draw.input([2, 3, 3], "float64")
    return [x @ y * 0.25, y @ x + 0.5, F.softmax(x)]


@case(releases=["3.3.1"])
def fill_like_int8(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3], "int32", low=0, high=9, dynamic=[0])
    fills = [paddle.full_like(x.astype("int8"), 7), paddle.full_like(x, 7, "int8")]
    return [fill.astype("int32") + x for fill in fills]


@case
def hard_sigmoid_without_offset(draw: Draw) -> Tensor:
    return F.hardsigmoid(draw.input([9], low=0, high=4, dynamic=[0]), slope=0.247, offset=0.0)


@case
def four_rows_of_float64(draw: Draw) -> list[Tensor]:
    x, column = draw.input([2, 4, 3], "float64", dynamic=[0]), draw.input([4, 1], "float64")
    return [x * column, column - x, x + column]


@case
def float64_sum_over_a_constant(draw: Draw) -> Tensor:
    return draw.input([4, 2, 2], "float64").sum(1) / paddle.full([], 2, "float64")


@case
def later_results_as_bools(draw: Draw) -> list[Tensor]:
    x = draw.input([4, 3], dynamic=draw.choice([], [1]))
    first, second = (x * (x > 0).cast(x.dtype)).split(2)
    values, indices = x.topk(2, 0)
    return [first * 2, second.cast("bool"), values, indices.cast("bool")]


@case
def float64_layer_with_a_bias(draw: Draw) -> Tensor:
    weights, bias = (draw.parameter(draw.array(shape, "float64")) for shape in ([3, 4], [4]))
    return draw.input([2, 3], "float64", dynamic=[0]) @ weights + bias


@case
def places_of_equal_values(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 9], dynamic=[0]).floor()
    return [paddle.argsort(x), paddle.argsort(x, descending=True)]


@case
def saturated_activations(draw: Draw) -> list[Tensor]:
    """A kernel that is fused with the op before it may overflow where the plain one does not."""
    x, y = (draw.input([1, 4, 4, 4], low=-150, high=150, dynamic=[0]) for _ in range(2))
    layers = [
        lambda: x + y,
        lambda: x - draw.weight([4]),
        lambda: x * draw.weight([4, 1, 1]),
        lambda: x * 0.9 + 1,
        lambda: F.linear(x, draw.weight([4, 4]), draw.weight([4])),
        lambda: F.conv2d(x, draw.weight([4, 4, 1, 1]), draw.weight([4])),
    ]
    activations = [paddle.tanh, F.sigmoid, F.silu, F.gelu, F.mish, F.softplus, F.elu]
    return [activation(draw.choice(*layers)()) for activation in activations] + [(y + x[0]).tanh()]
