"""Matrix factorisations, and the special functions that take a loop or a series.

The sign of a singular vector or an eigenvector is free, so those cases give what does not depend
on it: magnitudes, and the products that the factors must satisfy.
"""

import numpy as np
import paddle
import paddle.nn.functional as F

from ..draw import Draw, Tensor, case
from ..raw import NEWEST, PIR


def matrices(draw: Draw, is_square: bool = False) -> Tensor:
    rows = draw.int(1, 5)
    shape = [*draw.choice([], [2], [2, 1]), rows, rows if is_square else draw.int(1, 5)]
    dynamic = draw.choice([], [-2, -1], [0] if len(shape) > 2 else [])
    return draw.input(shape, draw.choice("float32", "float64"), dynamic=dynamic)


def of_low_rank(draw: Draw, shape: list[int]) -> Tensor:
    """Whole numbers, so that the rank is exact."""
    inner = draw.int(0, min(shape[-2:]))
    left, right = [*shape[:-1], inner], [*shape[:-2], inner, shape[-1]]
    products = (draw.array(left, "int64") @ draw.array(right, "int64") for _ in range(2))
    return draw.given(*(product.astype("float64") for product in products))


def gram(x: Tensor) -> Tensor:
    return paddle.matmul(x, x, transpose_x=True)


@case
def qr(draw: Draw) -> list[Tensor]:
    return list(paddle.linalg.qr(matrices(draw), draw.choice("reduced", "complete")))


@case
def qr_of_low_rank(draw: Draw) -> list[Tensor]:
    q, r = paddle.linalg.qr(of_low_rank(draw, draw.ints(2, 1, 4)))
    return [q @ r + 1, gram(q)]


@case
def lu(draw: Draw) -> list[Tensor]:
    factors, pivots, infos = paddle.linalg.lu(matrices(draw), get_infos=True)
    return [factors, pivots, infos.flatten(), *paddle.linalg.lu_unpack(factors, pivots)]


@case(releases=NEWEST)
def lu_solve(draw: Draw) -> Tensor:
    factors, pivots = paddle.linalg.lu(draw.input([2, 3, 3], "float64"))
    right = draw.input([2, 3, 2], "float64")
    return paddle.linalg.lu_solve(right, factors, pivots, draw.choice("N", "T"))


@case
def svd(draw: Draw) -> list[Tensor]:
    u, s, vh = paddle.linalg.svd(matrices(draw))
    return [s, u * u, vh * vh, (u * s.unsqueeze(-2)) @ vh, u @ vh]


@case
def full_svd_of_low_rank(draw: Draw) -> list[Tensor]:
    shape = [2, *draw.ints(2, 1, 5)]
    count = min(shape[1:])
    u, s, vh = paddle.linalg.svd(of_low_rank(draw, shape), full_matrices=True)
    product = (u[:, :, :count] * s.unsqueeze(-2)) @ vh[:, :count]
    return [s + 1, gram(u), gram(vh), product + 1]


@case(releases=PIR)
def svdvals(draw: Draw) -> Tensor:
    return paddle.linalg.svdvals(matrices(draw))


@case
def eigh(draw: Draw) -> list[Tensor]:
    x, triangle = matrices(draw, is_square=True), draw.choice("L", "U")
    values, vectors = paddle.linalg.eigh(x, triangle)
    product = paddle.matmul(vectors * values.unsqueeze(-2), vectors, transpose_y=True)
    return [values, vectors * vectors, product, paddle.linalg.eigvalsh(x, triangle)]


@case(releases=NEWEST)
def complex_factorizations(draw: Draw) -> list[Tensor]:
    z = paddle.as_complex(draw.input([2, 3, 3, 2], "float64"))
    values, vectors = paddle.linalg.eigh(z)
    u, s, vh = paddle.linalg.svd(z)
    return [values, vectors.abs(), s, *map(paddle.as_real, [u @ vh, *paddle.linalg.qr(z)])]


@case
def pseudo_inverse(draw: Draw) -> Tensor:
    return paddle.linalg.pinv(of_low_rank(draw, draw.ints(2, 2, 5)), rcond=1e-9)


@case
def matrix_rank(draw: Draw) -> list[Tensor]:
    x = of_low_rank(draw, [2, *draw.ints(2, 1, 5)])
    tolerances = draw.input([2], "float64", low=0.1, high=3)
    rank = paddle.linalg.matrix_rank
    return [rank(x, tol=0.7), rank(x, tol=tolerances), rank(gram(x), tol=0.3, hermitian=True)]


@case
def least_squares(draw: Draw) -> list[Tensor]:
    batch, rows, driver = (
        draw.choice([], [2]),
        draw.int(2, 5),
        draw.choice("gels", "gelsy", "gelsd"),
    )
    x, y = (draw.input([*batch, rows, size], "float64") for size in (draw.int(2, 5), 2))
    solution, residuals, _, values = paddle.linalg.lstsq(x, y, driver=driver)
    return [solution, residuals.sum() + 1, values] if driver == "gelsd" else [solution]


@case
def polygamma(draw: Draw) -> Tensor:
    # One of the poles would dwarf all other values.
    values = draw.array([3, 4], "int64", -4, 30) + draw.array([3, 4], "float64", 0.2, 0.8)
    x = draw.given(values.astype(draw.choice("float32", "float64")))
    return paddle.polygamma(x, draw.int(1, 5))


@case(releases=PIR)
def incomplete_gamma(draw: Draw) -> list[Tensor]:
    most = draw.choice(1, 8, 300)
    dtype = draw.choice("float32", "float64")
    a, x = (draw.input([3, 4], dtype, low=most / 2, high=most, dynamic=[0]) for _ in range(2))
    edges = draw.given(np.array([0, 1e-3, 1, 1e4], dtype))
    return [paddle.gammaincc(a, x), paddle.gammaincc(a[0], edges)]


@case
def average_pool_in_float64(draw: Draw) -> list[Tensor]:
    x = draw.input([1, 2, 6, 7], "float64", dynamic=[0, 3])
    return [F.avg_pool2d(x, 3, 2, 1, exclusive=draw.bool()), F.adaptive_avg_pool2d(x, [2, 3])]
