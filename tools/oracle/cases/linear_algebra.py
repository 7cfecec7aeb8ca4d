"""Products, linear systems, complex numbers and Fourier transforms."""

import numpy as np
import paddle

from ..draw import Draw, Tensor, case
from ..raw import PIR
from ..tensors import FLOATS, NUMBERS, Sizes, complex_input

EQUATIONS = (
    "ij,jk->ik",
    "bij,bjk",
    "bhid,bhjd->bhij",
    "ij,ij->",
    "i,j->ji",
    "ijk->kj",
    "ii->i",
    "iij,jk->ki",
    "ij,jk,kl->li",
    "ijk,jl->l",
    "...ij,...jk->...ik",
    "i...,i...",
)


def square_matrices(draw: Draw, dtype: str, *, positive: bool = False) -> list[np.ndarray]:
    """Well conditioned, for both runs. Unless they are positive definite they need pivoting."""
    batch, size = draw.ints(draw.int(0, 2), 1, 3), draw.int(1, 5)
    runs = []
    for n in (size, size + draw.bool()):
        values = draw.array([*batch, n, n], dtype, -1, 1) + (n + 1) * np.eye(n, dtype=dtype)
        symmetric, shuffled = (
            values + values.swapaxes(-1, -2),
            values[..., draw.random.permutation(n), :],
        )
        runs.append(np.ascontiguousarray(symmetric if positive else shuffled))
    return runs


def right_sides(draw: Draw, matrices: list[np.ndarray]) -> Tensor:
    first = draw.choice(0, -2)
    return draw.given(*(draw.array([*a.shape[first:-1], 7], str(a.dtype)) for a in matrices))


@case
def einsum(draw: Draw) -> Tensor:
    equation, dtype = draw.choice(*EQUATIONS), draw.choice(*FLOATS)
    size_of = {label: draw.int(2, 4) for label in "bhdijklpq"}
    grown = draw.choice(*size_of)
    operands = []
    for labels in equation.split("->")[0].split(","):
        spelled = labels.replace("...", draw.choice("pq", "q"))
        dynamic = [axis for axis, label in enumerate(spelled) if label == grown]
        operands.append(draw.input([size_of[label] for label in spelled], dtype, dynamic=dynamic))
    return paddle.einsum(equation, *operands)


@case
def dot_and_kron(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw, 1, 2), draw.choice(*NUMBERS)
    x, y = sizes.input([dtype]), sizes.input([dtype])
    return paddle.dot(x, y), paddle.kron(x, Sizes(draw, 1, 3).input([dtype]))


@case
def cross(draw: Draw) -> Tensor:
    sizes, dtype = Sizes(draw), draw.choice(*NUMBERS)
    axis = sizes.axis()
    sizes.fix(axis, 3)
    x, y = sizes.input([dtype]), sizes.input([dtype])
    return paddle.cross(x, y, axis if sizes.dynamic else draw.choice(axis, 9))


@case
def multi_dot(draw: Draw) -> Tensor:
    first, last = draw.choice([3], [2, 3]), draw.choice([4], [4, 2])
    return paddle.linalg.multi_dot([draw.input(shape) for shape in (first, [3, 4], last)])


@case
def determinants(draw: Draw) -> Tensor:
    a = draw.given(*square_matrices(draw, draw.choice(*FLOATS)))
    return paddle.linalg.det(a), paddle.linalg.slogdet(a)


@case
def inverse_and_power(draw: Draw) -> Tensor:
    a = draw.given(*square_matrices(draw, draw.choice(*FLOATS)))
    if -1 in a.shape:  # Which Paddle's matrix_power does not take.
        return paddle.inverse(a)
    return paddle.inverse(a), paddle.linalg.matrix_power(a, draw.int(-3, 6))


@case
def solve(draw: Draw) -> Tensor:
    matrices = square_matrices(draw, draw.choice(*FLOATS))
    vectors = draw.given(*(draw.array(a.shape[:-1], str(a.dtype)) for a in matrices))
    a = draw.given(*matrices)
    return paddle.linalg.solve(a, vectors), paddle.linalg.solve(a, right_sides(draw, matrices))


@case
def triangular_systems(draw: Draw) -> Tensor:
    matrices = square_matrices(draw, draw.choice(*FLOATS), positive=True)
    a, b, upper = draw.given(*matrices), right_sides(draw, matrices), draw.bool()
    factor = paddle.linalg.cholesky(a, upper)
    solved = paddle.linalg.triangular_solve(a, b, upper, draw.bool(), draw.bool())
    return factor, solved, paddle.linalg.cholesky_solve(b, factor, upper)


@case(releases=PIR)
def complex_arithmetic(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 2, 3)
    a, b = complex_input(sizes), complex_input(sizes)
    results = [a + b, a - b, a * b, a / b, a.conj(), a * 2.0, paddle.matmul(a, b, transpose_y=True)]
    results += [a.sum(sizes.axis()), paddle.concat([a, b], sizes.axis())[1:], paddle.flip(a, 0)]
    return [paddle.as_real(z) for z in results], a.abs(), a.angle(), a.real(), a.imag()


@case
def fourier(draw: Draw) -> Tensor:
    sizes = Sizes(draw, 1, 3, least=3)
    axes, norm = sizes.axes(), draw.choice("backward", "forward", "ortho")
    lengths = draw.choice(None, draw.ints(len(axes), 2, 8))
    name = draw.choice("fftn", "ifftn", "rfftn", "ihfftn", "irfftn", "hfftn")
    is_real = name in ("rfftn", "ihfftn") or draw.bool()
    if lengths:
        sizes.dynamic = []  # Paddle resizes the signal by its declared sizes.
    x = sizes.input() if is_real else complex_input(sizes)
    y = getattr(paddle.fft, name)(x, lengths, axes, norm)
    return y if name in ("irfftn", "hfftn") else paddle.as_real(y)


@case
def stft(draw: Draw) -> Tensor:
    size = draw.choice(8, 10, 400)
    signal = draw.input([2, 3 * size], dynamic=[0])
    options = {"center": draw.bool(), "normalized": draw.bool(), "onesided": draw.bool()}
    return paddle.as_real(paddle.signal.stft(signal, size, size // 2, size - 2, **options))


@case(releases=["3.3.1"])
def baddbmm(draw: Draw) -> Tensor:
    batch, rows, inner, columns = draw.ints(4, 1, 4)
    dtype = draw.choice("float32", *FLOATS)
    x = draw.input([batch, rows, inner], dtype)
    y = draw.input([batch, inner, columns], dtype)
    added = draw.input([draw.choice(size, 1) for size in (batch, rows, columns)], dtype)
    beta, alpha = (draw.choice(0.0, 1.0, draw.float(-2, 2)) for _ in range(2))
    return paddle.baddbmm(added, x, y, beta, alpha)
