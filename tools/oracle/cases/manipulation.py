"""Changes of shape, and joining, cutting, padding and reordering."""

import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, raw_op
from ..tensors import ANY, FLOATS, INDICES, NUMBERS, Sizes, fed, maybe_fed, maybe_fed_list


@case
def reshape(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2)
    x = sizes.input(ANY)
    last = paddle.shape(x)[-1]
    by_list = paddle.reshape(x, maybe_fed_list(draw, [0, 1, -1]))
    return by_list, paddle.reshape(x, [last, -1]), paddle.numel(x), paddle.shape(x)


@case
def flatten(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 5)
    first, last = sorted(draw.ints(2, 0, sizes.rank - 1))
    return paddle.flatten(sizes.input(NUMBERS), first, last - sizes.rank * draw.bool())


@case
def squeeze(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    axes = sizes.axes()
    for axis in axes:
        sizes.fix(axis, draw.choice(1, 1, 2))
    return paddle.squeeze(sizes.input(ANY), axes if sizes.dynamic else draw.choice(axes, None))


@case
def squeeze_to_varying_rank(draw: Draw) -> Tensor:
    x = draw.input([1, 3, 1, 1], dynamic=draw.choice([0], [2], [0, 2, 3]))
    return paddle.squeeze(x, draw.choice(None, [2, 3], [0, 1, -2]))


@case
def unsqueeze(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 0, 3)
    axes = [draw.axis(sizes.rank + 1 + i) for i in range(draw.int(1, 3))]
    return paddle.unsqueeze(sizes.input(ANY), maybe_fed_list(draw, axes))


@case
def transpose_and_flip(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, order = sizes.input(ANY), draw.random.permutation(sizes.rank).tolist()
    return paddle.transpose(x, order), paddle.flip(x, sizes.axes())


@case
def expand(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3)
    axis = sizes.axis()
    sizes.fix(axis, 1)
    target = [-1] * sizes.rank
    target[axis] = draw.int(1, 3)
    x = sizes.input(ANY)
    wide = paddle.expand(x, maybe_fed_list(draw, draw.ints(draw.int(0, 2), 1, 3) + target))
    return wide, paddle.expand_as(x, wide), paddle.broadcast_tensors([x, wide])


@case
def tile(draw: Draw) -> Tensor:
    repeats = maybe_fed_list(draw, draw.ints(draw.int(1, 4), 1, 3))
    return paddle.tile(Sizes(draw, 0, 3).input(ANY), repeats)


@case
def concat_and_stack(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw), draw.choice(*ANY)
    parts = [sizes.input([dtype]) for _ in range(draw.int(1, 3))]
    joined = paddle.concat(parts, maybe_fed(draw, sizes.axis()))
    return joined, paddle.stack(parts, draw.axis(sizes.rank + 1))


@case
def split(draw: Draw) -> Tensor:
    sizes = Sizes(draw, least=4)
    axis, x = sizes.axis(), sizes.input(ANY)
    sections = draw.random.permutation([1, 2, -1]).tolist()
    if draw.bool():
        sections = [size if size < 0 else maybe_fed(draw, size) for size in sections]
    halves = paddle.split(paddle.concat([x, x], axis), 2, maybe_fed(draw, axis))
    return paddle.split(x, sections, axis), halves


@case
def unbind(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    axis = sizes.axis()
    sizes.fix(axis, draw.int(1, 3))
    return draw.choice(paddle.unbind, paddle.unstack)(sizes.input(NUMBERS), axis)


@case
def roll(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, axes = sizes.input(NUMBERS), sizes.axes()
    shifts = draw.ints(len(axes), -9, 9)
    return paddle.roll(x, fed(draw, shifts) if draw.bool() else shifts, axes), paddle.roll(
        x, shifts[0]
    )


@case
def pad(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    return F.pad(sizes.input(NUMBERS), draw.ints(2 * sizes.rank, 0, 2), value=draw.int(-2, 2))


@case
def pad_spatial(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 3, 5, least=3)
    layouts = {3: ("NCL", "NLC"), 4: ("NCHW", "NHWC"), 5: ("NCDHW", "NDHWC")}[sizes.rank]
    amounts = draw.ints(2 * (sizes.rank - 2), 0, 2)
    given = fed(draw, amounts, "int32") if draw.int(0, 2) == 0 else amounts
    mode = draw.choice("constant", "reflect", "replicate", "circular")
    return F.pad(sizes.input(NUMBERS), given, mode, draw.float(-2, 2), draw.choice(*layouts))


@case
def repeat_interleave(draw: Draw) -> Tensor:
    sizes = Sizes(draw)
    x, axis = sizes.input(NUMBERS), sizes.axis()
    dtype = draw.choice(*INDICES)
    counts = draw.given(*(draw.array([dims[axis]], dtype, 0, 3) for dims in sizes.runs()))
    evenly = paddle.repeat_interleave(x, draw.int(1, 3), draw.choice(axis, None))
    return evenly, paddle.repeat_interleave(x, counts, axis)


@case
def frames(draw: Draw) -> Tensor:
    x, axis, hop = Sizes(draw, 1, 3, least=5).input(NUMBERS), draw.choice(0, -1), draw.int(1, 3)
    framed = paddle.signal.frame(x, draw.int(1, 4), hop, axis)
    return framed, paddle.signal.overlap_add(framed, hop, axis)


@case
def triangles(draw: Draw) -> Tensor:
    return draw.choice(paddle.tril, paddle.triu)(Sizes(draw, 2).input(ANY), draw.int(-3, 3))


@case
def diag(draw: Draw) -> Tensor:
    x = Sizes(draw, 1, 2, least=3).input(NUMBERS)
    return paddle.diag(x, draw.int(-2, 2), draw.int(-1, 1))


@case
def diagonals(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2, least=3)
    x, offset, (first, second, *_) = sizes.input(NUMBERS), draw.int(-2, 2), sizes.axes(2)
    diagonal = paddle.diagonal(x, offset, first, second)
    embedded = paddle.diag_embed(diagonal, offset, first, second)
    return diagonal, embedded, paddle.trace(x, offset, first, second)


@case
def diagonal_scatter(draw: Draw) -> Tensor:
    shape, offset = draw.ints(3, 3, 5), draw.int(-2, 2)
    first, second = draw.random.permutation(3)[:2].tolist()
    x = draw.input(shape)
    return paddle.diagonal_scatter(
        x, paddle.diagonal(x, offset, first, second) * 2, offset, first, second
    )


@case(releases=["3.3.1"])
def empty_tensors(draw: Draw) -> Tensor:
    """The first run selects no rows at all."""
    x = draw.given(draw.array([3, 4, 2], low=-2, high=-1), draw.array([4, 4, 2], low=0))
    rows = paddle.gather(x, paddle.nonzero(x[:, 0, 0] > 0).flatten())
    return [
        rows.flatten(1),
        rows.flatten(0, 1),
        rows.reshape([-1, 8]),
        paddle.concat([rows, x]),
        paddle.tile(rows, [2, 1, 1]),
        paddle.flip(rows, 0),
        paddle.roll(rows, 1, 0),
        paddle.sum(rows.astype(draw.choice(*FLOATS, "int64")), 0),
        paddle.any(rows > 0),
        paddle.all(rows > 0),
        paddle.argsort(rows, 0),
        paddle.cumprod(rows, 0),
        paddle.is_empty(rows),
    ]


@case(releases=["3.3.1"])
def sum_over_an_empty_axis(draw: Draw) -> list[Tensor]:
    x = draw.input([3, 4], draw.choice(*FLOATS, "int32"))
    return [x + x[:, 2:2].sum(), x + x[:, 1:1].sum(1, keepdim=True)]


@case(releases=["3.3.1"])
def narrow_dtypes(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2, 3, least=2)
    x = sizes.input(["int32"], 0, 100).astype(draw.choice("uint8", "int16", "int8", "float16"))
    moves = [
        lambda: paddle.concat([x, x], -1)[..., 1:],
        lambda: paddle.stack([x, x]).flatten(1),
        lambda: paddle.transpose(x, list(range(sizes.rank))[::-1]),
        lambda: paddle.gather(x, fed(draw, [1, 0])),
        lambda: paddle.sum(x, sizes.axis()),
        lambda: paddle.argmax(x, sizes.axis()),
        lambda: paddle.full_like(x, 7),
        lambda: paddle.static.setitem(x, 0, 3),
    ]
    return draw.choice(*moves)().astype("float32")


@case(releases=["3.3.1"])
def fill_diagonal(draw: Draw) -> Tensor:
    x = draw.input([draw.int(2, 9), draw.int(2, 4)], dynamic=[0])
    return paddle._C_ops.fill_diagonal(x, draw.float(-2, 2), draw.int(-1, 1), draw.bool())


@case(releases=LEGACY)
def partial_columns(draw: Draw) -> Tensor:
    parts = [draw.input([2, 5], dynamic=[0]) for _ in range(2)]
    window = {"start_index": draw.int(0, 2), "length": draw.choice(-1, 1, 3)}
    return raw_op(
        draw.choice("partial_concat", "partial_sum"), {"X": parts}, {"Out": "float32"}, **window
    )
