#include "targets/onnx/barriers.h"

#include <algorithm>

#include "decompose/forms.h"
#include "passes/sizes.h"
#include "pirkit/decompose.h"
#include "pirkit/ops/interface.h"

namespace pirkit::onnx {
namespace {

/// For an op that the runtime computes when it loads the model if it can, and then fails on.
Exprs constant_input_computed(const OpView& op) {
  const Expr x = op.input();
  if (depends_only_on_sizes(x)) op.set({op.def().operands.front().name, tied_to_an_input(x)});
  return {};
}

void tie_results_to_an_input(const OpView& op, bool (*is_constant)(Expr)) {
  for (const std::size_t side : {0, 1}) {
    Operation& yield = *op.operation().body(side).last_op();
    op.builder().set_insertion_before(yield);
    for (std::size_t i = 0; i < yield.num_operands(); ++i) {
      const Expr x = op.builder().wrap(yield.operand(i));
      if (x.has_rank() && is_constant(x)) yield.set_operand(i, tied_to_an_input(x).value());
    }
  }
}

/// For a runtime that takes a constant from one branch for the result of both. It knows all sizes,
/// and keeps only one branch if they decide the condition.
Exprs constant_results_computed(const OpView& op) {
  if (!depends_only_on_sizes(op.input())) tie_results_to_an_input(op, depends_only_on_sizes);
  return {};
}

/// For a runtime that overwrites a constant which a branch gives. It folds only static sizes.
Exprs static_results_computed(const OpView& op) {
  tie_results_to_an_input(
      op, [](Expr x) { return element_count(x.dims()) > 0 && depends_only_on_sizes(x); });
  return {};
}

/// For a runtime that fuses the slopes into a product, as if they ran along its last axis.
Exprs slopes_apart_from_product(const OpView& op) {
  const bool is_at_risk = op.text("mode") != "all" && op["x"].rank() > 2;
  return is_at_risk && follows_a_product(op["x"]) ? decompose(op) : Exprs();
}

/// For a runtime that takes the logarithm of a power plus any number for a softplus, and then any
/// product with its tanh for a mish.
Exprs logarithm_apart_from_sum(const OpView& op) {
  return producer(op["x"], {"add", "scale"}) ? op.remake(kept_apart(op["x"])) : Exprs();
}

/// For a runtime that fuses a layer norm which is written out, into a kernel that is less exact.
Exprs deviation_apart_from_quotient(const OpView& op) {
  const std::optional<OpView> centred = producer(op["x"], {"subtract"});
  if (!centred || !producer((*centred)["y"], {"mean"}) || !producer(op["y"], {"sqrt"})) return {};
  return op.remake({{"y", kept_apart(op["y"])}});
}

/// For a runtime whose layer fails on an input of the model itself.
Exprs input_copied(const OpView& op) {
  const Expr x = op.input();
  return producer(x, {"data", "feed"}) ? op.remake(kept_apart(x)) : Exprs();
}

}  // namespace

Expr tied_to_an_input(Expr x) {
  const Expr never = with_rank(abs(corner_of_an_input(x.builder())) < 0, x.rank());
  return x.dtype() == DType::Bool ? x || never : x + cast(never, x.dtype());
}

Exprs result_kept_apart(const OpView& op) {
  return {kept_apart(op.remake().front())};
}

bool follows_a_product(Expr x, int most_steps) {
  if (producer(x, {"matmul"})) return true;
  std::optional<OpView> step = producer_with(x, "elementwise");
  if (!step) step = producer(x, {"prelu", "batch_norm", "scale"});
  if (!step || most_steps == 0) return false;
  return std::ranges::any_of(step->operation().operands(), [&](Value* operand) {
    return operand && follows_a_product(x.builder().wrap(operand), most_steps - 1);
  });
}

Expr corner_of_an_input(ExprBuilder& b) {
  const std::vector<Port> inputs = inputs_of(b.ops().program());
  if (inputs.empty()) refuse("the model has no input");
  const Expr input = b.wrap(inputs.front().value);
  return slice(input, axes_between(0, input.rank()), Ints(input.rank(), 0), Ints(input.rank(), 1));
}

RewriteTable barrier_rewrites() {
  return {
      {"constant_input_computed", constant_input_computed},
      {"constant_results_computed", constant_results_computed},
      {"static_results_computed", static_results_computed},
      {"slopes_apart_from_product", slopes_apart_from_product},
      {"input_copied", input_copied},
      {"result_kept_apart", result_kept_apart},
      {"logarithm_apart_from_sum", logarithm_apart_from_sum},
      {"deviation_apart_from_quotient", deviation_apart_from_quotient},
  };
}

}  // namespace pirkit::onnx
