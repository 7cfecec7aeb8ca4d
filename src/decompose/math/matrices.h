// What the algorithms on matrices share. They work on all the matrices of a batch at once.
#pragma once

#include "decompose/families.h"

namespace pirkit {

Expr shorter_side(Expr matrices);

// Both keep the axis, so that what they give broadcasts against the matrices.
Expr row_of(Expr matrices, Expr index);
Expr column_of(Expr matrices, Expr index);

/// Each row's number, as a column.
Expr row_numbers(Expr matrices);

/// Calls `step` for each of `count` columns.
Exprs for_each_column(Expr count, const Exprs& initial,
                      FunctionRef<Exprs(Expr column, const Exprs& carried)> step);

/// Matrices of this size with ones on the diagonal, in the batch and the dtype of `like`.
Expr identities(Expr like, Expr rows, Expr columns);

/// The matrices after a step of partial pivoting: row `k` has changed places with row `best`, which
/// has the largest element of column `k` from there on.
struct Pivoted {
  Pivoted(Expr unpivoted, Expr k);

  Expr best;
  Expr matrices;
};

/// The matrices with row `a` and row `b` in each other's places.
Expr with_rows_swapped(Expr matrices, Expr a, Expr b);

// These leave real numbers as they are.
Expr conjugate(Expr x);
Expr real_part(Expr x);
/// The conjugate transpose.
Expr adjoint(Expr matrices);
/// The sum of the squared magnitudes in each column, as a real row.
Expr squared_lengths(Expr matrices);

/// The QR factorisation, by the reflections that LAPACK picks.
struct Householder {
  explicit Householder(Expr matrices);

  /// The first columns of Q.
  Expr q(Expr columns) const;

  Expr r;  ///< In the shape of the matrices.
  Expr vectors;
  Expr factors;
};

}  // namespace pirkit
