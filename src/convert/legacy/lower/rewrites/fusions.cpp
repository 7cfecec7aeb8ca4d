// Paddle-Lite's `opt` fuses some ops without looking at all that matters. These keep them apart.

#include <algorithm>
#include <array>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "pirkit/ops/constants.h"
#include "support/format.h"

namespace pirkit::legacy {
namespace {

/// Paddle-Lite fuses `greater_than` with a cast, and then gives floats whatever was asked for.
Values greater_as_less(OpBuilder& b, Operation& op) {
  return {Expr(b, op.operand(1)) < Expr(b, op.operand(0))};
}

/// Paddle-Lite fuses `abs` into an addition before it, and then has no kernel for that.
Values abs_as_maximum(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  return {maximum(x, -x)};
}

/// The convolution that gives `value`, apart from what may have been folded into it. Else null.
const Operation* convolution_behind(const Value* value) {
  constexpr int kMostFolded = 3;  // A bias, a batch norm and another bias.
  const Operation* op = value->defining_op();
  for (int i = 0; op && i < kMostFolded; ++i) {
    if (op->is("pd_op.add") || op->is("pd_op.batch_norm")) op = op->operand(0)->defining_op();
  }
  return op && op->short_name().find("conv2d") != std::string_view::npos ? op : nullptr;
}

/// No fusion reaches across a copy.
void separate_from_input(OpBuilder& b, Operation& op) {
  op.set_operand(0, settled({b.value("assign", {op.operand(0)})}).front());
}

bool has_weights_to_itself(const Operation& op) {
  const auto is_its_own = [](const Value* value) {
    const bool is_weight = value && is_float(value->dtype());
    return !is_weight || (defined_by(value, "builtin.parameter") && value->sole_user());
  };
  return std::ranges::all_of(op.operands().subspan(1), is_its_own);
}

/// Folding into a convolution overwrites weights, even shared ones, and reads computed ones early.
Values shared_weights_unfolded(OpBuilder& b, Operation& op) {
  const Operation* convolution = convolution_behind(op.operand(0));
  if (!convolution || (has_weights_to_itself(op) && has_weights_to_itself(*convolution))) return {};
  separate_from_input(b, op);
  return {};
}

/// Paddle-Lite fuses this activation into a transposed convolution, which then aborts.
Values apart_from_transposed_convolution(OpBuilder& b, Operation& op) {
  const Operation* convolution = convolution_behind(op.operand(0));
  if (!convolution || !convolution->short_name().ends_with("transpose")) return {};
  separate_from_input(b, op);
  return {};
}

/// A vector that is added to a convolution is taken for its bias, whichever axis it runs along.
Values vector_that_is_no_bias(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  const Attribute aligned = op.find_attr(kAlignedAxisAttr);
  const std::int64_t axis = aligned ? aligned.as_int() : 3;
  if (y.rank() != 1 || y.dim(0) == 1 || axis == 1 || !convolution_behind(x)) return {};
  Ints dims(4, 1);
  dims.at(axis) = -1;
  return {x + y.reshape(dims)};
}

/// Transposes around a softmax of axis -1 are dropped, even if the second does not undo the first.
Values softmax_axis_from_the_front(OpBuilder& b, Operation& op) {
  const Expr x(b, op.operand(0));
  if (op.attr("axis").as_int() != -1 || !defined_by(x, "pd_op.transpose")) return {};
  return remake_on(x, op, {{"axis", x.axis(-1)}});
}

}  // namespace

HookTable<Rewrite> fusion_rewrites() {
  static constexpr auto kHooks = std::to_array<Hook<Rewrite>>({
      {"greater_as_less", greater_as_less},
      {"abs_as_maximum", abs_as_maximum},
      {"shared_weights_unfolded", shared_weights_unfolded},
      {"apart_from_transposed_convolution", apart_from_transposed_convolution},
      {"vector_that_is_no_bias", vector_that_is_no_bias},
      {"softmax_axis_from_the_front", softmax_axis_from_the_front},
  });
  return kHooks;
}

}  // namespace pirkit::legacy
