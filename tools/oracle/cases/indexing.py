"""Reading and writing by bounds, indices and masks."""

import numpy as np
import paddle

from ..draw import Draw, Tensor, case
from ..raw import PIR, is_legacy
from ..tensors import ANY, FLOATS, INDICES, NUMBERS, Sizes, fed, maybe_fed, maybe_fed_list


def draw_key(draw: Draw, sizes: Sizes) -> tuple[object, ...]:
    """A subscript of numbers, slices and new axes that selects something."""
    key: list[object] = []
    for size in sizes.dims[: draw.int(1, sizes.rank)]:
        low, high = draw.choice(None, 0, 1, -size, 1 - size), draw.choice(None, size, -1, 99)
        backwards = slice(draw.choice(None, -1, size - 2), draw.choice(None, 0), -draw.int(1, 2))
        forwards = slice(low, high, draw.choice(None, None, 2))
        key.append(draw.choice(draw.axis(size), forwards, forwards, backwards, slice(None)))
        if draw.int(0, 4) == 0:
            key.insert(-1, None)
    return tuple(key)


def indices(draw: Draw, shape: list[int], size: int) -> Tensor:
    return draw.input(shape, draw.choice(*INDICES), low=0, high=size - 1)


@case
def getitem(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3, least=3)
    x = sizes.input(NUMBERS)
    return (x + x)[draw_key(draw, sizes)], x[fed(draw, draw.axis(3))]


@case
def slice_bounds(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=3)
    axes = sizes.axes()
    starts, ends = (maybe_fed_list(draw, draw.ints(len(axes), *span)) for span in [(-9, 2), (3, 9)])
    return paddle.slice(sizes.input(ANY), axes, starts, ends)


@case
def strided_slice(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 2, least=2)
    axes = [axis % sizes.rank for axis in sizes.axes()]
    steps = [draw.choice(-2, -1, 1, 2) for _ in axes]
    # From a start past the last element, Paddle 2 may read on beyond the tensor.
    starts = [draw.int(-8, sizes.dims[axis] - 1 if is_legacy() else 8) for axis in axes]
    bounds = starts, draw.ints(len(axes), -8, 8), steps
    return paddle.strided_slice(
        sizes.input(NUMBERS), axes, *(maybe_fed_list(draw, each) for each in bounds)
    )


@case
def crop(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=3)
    shape = [draw.choice(1, 2, -1) for _ in sizes.dims]
    offsets = maybe_fed_list(draw, draw.ints(sizes.rank, 0, 1))
    return paddle.crop(sizes.input(NUMBERS), shape, offsets)


@case
def setitem(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 1, 3, least=3), draw.choice(*NUMBERS)
    x, key = sizes.input([dtype]), draw_key(draw, sizes)
    single = draw.input([1], dtype)
    values = draw.choice(draw.int(-9, 9), (x * single)[key], single)
    return paddle.static.setitem(x + single, key, values)


@case
def setitem_fed_bounds(draw: Draw) -> Tensor:
    x = Sizes(draw, 2, 3, least=3).input()
    start, end = (fed(draw, draw.int(-4, 4)) for _ in range(2))
    spanned = paddle.static.setitem(x + x, (slice(None), slice(start, end)), 7)
    return spanned, paddle.static.setitem(x * x, fed(draw, draw.axis(3)), x[0])


