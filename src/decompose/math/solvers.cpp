// Determinants, inverses, triangular factors and linear systems. Each is a loop over the columns.

#include <algorithm>

#include "decompose/math/matrices.h"
#include "decompose/tensors/diagonals.h"

namespace pirkit {
namespace {

/// `a` and `b` with their leading axes broadcast together.
Exprs with_one_batch(Expr a, Expr b) {
  a = broadcast(a, {shape_of(b, 0, -2), 1, 1});
  return {a, broadcast(b, {shape_of(a, 0, -2), 1, 1})};
}

struct Eliminated {
  Expr matrices;  // The identity in the square on the left.
  Expr determinants;
};

/// Gauss-Jordan elimination with partial pivoting.
Eliminated eliminate(Expr matrices) {
  ExprBuilder& b = matrices.builder();
  const Expr rows = row_numbers(matrices);
  const auto step = [&](Expr k, const Exprs& carried) {
    const auto [best, swapped] = Pivoted(carried[0], k);
    const Expr pivot = column_of(row_of(swapped, k), k);
    const Expr unit_row = row_of(swapped, k) / pivot;
    // After a pivot of 0 the matrix is all NaN, but its determinant is known.
    const Expr determinant =
        where(carried[1] == 0, 0, carried[1] * where(best == k, pivot, -pivot));
    return Exprs{where(rows == k, unit_row, swapped - column_of(swapped, k) * unit_row),
                 determinant};
  };
  const Expr ones = b.full({shape_of(matrices, 0, -2), 1, 1}, 1, matrices.dtype());
  const Exprs done = for_each_column(dim(matrices, -2), {matrices, ones}, step);
  return {done[0], squeeze(done[1], {-2, -1})};
}

Expr solve(Expr a, Expr b) {
  const Expr augmented = concat(with_one_batch(a, b), -1);
  return narrow(eliminate(augmented).matrices, -1, dim(a, -1), kEnd);
}

Expr identity_like(Expr matrices) {
  return cast(diagonal_offsets(matrices) == 0, matrices.dtype());
}

Expr inverse(Expr matrices) {
  return assume(solve(matrices, identity_like(matrices)), Ints(matrices.dims()));
}

Exprs decompose_det(const OpView& op) {
  return {eliminate(op["x"]).determinants};
}

Exprs decompose_inverse(const OpView& op) {
  return {inverse(op["x"])};
}

/// As in NumPy, `b` holds vectors if it is one, or has the shape of `a` without the last axis.
bool holds_vectors(Expr a, Expr b) {
  if (b.rank() != a.rank() - 1 || b.rank() == 1) return b.rank() == 1;
  const Ints rows(a.dims().begin(), a.dims().end() - 1);
  const auto may_be_equal = [](std::int64_t x, std::int64_t y) {
    return x == y || x == kDynamic || y == kDynamic;
  };
  if (b.dims() != rows && std::ranges::equal(b.dims(), rows, may_be_equal)) {
    refuse("whether its right side holds vectors or matrices depends on sizes at run time");
  }
  return b.dims() == rows;
}

Exprs decompose_solve(const OpView& op) {
  const Expr a = op["x"];
  const Expr b = op["y"];
  if (!holds_vectors(a, b)) return {solve(a, b)};
  return {squeeze(solve(a, unsqueeze(b, {-1})), {-1})};
}

Exprs decompose_triangular_solve(const OpView& op) {
  const bool is_transposed = op.flag("transpose");
  const bool is_upper = op.flag("upper") != is_transposed;
  const Expr a = is_transposed ? swap_axes(op["x"], -2, -1) : op["x"];
  const Expr size = dim(a, -1);
  const Expr rows = row_numbers(a);
  const auto substitute = [&](Expr trip, const Exprs& carried) {
    const Expr k = is_upper ? size - 1 - trip : trip;
    const Expr column = column_of(a, k);
    Expr solved = row_of(carried[0], k);
    if (!op.flag("unitriangular")) solved = solved / row_of(column, k);
    const Expr rest =
        where(is_upper ? rows < k : rows > k, carried[0] - column * solved, carried[0]);
    return Exprs{where(rows == k, solved, rest)};
  };
  return {for_each_column(size, {with_one_batch(a, op["y"])[1]}, substitute)[0]};
}

/// It reads only the triangle that it gives.
Exprs decompose_cholesky(const OpView& op) {
  const bool is_upper = op.flag("upper");
  const Expr a = is_upper ? swap_axes(op["x"], -2, -1) : op["x"];
  const Expr rows = row_numbers(a);
  const Expr columns = positions(a, -1);
  const auto step = [&](Expr k, const Exprs& carried) {
    const Expr column = column_of(carried[0], k);
    const Expr factor = where(rows < k, 0, column / sqrt(row_of(column, k)));
    return Exprs{where(columns == k, factor,
                       carried[0] - factor * where(columns > k, swap_axes(factor, -2, -1), 0))};
  };
  const Expr lower = for_each_column(dim(a, -1), {a}, step)[0];
  return {is_upper ? swap_axes(lower, -2, -1) : lower};
}

Exprs decompose_qr(const OpView& op) {
  const Expr x = op["x"];
  const Householder factored(x);
  const Expr kept = op.text("mode") == "complete" ? dim(x, -2) : shorter_side(x);
  const Expr q = op.text("mode") == "r" ? op.builder().full({0}, 0, x.dtype()) : factored.q(kept);
  return {q, narrow(factored.r, -2, 0, kept)};
}

/// L below the diagonal and U from it on, the rows that were picked, and the first pivot that is 0.
/// The last two count from 1.
Exprs decompose_lu(const OpView& op) {
  if (!op.flag("pivot")) refuse("it does not pivot, which Paddle cannot do on a CPU");
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  const Expr rows = row_numbers(x);
  const Expr columns = positions(x, -1);
  const Expr count = shorter_side(x);
  const auto step = [&](Expr k, const Exprs& carried) {
    const auto [best, swapped] = Pivoted(carried[0], k);
    const Expr pivot = column_of(row_of(swapped, k), k);
    const Expr multiples = where(rows > k, column_of(swapped, k) / where(pivot == 0, 1, pivot), 0);
    const Expr rest = swapped - multiples * where(columns > k, row_of(swapped, k), 0);
    return Exprs{where(rows > k && columns == k, multiples, rest),
                 where(b.range(0, count) == k, squeeze(best, {-1}) + 1, carried[1]),
                 where(carried[2] == 0 && squeeze(pivot, {-2, -1}) == 0, k + 1, carried[2])};
  };
  const Expr batch = shape_of(x, 0, -2);
  const Exprs initial = {x, b.full({batch, count}, 0, b.index_dtype()),
                         b.full(batch, 0, b.index_dtype())};
  Exprs results = for_each_column(count, initial, step);
  // For a single matrix, Paddle 2 gives a vector of one number.
  if (op.is_used("infos") && x.rank() == 2)
    results[2] = with_rank(results[2], op.result_type(2).rank());
  return results;
}

/// The matrices that put the rows of a product of L and U back in their order.
Expr permutation_of(Expr factors, Expr pivots) {
  const auto swap = [&](Expr k, const Exprs& carried) {
    const Expr other = unsqueeze(to_index(gather(pivots, at_least_1d(k), -1)), {-1}) - 1;
    return Exprs{with_rows_swapped(carried[0], k, other)};
  };
  const Expr identity = identities(factors, dim(factors, -2), dim(factors, -2));
  return swap_axes(for_each_column(dim(pivots, -1), {identity}, swap)[0], -2, -1);
}

Exprs decompose_lu_unpack(const OpView& op) {
  const Expr x = op["x"];
  const Expr offsets = diagonal_offsets(x);
  const Expr lower = where(offsets < 0, x, cast(offsets == 0, x.dtype()));
  Exprs results = {permutation_of(x, op["y"]), narrow(lower, -1, 0, shorter_side(x)),
                   narrow(where(offsets < 0, 0, x), -2, 0, shorter_side(x))};
  if (!op.flag("unpack_pivots")) results[0] = {};
  if (!op.flag("unpack_ludata")) results.resize(1);
  return results;
}

Exprs decompose_lu_solve(const OpView& op) {
  const bool is_transposed = op.text("trans") != "N";
  const auto substitute = [&](Expr right, bool is_upper) {
    return apply("triangular_solve", {op["lu"], right},
                 {{"upper", is_upper}, {"transpose", is_transposed}, {"unitriangular", !is_upper}});
  };
  const Expr permutation = permutation_of(op["lu"], op["pivots"]);
  if (is_transposed) return {matmul(permutation, substitute(substitute(op["b"], true), false))};
  return {substitute(substitute(matmul(adjoint(permutation), op["b"]), false), true)};
}

Exprs decompose_matrix_power(const OpView& op) {
  const Expr x = op["x"];
  std::int64_t exponent = op.integer("n");
  if (exponent == 0) return {expand(identity_like(x), shape_of(x))};
  Expr power;
  for (Expr square = exponent < 0 ? inverse(x) : x; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = power.exists() ? matmul(power, square) : square;
    square = matmul(square, square);
  }
  return {power};
}

}  // namespace

RewriteTable solvers_decompositions() {
  return {
      {"det", decompose_det},
      {"inverse", decompose_inverse},
      {"solve", decompose_solve},
      {"triangular_solve", decompose_triangular_solve},
      {"qr", decompose_qr},
      {"lu", decompose_lu},
      {"lu_unpack", decompose_lu_unpack},
      {"lu_solve", decompose_lu_solve},
      {"cholesky", decompose_cholesky},
      {"matrix_power", decompose_matrix_power},
  };
}

}  // namespace pirkit
