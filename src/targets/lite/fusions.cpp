// Paddle-Lite's `opt` fuses some ops without looking at all that matters. These keep them apart.

#include <algorithm>

#include "pirkit/ops/access.h"
#include "targets/lite/rewrites.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// The convolution that gives `x`, apart from what may have been folded into it.
std::optional<OpView> convolution_behind(Expr x) {
  constexpr int kMostFolded = 3;  // A bias, a batch norm and another bias.
  for (int i = 0; i < kMostFolded; ++i) {
    if (const std::optional<OpView> folded = producer(x, {"add", "batch_norm"}))
      x = folded->input();
  }
  return producer_with(x, "convolution");
}

/// No fusion reaches across a copy.
void separate_from_input(const OpView& op) {
  op.operation().set_operand(0, apply("pirkit.barrier", op.input()).value());
}

bool has_weights_to_itself(const OpView& op) {
  const auto is_its_own = [](const Value* value) {
    const bool is_weight = value && is_float(value->dtype());
    return !is_weight || (defined_by(value, "builtin.parameter") && value->sole_user());
  };
  return std::ranges::all_of(op.operation().operands().subspan(1), is_its_own);
}

/// Folding into a convolution overwrites weights, even shared ones, and reads computed ones early.
Exprs shared_weights_unfolded(const OpView& op) {
  const std::optional<OpView> convolution = convolution_behind(op.input());
  if (convolution && !(has_weights_to_itself(op) && has_weights_to_itself(*convolution)))
    separate_from_input(op);
  return {};
}

/// Paddle-Lite fuses this activation into a transposed convolution, which then aborts.
Exprs apart_from_transposed_convolution(const OpView& op) {
  const std::optional<OpView> convolution = convolution_behind(op.input());
  if (convolution && convolution->def().has_trait("transposed")) separate_from_input(op);
  return {};
}

/// A `tanh` that is fused with a sum or a product gives NaN for large numbers. `opt` first removes
/// some ops between the two, so any op before it is a risk.
Exprs apart_from_any_op(const OpView& op) {
  if (!producer(op.input(), {"data", "pirkit.barrier"})) separate_from_input(op);
  return {};
}

/// A `scale` is folded into a convolution as if it added its bias last.
Exprs early_bias_unfolded(const OpView& op) {
  if (!op.flag("bias_after_scale") && convolution_behind(op.input())) separate_from_input(op);
  return {};
}

/// A vector that is added to a convolution is taken for its bias, whichever axis it runs along.
Exprs vector_that_is_no_bias(const OpView& op) {
  const Expr y = op["y"];
  const std::int64_t axis = op.has(kAlignedAxisAttr) ? op.integer(kAlignedAxisAttr) : 3;
  if (y.rank() != 1 || y.size(0) == 1 || axis == 1 || !convolution_behind(op["x"])) return {};
  Ints dims(4, 1);
  dims.at(axis) = -1;
  return {op["x"] + reshape(y, dims)};
}

/// `opt` starts to fold a weight of any rank into a convolution, and aborts if it is no vector.
Exprs shaped_bias_unfolded(const OpView& op) {
  const bool is_weight = defined_by(op["y"].value(), "builtin.parameter") != nullptr;
  if (is_weight && op["y"].rank() > 1 && convolution_behind(op["x"])) separate_from_input(op);
  return {};
}

/// Transposes around a softmax of axis -1 are dropped, even if the second does not undo the first.
Exprs softmax_axis_from_the_front(const OpView& op) {
  if (op.integer("axis") == -1 && producer(op["x"], {"transpose"}))
    op.set({"axis", op["x"].axis(-1)});
  return {};
}

}  // namespace

RewriteTable lite_fusion_rewrites() {
  return {
      {"shared_weights_unfolded", shared_weights_unfolded},
      {"apart_from_transposed_convolution", apart_from_transposed_convolution},
      {"apart_from_any_op", apart_from_any_op},
      {"early_bias_unfolded", early_bias_unfolded},
      {"vector_that_is_no_bias", vector_that_is_no_bias},
      {"shaped_bias_unfolded", shaped_bias_unfolded},
      {"softmax_axis_from_the_front", softmax_axis_from_the_front},
  };
}

}  // namespace pirkit::legacy
