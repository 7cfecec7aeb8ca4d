// Arithmetic, linear algebra and indexing ops.

#include <array>
#include <cmath>

#include "passes/decompose/decompose.h"
#include "passes/decompose/expression.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// In the dtype of `x`, where `sum` would widen int32 by itself.
Value* sum_of(OpBuilder& b, Value* x, const Ints& axes = {}) {
  return b.value("sum", {x}, {{"axis", axes}, {"dtype", x->dtype()}});
}

Values dot_as_sum(OpBuilder& b, Operation& op) {
  return {sum_of(b, b.value("multiply", {op.operand(0), op.operand(1)}), {-1})};
}

Values trace_as_sum(OpBuilder& b, Operation& op) {
  Value* diagonal = b.value(
      "diagonal", {op.operand(0)},
      {{"offset", op.attr("offset")}, {"axis1", op.attr("axis1")}, {"axis2", op.attr("axis2")}});
  return {sum_of(b, diagonal, {-1})};
}

Values matmul_chain(OpBuilder& b, Operation& op) {
  const Values factors = b.split(op.operand(0));
  if (factors.size() < 2) refuse("it has fewer than two operands");
  Value* product = factors.front();
  for (std::size_t i = 1; i < factors.size(); ++i) {
    product = b.value("matmul", {product, factors[i]});
  }
  return {product};
}

Values norm_of_difference(OpBuilder& b, Operation& op) {
  Value* difference = b.value("subtract", {op.operand(0), op.operand(1)});
  Value* vector = b.value("reshape", {difference}, {{"shape", Ints{-1}}});
  return {b.value("p_norm", {vector}, {{"porder", op.attr("p")}, {"axis", 0}})};
}

Values mean_of_all(OpBuilder& b, Operation& op) {
  return {b.value("mean", {op.operand(0)})};
}

Values sum_of_magnitudes(OpBuilder& b, Operation& op) {
  return {sum_of(b, b.value("abs", {op.operand(0)}))};
}

Values sum_of_squares(OpBuilder& b, Operation& op) {
  Value* sum = sum_of(b, b.value("multiply", {op.operand(0), op.operand(0)}));
  return {b.value("reshape", {sum}, {{"shape", Ints{1}}})};
}

Values variance_as_means(OpBuilder& b, Operation& op) {
  const Ints axes = op.attr("axis").as_ints();
  Value* mean = b.value("mean", {op.operand(0)}, {{"axis", axes}, {"keepdim", true}});
  Value* deviation = b.value("subtract", {op.operand(0), mean});
  Value* square = b.value("multiply", {deviation, deviation});
  return {b.value("mean", {square}, {{"axis", axes}, {"keepdim", op.attr("keepdim")}})};
}

/// The matrix is L times its transpose, or the transpose of U times U.
Values two_triangular_solves(OpBuilder& b, Operation& op) {
  const bool is_upper = op.attr("upper").as_bool();
  const auto solve = [&](Value* right_side, bool is_transposed) {
    return b.value("triangular_solve", {op.operand(1), right_side},
                   {{"upper", is_upper}, {"transpose", is_transposed}});
  };
  return {solve(solve(op.operand(0), is_upper), !is_upper)};
}

/// Adds sines to the first half of the features and cosines to the second. Their wavelengths rise
/// geometrically, from 2 pi to 10000 times that.
Values sinusoids_of_positions(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (x.rank() != 3) refuse("its positions count within LoD sequences");
  const auto steps_to = [&](Expr count) { return iota(count).cast(x.dtype()); };
  const Expr one = size_literal(b, 1);
  const Expr half = floor_divide(x.size(2), size_literal(b, 2));
  const Expr last = maximum(half - one, one);
  // The offset is 0, but for a lone wavelength, which is the longest.
  const Expr offset = (last + one - half).cast(x.dtype());
  const Expr exponents = (steps_to(half) + offset) / last.cast(x.dtype());
  const Expr angles =
      steps_to(x.size(1)).unsqueeze({1}) * (exponents * -std::log(10000.0)).apply("exp");
  const Expr waves = concat({angles.apply("sin"), angles.apply("cos")}, 1);
  return {x * op.attr("alpha").as_double() + waves * op.attr("beta").as_double()};
}

}  // namespace

HookTable<Decomposition> math_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"dot_as_sum", dot_as_sum},
      {"trace_as_sum", trace_as_sum},
      {"matmul_chain", matmul_chain},
      {"norm_of_difference", norm_of_difference},
      {"mean_of_all", mean_of_all},
      {"sum_of_magnitudes", sum_of_magnitudes},
      {"sum_of_squares", sum_of_squares},
      {"variance_as_means", variance_as_means},
      {"two_triangular_solves", two_triangular_solves},
      {"sinusoids_of_positions", sinusoids_of_positions},
  });
  return kHooks;
}

}  // namespace pirkit