@case
def gather(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, axis = sizes.input(NUMBERS), sizes.axis()
    picked = indices(draw, draw.choice([], [3], [3, 1]), sizes.dims[axis])
    selected = paddle.index_select(x, indices(draw, [4], sizes.dims[axis]), axis)
    return paddle.gather(x, picked, maybe_fed(draw, axis % sizes.rank)), selected


@case
def gather_nd_and_scatter_nd(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=2)
    x = sizes.input(NUMBERS)
    coordinates = indices(draw, [*draw.ints(draw.int(1, 2), 1, 4), draw.int(1, sizes.rank)], 2)
    picked = paddle.gather_nd(x, coordinates)
    return picked, paddle.scatter_nd_add(x, coordinates, picked * picked)


@case
def take_along_axis(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=2)
    x, axis = sizes.input(NUMBERS), sizes.axis()
    sizes.fix(axis, draw.int(1, 4))
    return paddle.take_along_axis(x, sizes.input(INDICES, 0, 1), axis, broadcast=False)


@case
def put_along_axis(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 1, 3, least=2), draw.choice(*FLOATS)
    sizes.dynamic = []
    x, axis = sizes.input([dtype]), sizes.axis()
    sizes.fix(axis, draw.int(1, 4))
    reduce = draw.choice("assign", "add", "mul", "mean", "amax", "amin")
    places, values = sizes.input(INDICES, 0, 1), sizes.input([dtype])
    return paddle.put_along_axis(x, places, values, axis, reduce, draw.bool(), draw.bool())


@case
def index_sample_and_multiplex(draw: Draw) -> Tensor:
    x, y = (draw.input([3, 4], dynamic=[0]) for _ in range(2))
    places = draw.input([3, 2], draw.choice(*INDICES), low=0, high=3, dynamic=[0])
    choices = draw.input([3, 1], "int32", low=0, high=1, dynamic=[0])
    return paddle.index_sample(x, places), paddle.multiplex([x, y], choices)


@case
def scatter(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, least=2), draw.choice(*NUMBERS)
    x, rows = sizes.input([dtype]), indices(draw, draw.choice([4], [4, 1]), sizes.dims[0])
    sizes.fix(0, 4)
    return paddle.scatter(x, rows, sizes.input([dtype]), draw.bool())


@case
def index_add(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, least=2), draw.choice(*NUMBERS)
    x, axis = sizes.input([dtype]), sizes.axis()
    places = fed(draw, draw.random.permutation(sizes.dims[axis])[:2], draw.choice(*INDICES))
    sizes.fix(axis, 2)
    return paddle.index_add(x, places, axis, sizes.input([dtype]))


@case(releases=PIR)
def index_put(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 1, 3, least=2), draw.choice(*NUMBERS)
    x, accumulate = sizes.input([dtype]), draw.bool()
    count = draw.int(1, sizes.rank)
    places = [draw.input(draw.choice([3], [2, 1]), "int64", low=-2, high=1) for _ in range(count)]
    mask = draw.given(*(draw.array(dims[:count], "bool") for dims in sizes.runs()))
    value = draw.input([1], dtype)
    # Paddle would start the second run from the first one's result, if that were an output.
    return [paddle.index_put(x, key, value, accumulate) * 2 for key in (places, [mask])]


@case
def masks(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw), draw.choice(*NUMBERS)
    x, y, mask = sizes.input([dtype], -1, 1), sizes.input([dtype]), sizes.input(["bool"])
    filled = paddle.masked_fill(x, mask, draw.int(-3, 3))
    return paddle.where(mask, x, y), filled, paddle.masked_select(x, mask), paddle.nonzero(x)


@case
def shard_index(draw: Draw) -> Tensor:
    labels = draw.input([4, 1], draw.choice(*INDICES), low=0, high=19, dynamic=[0])
    return paddle.shard_index(labels, 20, draw.int(2, 6), draw.int(0, 1), draw.int(-3, -1))


@case
def segment_pool(draw: Draw) -> Tensor:
    pool = getattr(paddle.geometric, "segment_" + draw.choice("sum", "mean", "max", "min"))
    return pool(draw.input([6, 3]), fed(draw, np.sort(draw.ints(6, 0, 4)), draw.choice(*INDICES)))


@case
def graph_messages(draw: Draw) -> Tensor:
    nodes, edges = draw.input([4, 3], dynamic=[0]), draw.input([6, draw.choice(1, 3)])
    source, target = (draw.input([6], "int64", low=0, high=3) for _ in range(2))
    pool, join = draw.choice("sum", "mean", "max", "min"), draw.choice("add", "mul")
    return [
        paddle.geometric.send_u_recv(nodes, source, target, pool, draw.choice(None, 7)),
        paddle.geometric.send_ue_recv(nodes, edges, source, target, join, pool),
        paddle.geometric.send_uv(nodes, nodes, source, target, join),
    ]
