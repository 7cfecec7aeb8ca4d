// Determinants, inverses and linear systems. ONNX has almost none of these, so each is a loop over
// the columns, which works on all the matrices of a batch at once.

#include <algorithm>
#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/diagonals.h"

namespace pirkit::onnx {
namespace {

// Both keep the axis, so that what they give broadcasts against the matrices.

Term row_of(Term matrices, Term index) {
  return gather(matrices, at_least_1d(index), -2);
}

Term column_of(Term matrices, Term index) {
  return gather(matrices, at_least_1d(index), -1);
}

/// Each row's number, as a column.
Term row_numbers(Term matrices) {
  return unsqueeze(positions(matrices, -2), {1});
}

/// Calls `step` for each of `count` columns. The carried tensors keep their shapes.
Terms for_each_column(Term count, const Terms& initial,
                      FunctionRef<Terms(Term column, const Terms& carried)> step) {
  const auto with_shapes = [&](const Terms& tensors) {
    for (std::size_t i = 0; i < initial.size(); ++i)
      assume(tensors[i], Ints(initial[i].dims()));
    return tensors;
  };
  return with_shapes(
      count.graph().loop(count, Term(), initial, [&](Term column, const Terms& carried) {
        return Trip{.next = step(column, with_shapes(carried))};
      }));
}

/// `a` and `b` with their leading axes broadcast together.
Terms with_one_batch(Term a, Term b) {
  a = expand(a, {shape_of(b, 0, -2), 1, 1});
  return {a, expand(b, {shape_of(a, 0, -2), 1, 1})};
}

struct Eliminated {
  Term matrices;  // The identity in the square on the left.
  Term determinants;
};

/// Gauss-Jordan elimination with partial pivoting.
Eliminated eliminate(Term matrices) {
  Graph& g = matrices.graph();
  const Term rows = row_numbers(matrices);
  const auto step = [&](Term k, const Terms& carried) {
    const Term candidates = where(rows < k, -1, abs(column_of(carried[0], k)));
    const Term best = apply("ArgMax", candidates, {{"axis", matrices.rank() - 2}, {"keepdims", 1}});
    const Term order =
        expand(where(rows == k, best, where(rows == best, k, rows)), shape_of(matrices));
    const Term swapped =
        g.op("GatherElements", {carried[0], order}, {{"axis", matrices.rank() - 2}});
    const Term pivot = column_of(row_of(swapped, k), k);
    const Term unit_row = row_of(swapped, k) / pivot;
    // After a pivot of 0 the matrix is all NaN, but its determinant is known.
    const Term determinant =
        where(carried[1] == 0, 0, carried[1] * where(best == k, pivot, -pivot));
    return Terms{where(rows == k, unit_row, swapped - column_of(swapped, k) * unit_row),
                 determinant};
  };
  const Term ones = g.full({shape_of(matrices, 0, -2), 1, 1}, 1, matrices.dtype());
  const Terms done = for_each_column(dim(matrices, -2), {matrices, ones}, step);
  return {done[0], squeeze(done[1], {-2, -1})};
}

Term solve(Term a, Term b) {
  const Term augmented = concat(with_one_batch(a, b), -1);
  return narrow(eliminate(augmented).matrices, -1, dim(a, -1), kEnd);
}

Term identity_like(Term matrices) {
  return cast(diagonal_offsets(matrices) == 0, matrices.dtype());
}

Term inverse(Term matrices) {
  return assume(solve(matrices, identity_like(matrices)), Ints(matrices.dims()));
}

Term determinant(Term matrices) {
  return matrices.dtype() == DType::F64 ? eliminate(matrices).determinants : apply("Det", matrices);
}

Results lower_det(Graph&, const SourceOp& op) {
  return {determinant(op["x"])};
}

Results lower_slogdet(Graph&, const SourceOp& op) {
  const Term value = determinant(op["x"]);
  const Term sign = apply("Sign", value);
  const Term logarithm = log(abs(value));
  if (op.is("slogdet_v2")) return {sign, logarithm};
  return {stack({sign, logarithm}, 0)};
}

Results lower_inverse(Graph&, const SourceOp& op) {
  return {inverse(op["x"])};
}

/// As in NumPy, `b` holds vectors if it is one, or has the shape of `a` without the last axis.
bool holds_vectors(Term a, Term b) {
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

Results lower_solve(Graph&, const SourceOp& op) {
  const Term a = op["x"];
  const Term b = op["y"];
  if (!holds_vectors(a, b)) return {solve(a, b)};
  return {squeeze(solve(a, unsqueeze(b, {-1})), {-1})};
}

Results lower_triangular_solve(Graph&, const SourceOp& op) {
  const bool is_transposed = op.flag("transpose");
  const bool is_upper = op.flag("upper") != is_transposed;
  const Term a = is_transposed ? swap_axes(op["x"], -2, -1) : op["x"];
  const Term size = dim(a, -1);
  const Term rows = row_numbers(a);
  const auto substitute = [&](Term trip, const Terms& carried) {
    const Term k = is_upper ? size - 1 - trip : trip;
    const Term column = column_of(a, k);
    Term solved = row_of(carried[0], k);
    if (!op.flag("unitriangular")) solved = solved / row_of(column, k);
    const Term rest =
        where(is_upper ? rows < k : rows > k, carried[0] - column * solved, carried[0]);
    return Terms{where(rows == k, solved, rest)};
  };
  return {for_each_column(size, {with_one_batch(a, op["y"])[1]}, substitute)[0]};
}

/// It reads only the triangle that it gives.
Results lower_cholesky(Graph&, const SourceOp& op) {
  const bool is_upper = op.flag("upper");
  const Term a = is_upper ? swap_axes(op["x"], -2, -1) : op["x"];
  const Term rows = row_numbers(a);
  const Term columns = positions(a, -1);
  const auto step = [&](Term k, const Terms& carried) {
    const Term column = column_of(carried[0], k);
    const Term factor = where(rows < k, 0, column / sqrt(row_of(column, k)));
    return Terms{where(columns == k, factor,
                       carried[0] - factor * where(columns > k, swap_axes(factor, -2, -1), 0))};
  };
  const Term lower = for_each_column(dim(a, -1), {a}, step)[0];
  return {is_upper ? swap_axes(lower, -2, -1) : lower};
}

Results lower_matrix_power(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  std::int64_t exponent = op.integer("n");
  if (exponent == 0) return {expand(identity_like(x), shape_of(x))};
  Term power;
  for (Term square = exponent < 0 ? inverse(x) : x; exponent != 0; exponent /= 2) {
    if (exponent % 2 != 0) power = power.exists() ? matmul(power, square) : square;
    square = matmul(square, square);
  }
  return {power};
}

}  // namespace

HookTable<Lowering> solvers_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"det", lower_det},
      {"slogdet", lower_slogdet},
      {"inverse", lower_inverse},
      {"solve", lower_solve},
      {"triangular_solve", lower_triangular_solve},
      {"cholesky", lower_cholesky},
      {"matrix_power", lower_matrix_power},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
