#include "decompose/math/matrices.h"

#include "decompose/tensors/diagonals.h"

namespace pirkit {
namespace {

/// `matrices` times 1 - factor * vector * adjoint(vector), from the left.
Expr times_reflector(Expr matrices, Expr vector, Expr factor) {
  return matrices - vector * (factor * matmul(adjoint(vector), matrices));
}

}  // namespace

Expr shorter_side(Expr matrices) {
  return minimum(dim(matrices, -2), dim(matrices, -1));
}

Expr row_of(Expr matrices, Expr index) {
  return gather(matrices, at_least_1d(index), -2);
}

Expr column_of(Expr matrices, Expr index) {
  return gather(matrices, at_least_1d(index), -1);
}

Expr row_numbers(Expr matrices) {
  return unsqueeze(positions(matrices, -2), {1});
}

Exprs for_each_column(Expr count, const Exprs& initial,
                      FunctionRef<Exprs(Expr column, const Exprs& carried)> step) {
  const auto trip = [&](Expr column, const Exprs& carried) { return Trip{step(column, carried)}; };
  return count.builder().loop(count, Expr(), initial, trip);
}

Expr identities(Expr like, Expr rows, Expr columns) {
  const Expr ones = cast(diagonal_offsets(rows, columns) == 0, like.dtype());
  return expand(ones, {shape_of(like, 0, -2), rows, columns});
}

Expr with_rows_swapped(Expr matrices, Expr a, Expr b) {
  const Expr rows = row_numbers(matrices);
  const Expr order = where(rows == a, b, where(rows == b, a, rows));
  return take_along(matrices, expand(order, shape_of(matrices)), -2);
}

Pivoted::Pivoted(Expr unpivoted, Expr k)
    : best(argmax(where(row_numbers(unpivoted) < k, -1, abs(column_of(unpivoted, k))), -2, true)),
      matrices(with_rows_swapped(unpivoted, k, best)) {}

Expr conjugate(Expr x) {
  return is_complex(x.dtype()) ? apply("conj", x) : x;
}

Expr real_part(Expr x) {
  return is_complex(x.dtype()) ? apply("real", x) : x;
}

Expr adjoint(Expr matrices) {
  return conjugate(swap_axes(matrices, -2, -1));
}

Expr squared_lengths(Expr matrices) {
  return reduce_sum(real_part(matrices * conjugate(matrices)), {-2}, true);
}

Householder::Householder(Expr matrices) {
  const Expr rows = row_numbers(matrices);
  const Expr columns = positions(matrices, -1);
  const auto step = [&](Expr k, const Exprs& carried) {
    const Expr column = column_of(carried[0], k);
    const Expr top = row_of(column, k);
    const Expr below = where(rows > k, column, 0);
    const Expr length = sqrt(squared_lengths(below) + squared_lengths(top));
    const Expr target = cast(where(real_part(top) < 0, length, -length), top.dtype());
    // A column that is done already is not reflected.
    const Expr is_done = squared_lengths(below) + squared_lengths(top - real_part(top)) == 0;
    const Expr factor = where(is_done, 0, (target - top) / where(is_done, 1, target));
    const Expr vector = where(rows == k, 1, below / where(is_done, 1, top - target));
    return Exprs{times_reflector(carried[0], vector, conjugate(factor)),
                 where(columns == k, vector, carried[1]), where(columns == k, factor, carried[2])};
  };
  const Expr zeros = full_like(matrices, 0);
  const Expr row = matrices.builder().full({shape_of(matrices, 0, -2), 1, dim(matrices, -1)}, 0,
                                           matrices.dtype());
  const Exprs done = for_each_column(shorter_side(matrices), {matrices, zeros, row}, step);
  r = where(rows <= columns, done[0], 0);
  vectors = done[1];
  factors = done[2];
}

Expr Householder::q(Expr columns) const {
  const Expr count = shorter_side(r);
  const auto step = [&](Expr trip, const Exprs& carried) {
    const Expr k = count - 1 - trip;
    return Exprs{times_reflector(carried[0], column_of(vectors, k), column_of(factors, k))};
  };
  return for_each_column(count, {identities(r, dim(r, -2), columns)}, step)[0];
}

}  // namespace pirkit
