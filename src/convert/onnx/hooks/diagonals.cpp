// The diagonals and triangles of matrices.

#include "convert/onnx/hooks/diagonals.h"

#include <array>
#include <cstdlib>

#include "convert/onnx/hooks/axes.h"

namespace pirkit::onnx {

Term diagonal_offsets(Term rows, Term columns) {
  Graph& g = rows.graph();
  return g.range(0, columns) - unsqueeze(g.range(0, rows), {1});
}

Term diagonal_offsets(Term x) {
  return diagonal_offsets(dim(x, -2), dim(x, -1));
}

namespace {

Term in_triangle(Term offsets, std::int64_t diagonal, bool upper) {
  return upper ? offsets >= diagonal : offsets <= diagonal;
}

/// The permutation that moves two axes of `x` to the back.
Ints with_matrix_last(Term x, std::int64_t row_axis, std::int64_t column_axis) {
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

Term diagonal_of(Term x, std::int64_t offset, std::int64_t row_axis, std::int64_t column_axis) {
  const Term matrices = transpose(x, with_matrix_last(x, row_axis, column_axis));
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);
  const Term columns = dim(matrices, -1);
  const Term length = minimum(dim(matrices, -2) - first_row, columns - first_column);
  const Term places =
      x.graph().range(0, length) * (columns + 1) + (columns * first_row + first_column);
  return gather(merge_axes(matrices, x.rank() - 2, x.rank()), places, -1);
}

/// `vectors` shaped so that, broadcast to matrices, they lie along the diagonal at `offset`. The
/// matrices have `size` rows if that is above the main one, and else as many columns.
Term along_diagonal(Term vectors, std::int64_t offset, Term size) {
  const Ints none(vectors.rank() - 1, 0);
  const Term padded = pad(vectors, {none, 0}, {none, size - dim(vectors, -1)});
  return unsqueeze(padded, {offset >= 0 ? -1 : -2});
}

Term diagonal_matrices(Term vectors, std::int64_t offset, const Input& fill) {
  const Term size = dim(vectors, -1) + std::abs(offset);
  return where(diagonal_offsets(size, size) == offset, along_diagonal(vectors, offset, size), fill);
}

Results lower_eye(Graph&, const SourceOp& op) {
  const Term rows = op.scalar("num_rows", DType::I64);
  const Term columns = op.scalar("num_columns", DType::I64);
  return {
      cast(diagonal_offsets(rows, where(columns == -1, rows, columns)) == 0, op.dtype("dtype"))};
}

Results lower_triangle(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  const std::int64_t diagonal = op.integer("diagonal");
  const bool upper = op.is("triu");
  if (g.opset() >= 14) return {g.op("Trilu", {x, diagonal}, {{"upper", upper ? 1 : 0}})};
  return {where(in_triangle(diagonal_offsets(x), diagonal, upper), x, 0)};
}

Results lower_triangle_indices(Graph&, const SourceOp& op) {
  const bool upper = op.is("triu_indices");
  const Term offsets = diagonal_offsets(op.scalar(upper ? "row" : "rows", DType::I64),
                                        op.scalar(upper ? "col" : "cols", DType::I64));
  const Term inside = in_triangle(offsets, op.integer("offset"), upper);
  return {cast(apply("NonZero", inside), op.dtype("dtype"))};
}

Results lower_diag(Graph&, const SourceOp& op) {
  const Term x = at_least_1d(op["x"]);
  const std::int64_t offset = op.integer("offset");
  if (x.rank() > 1) return {diagonal_of(x, offset, 0, 1)};
  return {diagonal_matrices(x, offset, op.scalar("padding_value", x.dtype()))};
}

Results lower_diag_embed(Graph&, const SourceOp& op) {
  const Term matrices = diagonal_matrices(at_least_1d(op["input"]), op.integer("offset"), 0);
  const Ints order = with_matrix_last(matrices, op.integer("dim1"), op.integer("dim2"));
  return {transpose(matrices, inverted(order))};
}

Results lower_diagonal(Graph&, const SourceOp& op) {
  return {diagonal_of(op["x"], op.integer("offset"), op.integer("axis1"), op.integer("axis2"))};
}

Results lower_fill_diagonal(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  if (x.rank() != 2) refuse("its operand has rank {}", x.rank());
  const Term columns = dim(x, 1);
  // A diagonal that wraps starts again one row after it has left the matrix.
  const Term row = unsqueeze(positions(x, 0), {1});
  const Term main_column = op.flag("wrap") ? row % (columns + 1) : row;
  const Term is_filled =
      g.range(0, columns) - main_column == op.integer("offset") && main_column < columns;
  return {where(is_filled, op.scalar("value", x.dtype()), x)};
}

Results lower_fill_diagonal_tensor(Graph&, const SourceOp& op) {
  const Ints order = with_matrix_last(op["x"], op.integer("dim1"), op.integer("dim2"));
  const Term matrices = transpose(op["x"], order);
  const std::int64_t offset = op.integer("offset");
  // Paddle declares the diagonal of a single matrix as a row.
  const Term diagonals = matrices.rank() == 2 ? flatten(op["y"]) : op["y"];
  const Term values = along_diagonal(diagonals, offset, dim(matrices, offset >= 0 ? -2 : -1));
  return {
      transpose(where(diagonal_offsets(matrices) == offset, values, matrices), inverted(order))};
}

}  // namespace

HookTable<Lowering> diagonals_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"eye", lower_eye},
      {"triangle", lower_triangle},
      {"triangle_indices", lower_triangle_indices},
      {"diag", lower_diag},
      {"diag_embed", lower_diag_embed},
      {"diagonal", lower_diagonal},
      {"fill_diagonal", lower_fill_diagonal},
      {"fill_diagonal_tensor", lower_fill_diagonal_tensor},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
