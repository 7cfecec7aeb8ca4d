"""Factorizations and other ops that have no shape rule. Their results' shapes are outputs too."""

import numpy as np
import paddle

from ..draw import Draw, Tensor, case


def with_shapes(*values: Tensor) -> list[Tensor]:
    return [*values, *map(paddle.shape, values)]


def matrices(draw: Draw, rows: int, columns: int) -> Tensor:
    return draw.input([2, rows, columns], "float64", dynamic=[0] * draw.bool())


@case
def singular_values(draw: Draw) -> list[Tensor]:
    u, values, v = paddle.linalg.svd(matrices(draw, *draw.ints(2, 2, 4)), draw.bool())
    return [*with_shapes(values), paddle.shape(u), paddle.shape(v)]


@case
def qr_factors(draw: Draw) -> list[Tensor]:
    mode = draw.choice("reduced", "complete")
    return with_shapes(*paddle.linalg.qr(matrices(draw, *draw.ints(2, 2, 4)), mode))


@case
def symmetric_eigenvalues(draw: Draw) -> list[Tensor]:
    x, triangle = matrices(draw, 3, 3), draw.choice("L", "U")
    return with_shapes(paddle.linalg.eigh(x, triangle)[0], paddle.linalg.eigvalsh(x, triangle))


@case
def lu_factors(draw: Draw) -> list[Tensor]:
    packed, pivots = paddle.linalg.lu(matrices(draw, *draw.ints(2, 2, 4)))
    return with_shapes(*paddle.linalg.lu_unpack(packed, pivots))


@case
def least_squares(draw: Draw) -> list[Tensor]:
    driver = draw.choice("gels", "gelsy", "gelsd")
    results = paddle.linalg.lstsq(
        matrices(draw, 4, 3), draw.input([2, 4, 2], "float64"), None, driver
    )
    return with_shapes(results[0])


@case
def pooled_segments(draw: Draw) -> list[Tensor]:
    ids = draw.given(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 3]))
    pool = draw.choice(paddle.geometric.segment_sum, paddle.geometric.segment_max)
    return with_shapes(pool(draw.input([4, 3]), ids))


@case
def messages_along_edges(draw: Draw) -> list[Tensor]:
    source, target = (draw.input([5], "int64", low=0, high=2) for _ in range(2))
    reduction, size = draw.choice("sum", "mean", "max"), draw.choice(None, 6)
    x = draw.input([3, 2])
    return with_shapes(paddle.geometric.send_u_recv(x, source, target, reduction, size))
