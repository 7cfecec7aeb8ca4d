// The rule of an op turns the gradients of its results into those of its operands. It stands in the
// `gradient` clause of the op's record, as a formula or as the name of a hook.
//
// The gradient of a tensor has its type, and that of a list is a list. The gradient of a tensor
// array is one tensor, with a row for each element; it counts as zero past its sizes, on any axis.
#pragma once

#include "decompose/families.h"

namespace pirkit {

/// What a rule reads.
struct Pullback {
  OpView op;
  Exprs results;
  Exprs gradients;           ///< One for each result. `Expr()` stands for zeros.
  std::vector<bool> wanted;  ///< For each operand, whether its gradient is needed.

  Expr out() const { return results.front(); }
  Expr out_grad() const { return gradients.front(); }
  bool wants(std::string_view operand) const { return wanted[*op.def().operand_index(operand)]; }
};

/// Gives a gradient for each operand. Those that are left off, or do not exist, are zeros. If it
/// refuses, the op's decomposition is differentiated.
using GradientFunction = Exprs(const Pullback& pullback);
using GradientTable = HookTable<GradientFunction>;

GradientTable array_gradients();
GradientTable layer_gradients();
GradientTable matrix_gradients();
GradientTable tensor_gradients();

/// Refuses if the op has no rule.
Exprs apply_gradient_rule(const Pullback& pullback);

/// Throws if the `gradient` clause of the record is wrong.
void check_gradient_rule(Context& context, const OpDef& def);

/// The gradient of `x` that is all zeros.
Expr zero_gradient(Expr x);
/// `gradient`, or zeros for `x` if it does not exist.
Expr gradient_or_zeros(Expr gradient, Expr x);
/// The sum of two gradients of `x`.
Expr sum_of_gradients(Expr a, Expr b, Expr x);

/// The sum of `gradient` over the axes along which `x` was broadcast against `others`.
Expr summed_to(Expr gradient, Expr x, const Exprs& others);

/// What a reduction of `x` over `axes` gives, with a size of 1 for each of those.
Expr with_reduced_axes(Expr reduced, Expr x, const Ints& axes);

/// `x` with zeros added at the end of each axis that is shorter than in `sizes`.
Expr grown_to(Expr x, const Exprs& sizes);

}  // namespace pirkit
