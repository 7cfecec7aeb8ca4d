"""Ranks, axes, bounds and indices that runtimes tend to read otherwise than Paddle 3."""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import PIR
from ..tensors import COMMON, INDICES, Sizes, fed, maybe_fed, maybe_fed_list


@case
def broadcasts(draw: Draw) -> list[Tensor]:
    dims, dtype = draw.ints(draw.int(1, 5), 2, 3), draw.choice(*COMMON)

    def operand(low: int) -> Tensor:
        shape = [draw.choice(size, size, 1) for size in dims][draw.choice(0, draw.int(0, 5)) :]
        if draw.int(0, 3) == 0:
            return draw.parameter(draw.array(shape, dtype, low, 4))
        return draw.input(shape, dtype, low=low, high=4)

    x, y = operand(-4) + draw.input([], dtype), operand(1)
    numbers = [x + y, y - x, x * y, x // y, x % y, paddle.maximum(x, y), paddle.minimum(y, x)]
    return [*numbers, x < y, y >= x, x == y, paddle.logical_or(x > 0, y > 2)]


@case
def sizes_that_broadcast_in_one_run(draw: Draw) -> list[Tensor]:
    x = draw.input([2, 3, 3], dynamic=[0])
    y = draw.given(draw.array([1, 3, 3]), draw.array([3, 3, 3]))
    x, y = draw.choice((x, y), (y, x))
    both = paddle.logical_and(x > 0, y > 0)
    return [x - y, x < y, x == y, both, x @ y]


@case
def scalars(draw: Draw) -> list[Tensor]:
    dtype = draw.choice(*COMMON)
    x, y = (draw.input([], dtype, low=1, high=5) for _ in range(2))
    row = draw.input([4], dtype, dynamic=[0])
    return [
        x * y - row[1],
        row.sum() + x,
        row.max().unsqueeze(0),
        paddle.stack([x, row[0]]),
        paddle.where(x > y, x, y),
        paddle.full_like(x, 3),
        paddle.cumsum(x),
        paddle.gather(row, row.argmax()),
        x.expand([2]),
        x.tile([2, 1]),
        paddle.dot(row, row),
        row.min(keepdim=True),
    ]


@case(releases=PIR)
def backward_bounds(draw: Draw) -> list[Tensor]:
    """Also bounds that select nothing, so each part is joined to something."""
    x = draw.input([2, 5], draw.choice(*COMMON), low=-9, high=9, dynamic=[draw.int(0, 1)])
    step = draw.choice(-2, -1, -1, 1, 2)
    start, end = draw.int(-7, 6), draw.choice(-1, draw.int(-7, 6), 99 * step)
    bounds = [maybe_fed_list(draw, [bound]) for bound in (start, end, step)]
    part = paddle.strided_slice(x, [1], *bounds)
    key = slice(
        *(fed(draw, bound) if draw.int(0, 2) == 0 else bound for bound in (start, end, step))
    )
    return [paddle.concat([x, part], 1), paddle.static.setitem(x + x, (slice(None), key), 77)]


@case(releases=PIR)
def negative_indices(draw: Draw) -> list[Tensor]:
    x, axis = draw.input([3, 4, 3], draw.choice(*COMMON), low=-9, high=9, dynamic=[0]), draw.axis(3)
    index = draw.input([5], draw.choice(*INDICES), low=-3, high=2)
    return [
        paddle.gather(x, index, maybe_fed(draw, axis)),
        paddle.index_select(x, index, axis),
        paddle.gather_nd(x, paddle.stack([index, index.flip(0)], 1)),
        paddle.scatter_nd_add(x, index.unsqueeze(1), paddle.gather(x, index)),
        paddle.take_along_axis(x, index.reshape([1, 5, 1]).tile([3, 1, 3]), 1, broadcast=False),
        x[index[0]],
        x[:, index],
    ]


@case
def reductions_by_axes(draw: Draw) -> list[Tensor]:
    sizes = Sizes(draw, 1, 5)
    x, axes, keep = sizes.input(COMMON, -1.5, 1.5), sizes.axes(0) or None, draw.bool()
    numbers = [f(x, axes, keepdim=keep) for f in (paddle.sum, paddle.max, paddle.min, paddle.prod)]
    truths = [f(x > 0, axes, keep) for f in (paddle.all, paddle.any)]
    return [*numbers, *truths, paddle.mean(x.astype("float32"), axes, keep)]


@case
def tiles_of_several_axes(draw: Draw) -> Tensor:
    x = draw.input([2, 1, draw.int(1, 2), 3], dynamic=[0])
    return x.tile([draw.int(1, 2), 4, 16, 1])


@case
def places_from_a_negated_size(draw: Draw) -> list[Tensor]:
    x = draw.input([5, 4], dynamic=[0])
    size = paddle.shape(x)[0].astype("int32")
    back = size * -1 + draw.int(0, 1)
    return [
        x[back],
        x[back:],
        paddle.static.setitem(x, slice(back, None, 2), 7.0),
        back.clip(-1, 0),
    ]


@case
def triangles_of_a_column(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 1], "int32", low=1, high=5)
    return [paddle.tril(x, -3), paddle.triu(x, 1)]


@case
def sum_of_all_products(draw: Draw) -> Tensor:
    return paddle.einsum("ij,ij->", draw.input([2, 4]), draw.input([2, 4]))


@case
def axes_that_are_fed(draw: Draw) -> list[Tensor]:
    x, axis = draw.input([4, 6]), fed(draw, np.array([1]), "int32")
    number = draw.input([])
    return [*paddle.split(x, 2, axis), number.unsqueeze([axis - 1])]


@case
def fill_around_every_axis(draw: Draw) -> Tensor:
    return F.pad(draw.input([2, 2, 3, 2], dynamic=[0]), [1] * 8, value=-2.0)


@case
def number_filled_with_an_input(draw: Draw) -> Tensor:
    return paddle.full([], fed(draw, [2.5], "float32"))


@case
def more_indices_than_places(draw: Draw) -> Tensor:
    indices = draw.input([4, 3], "int64", low=0, high=2)
    return paddle.put_along_axis(
        draw.input([3, 3]), indices, draw.input([4, 3]), 0, broadcast=False
    )


@case
def last_element_by_a_tensor(draw: Draw) -> list[Tensor]:
    vector, table = draw.input([4], dynamic=draw.choice([], [0])), draw.weight([3, 4])
    fed, fixed = draw.given(np.array(-1), np.array(-2)), paddle.full([], -1, "int64")
    return [vector[fed], vector[fixed], table[fixed] * vector[0], table[fed]]


@case(releases=PIR)
def arithmetic_on_a_selection(draw: Draw) -> list[Tensor]:
    """The first run selects nothing, as when a detector finds no box."""
    x = draw.given(draw.array([3, 4], low=-2, high=-1), draw.array([3, 4], low=0.5))
    places = paddle.nonzero(x > 0).astype("float32") + 1
    function = draw.choice(paddle.add, paddle.subtract, paddle.multiply, paddle.divide)
    others = [draw.weight(shape, low=0.5) for shape in ([2], [1, 2], [1])]
    return [function(*draw.choice((places, y), (y, places))) for y in others]


@case
def sum_over_axes_of_one_operand(draw: Draw) -> Tensor:
    return paddle.einsum("ijk,jl->l", draw.input([2, 4, 3]), draw.input([4, 4]))
