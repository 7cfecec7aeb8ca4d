// The gradients of matrix algebra.

#include <algorithm>

#include "decompose/gradients/rules.h"
#include "decompose/tensors/diagonals.h"

namespace pirkit {
namespace {

/// The gradient of a factor, summed over the leading axes along which it was broadcast.
Expr summed_over_batches(Expr gradient, Expr factor, Expr other) {
  if (other.rank() == 2) return summed_to(gradient, factor, {});
  // Only the leading axes of the other factor can stretch this one.
  return summed_to(gradient, factor, {slice(other, {-2, -1}, {0, 0}, {1, 1})});
}

Expr matrix_product(Expr x, bool transposes_x, Expr y, bool transposes_y) {
  return apply("matmul", {x, y}, {{"transpose_x", transposes_x}, {"transpose_y", transposes_y}});
}

Exprs matmul_gradients(const Pullback& pullback) {
  const OpView& op = pullback.op;
  // A vector is a row on the left, and a column on the right.
  const bool is_row = op["x"].rank() == 1;
  const bool is_column = op["y"].rank() == 1;
  const Expr x = is_row ? unsqueeze(op["x"], {0}) : op["x"];
  const Expr y = is_column ? unsqueeze(op["y"], {1}) : op["y"];
  const bool transposes_x = !is_row && op.flag("transpose_x");
  const bool transposes_y = !is_column && op.flag("transpose_y");
  Expr gradient = with_rank(pullback.out_grad(), std::max(x.rank(), y.rank()) - is_row - is_column);
  if (is_column) gradient = unsqueeze(gradient, {-1});
  if (is_row) gradient = unsqueeze(gradient, {-2});

  Exprs gradients(2);
  if (pullback.wants("x")) {
    const Expr product = transposes_x ? matrix_product(y, transposes_y, gradient, true)
                                      : matrix_product(gradient, false, y, !transposes_y);
    gradients[0] = with_rank(summed_over_batches(product, x, y), op["x"].rank());
  }
  if (pullback.wants("y")) {
    const Expr product = transposes_y ? matrix_product(gradient, true, x, transposes_x)
                                      : matrix_product(x, !transposes_x, gradient, false);
    gradients[1] = squeeze(summed_over_batches(product, y, x), is_column ? Ints{1} : Ints{});
  }
  return gradients;
}

Exprs determinant_gradient(const Pullback& pullback) {
  const Expr factor = unsqueeze(pullback.out_grad() * pullback.out(), {-2, -1});
  const Expr x = pullback.op["x"];
  return {with_rank(factor, x.rank()) * swap_axes(apply("inverse", x), -2, -1)};
}

/// As in Paddle, the gradient is symmetric, although the op reads only one triangle.
Exprs cholesky_gradient(const Pullback& pullback) {
  const bool is_upper = pullback.op.flag("upper");
  const auto as_lower = [&](Expr x) { return is_upper ? swap_axes(x, -2, -1) : x; };
  const Expr factor = as_lower(pullback.out());
  const Expr product = matrix_product(factor, true, as_lower(pullback.out_grad()), false);
  const Expr offsets = diagonal_offsets(product);
  const Expr middle = where(offsets < 0, product, where(offsets == 0, product * 0.5, 0));
  const Expr inverse = apply("inverse", factor);
  const Expr gradient = matmul(matrix_product(inverse, true, middle, false), inverse);
  return {(gradient + swap_axes(gradient, -2, -1)) * 0.5};
}

/// For each pair of different places, 1 over the difference of `values` there; 0 on the diagonal.
Expr reciprocal_gaps(Expr values) {
  const Expr gaps = unsqueeze(values, {-2}) - unsqueeze(values, {-1});
  const Expr is_diagonal = diagonal_offsets(gaps) == 0;
  return where(is_diagonal, 0, 1 / where(is_diagonal, 1, gaps));
}

Exprs eigh_gradient(const Pullback& pullback) {
  const Expr vectors = pullback.results[1];
  Expr inner = apply("diag_embed", gradient_or_zeros(pullback.out_grad(), pullback.out()));
  if (const Expr of_vectors = pullback.gradients[1]; of_vectors.exists()) {
    inner =
        inner + matrix_product(vectors, true, of_vectors, false) * reciprocal_gaps(pullback.out());
  }
  return {matrix_product(matmul(vectors, inner), false, vectors, true)};
}

Exprs svd_gradient(const Pullback& pullback) {
  const Expr s = pullback.results[1];
  const Expr count = dim(s, -1);
  const auto leading = [&](Expr x, std::int64_t axis) { return narrow(x, axis, 0, count); };
  const Expr u = leading(pullback.results[0], -1);
  const Expr vh = leading(pullback.results[2], -2);
  const Expr row = unsqueeze(s, {-2});
  const Expr column = unsqueeze(s, {-1});
  Expr gradient = matmul(u * unsqueeze(gradient_or_zeros(pullback.gradients[1], s), {-2}), vh);
  // The gradients of U and of V each give two terms: a rotation within the span of the singular
  // vectors, and a part that is orthogonal to it.
  const auto turn = [&](Expr product) {
    return (product - swap_axes(product, -2, -1)) * reciprocal_gaps(s * s);
  };
  if (pullback.gradients[0].exists()) {
    const Expr of_u = leading(pullback.gradients[0], -1);
    const Expr within = matrix_product(u, true, of_u, false);
    gradient =
        gradient + matmul(matmul(u, turn(within) * row) + (of_u - matmul(u, within)) / row, vh);
  }
  if (pullback.gradients[2].exists()) {
    const Expr of_vh = leading(pullback.gradients[2], -2);
    const Expr within = matrix_product(vh, false, of_vh, true);
    const Expr outside = (of_vh - matrix_product(within, true, vh, false)) / column;
    gradient = gradient + matmul(u, matmul(turn(within) * column, vh) + outside);
  }
  return {gradient};
}

}  // namespace

GradientTable matrix_gradients() {
  return {
      {"matmul", matmul_gradients},    {"determinant", determinant_gradient},
      {"cholesky", cholesky_gradient}, {"eigh", eigh_gradient},
      {"svd", svd_gradient},
  };
}

}  // namespace pirkit
