// The diagonals and triangles of matrices.

#include "decompose/tensors/diagonals.h"

#include <cstdlib>

#include "decompose/families.h"

namespace pirkit {

Expr diagonal_offsets(Expr rows, Expr columns) {
  ExprBuilder& b = rows.builder();
  return b.range(0, columns) - unsqueeze(b.range(0, rows), {1});
}

Expr diagonal_offsets(Expr x) {
  return diagonal_offsets(dim(x, -2), dim(x, -1));
}

namespace {

Expr in_triangle(Expr offsets, std::int64_t diagonal, bool upper) {
  return upper ? offsets >= diagonal : offsets <= diagonal;
}

/// The permutation that moves two axes of `x` to the back.
Ints with_matrix_last(Expr x, std::int64_t row_axis, std::int64_t column_axis) {
  const Ints matrix = {x.axis(row_axis), x.axis(column_axis)};
  if (matrix[0] == matrix[1]) refuse("its two axes are the same");
  Ints order = other_axes(x, matrix);
  order.insert(order.end(), matrix.begin(), matrix.end());
  return order;
}

Ints inverted(const Ints& permutation) {
  Ints inverse(permutation.size());
  for (std::int64_t i = 0; i < std::ssize(permutation); ++i)
    inverse[permutation[i]] = i;
  return inverse;
}

Expr diagonal_of(Expr x, std::int64_t offset, std::int64_t row_axis, std::int64_t column_axis) {
  const Expr matrices = transpose(x, with_matrix_last(x, row_axis, column_axis));
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);
  const Expr columns = dim(matrices, -1);
  const Expr length = minimum(dim(matrices, -2) - first_row, columns - first_column);
  const Expr places =
      x.builder().range(0, length) * (columns + 1) + (columns * first_row + first_column);
  return gather(merge_axes(matrices, x.rank() - 2, x.rank()), places, -1);
}

/// `vectors` shaped so that, broadcast to matrices, they lie along the diagonal at `offset`. The
/// matrices have `size` rows if that is above the main one, and else as many columns.
Expr along_diagonal(Expr vectors, std::int64_t offset, Expr size) {
  const Ints none(vectors.rank() - 1, 0);
  const Expr padded = pad(vectors, {none, 0}, {none, size - dim(vectors, -1)});
  return unsqueeze(padded, {offset >= 0 ? -1 : -2});
}

Expr diagonal_matrices(Expr vectors, std::int64_t offset, const Input& fill) {
  const Expr size = dim(vectors, -1) + std::abs(offset);
  return where(diagonal_offsets(size, size) == offset, along_diagonal(vectors, offset, size), fill);
}

Exprs decompose_eye(const OpView& op) {
  const Expr rows = op.index("num_rows");
  const Expr columns = op.index("num_columns");
  const Expr offsets = diagonal_offsets(rows, where(columns == -1, rows, columns));
  return {cast(offsets == 0, op.dtype("dtype"))};
}

Exprs decompose_triangle(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t diagonal = op.integer("diagonal");
  const bool upper = op.is("triu");
  return {where(in_triangle(diagonal_offsets(x), diagonal, upper), x, 0)};
}

Exprs decompose_triangle_indices(const OpView& op) {
  const bool upper = op.is("triu_indices");
  const Expr offsets =
      diagonal_offsets(op.index(upper ? "row" : "rows"), op.index(upper ? "col" : "cols"));
  const Expr inside = in_triangle(offsets, op.integer("offset"), upper);
  return {cast(swap_axes(apply("nonzero", inside), 0, 1), op.dtype("dtype"))};
}

Exprs decompose_diag(const OpView& op) {
  const Expr x = at_least_1d(op["x"]);
  const std::int64_t offset = op.integer("offset");
  if (x.rank() > 1) return {diagonal_of(x, offset, 0, 1)};
  return {diagonal_matrices(x, offset, op.scalar("padding_value", x.dtype()))};
}

Exprs decompose_diag_embed(const OpView& op) {
  const Expr matrices = diagonal_matrices(at_least_1d(op["input"]), op.integer("offset"), 0);
  const Ints order = with_matrix_last(matrices, op.integer("dim1"), op.integer("dim2"));
  return {transpose(matrices, inverted(order))};
}

Exprs decompose_diagonal(const OpView& op) {
  return {diagonal_of(op["x"], op.integer("offset"), op.integer("axis1"), op.integer("axis2"))};
}

Exprs decompose_fill_diagonal(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  if (x.rank() != 2) refuse("its operand has rank {}", x.rank());
  const Expr columns = dim(x, 1);
  // A diagonal that wraps starts again one row after it has left the matrix.
  const Expr row = unsqueeze(positions(x, 0), {1});
  const Expr main_column = op.flag("wrap") ? row % (columns + 1) : row;
  const Expr is_filled =
      b.range(0, columns) - main_column == op.integer("offset") && main_column < columns;
  return {where(is_filled, op.scalar("value", x.dtype()), x)};
}

Exprs decompose_fill_diagonal_tensor(const OpView& op) {
  const Ints order = with_matrix_last(op["x"], op.integer("dim1"), op.integer("dim2"));
  const Expr matrices = transpose(op["x"], order);
  const std::int64_t offset = op.integer("offset");
  // Paddle declares the diagonal of a single matrix as a row.
  const Expr diagonals = matrices.rank() == 2 ? flatten(op["y"]) : op["y"];
  const Expr values = along_diagonal(diagonals, offset, dim(matrices, offset >= 0 ? -2 : -1));
  return {
      transpose(where(diagonal_offsets(matrices) == offset, values, matrices), inverted(order))};
}

}  // namespace

RewriteTable diagonals_decompositions() {
  return {
      {"eye", decompose_eye},
      {"triangle", decompose_triangle},
      {"triangle_indices", decompose_triangle_indices},
      {"diag", decompose_diag},
      {"diag_embed", decompose_diag_embed},
      {"diagonal", decompose_diagonal},
      {"fill_diagonal", decompose_fill_diagonal},
      {"fill_diagonal_tensor", decompose_fill_diagonal_tensor},
  };
}

}  // namespace pirkit
