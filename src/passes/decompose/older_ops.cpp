// Ops whose form or meaning changed between releases, in ops that mean the same in all of them.

#include <array>
#include <cmath>

#include "passes/decompose/decompose.h"
#include "passes/decompose/roundings.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit {
namespace {

Value* round_with(OpBuilder& b, const Operation& op, Halves halves) {
  Value* x = op.operand(0);
  const std::int64_t decimals = op.attr("decimals").as_int();
  if (is_integer(x->dtype())) return b.value("assign", {x});
  if (!is_float(x->dtype())) refuse("it rounds {}", long_name(x->dtype()));

  Value* unit = decimals == 0 ? nullptr : b.scalar(x->dtype(), std::pow(10, std::abs(decimals)));
  if (unit) x = b.value(decimals > 0 ? "multiply" : "divide", {x, unit});
  Value* rounded = round_to_whole(b, x, halves);
  return unit ? b.value(decimals > 0 ? "divide" : "multiply", {rounded, unit}) : rounded;
}

std::vector<Value*> round_half_away(OpBuilder& b, Operation& op) {
  return {round_with(b, op, Halves::AwayFromZero)};
}

std::vector<Value*> round_half_even(OpBuilder& b, Operation& op) {
  return {round_with(b, op, Halves::ToEven)};
}

std::vector<Value*> cast_toward_zero(OpBuilder& b, Operation& op) {
  if (op.attr("dtype").as_dtype() != DType::F16) refuse("it casts to another dtype than float16");
  return {cast_to_f16_toward_zero(b, op.operand(0))};
}

std::vector<Value*> grid_sample_half_away(OpBuilder& b, Operation& op) {
  if (op.attr("mode").as_string() != "nearest") refuse("its mode is not nearest");
  return {sample_nearest(b, op, Halves::AwayFromZero)};
}

// The two ops that have been called rms_norm.

/// 1 / sqrt(mean(x^2) + epsilon) over the axes from `first_axis` on, which stay with size 1.
Value* inverse_rms(OpBuilder& b, Value* x, std::int64_t first_axis, double epsilon) {
  if (first_axis < 0 || first_axis >= x->rank()) refuse("it normalises axes that x does not have");
  const Ints axes = axes_between(first_axis, x->rank());
  Value* mean = b.value("mean", {b.value("multiply", {x, x})}, {{"axis", axes}, {"keepdim", true}});
  return b.value("rsqrt", {b.value("add", {mean, b.scalar(x->dtype(), epsilon)})});
}

/// `x` combined with a weight that has an element for each of its last axes, perhaps in one row.
Value* weighted(OpBuilder& b, std::string_view how, Value* x, Value* weight,
                std::int64_t first_axis) {
  if (!weight) return x;
  const Ints dims(x->dims().begin() + first_axis, x->dims().end());
  if (weight->rank() != std::ssize(dims)) weight = b.value("reshape", {weight}, {{"shape", dims}});
  return b.value(how, {x, cast_to(b, weight, x->dtype())});
}

/// `inverse` in the shape of `declared`, a result that has an element for each row.
Value* as_row_result(OpBuilder& b, Value* inverse, const Value& declared, std::int64_t first_axis) {
  if (!declared.has_uses()) return nullptr;
  inverse = cast_to(b, inverse, declared.dtype());
  if (declared.rank() == 1) return b.value("reshape", {inverse}, {{"shape", Ints{-1}}});
  return b.value("squeeze", {inverse}, {{"axis", axes_between(first_axis, inverse->rank())}});
}

std::vector<Value*> rms_norm(OpBuilder& b, Operation& op) {
  Value* x = widened_for_sums(b, op.operand(0));
  const Attribute shape = op.is("pd_op.rms_norm") ? op.attr("normalized_shape") : Attribute();
  const std::int64_t first_axis = x->rank() - (shape ? std::ssize(shape.as_array()) : 1);
  Value* inverse = inverse_rms(b, x, first_axis, op.attr("epsilon").as_double());
  Value* y = weighted(b, "multiply", b.value("multiply", {x, inverse}), op.operand(1), first_axis);
  return {cast_to(b, y, op.result(0)->dtype()),
          as_row_result(b, inverse, *op.result(1), first_axis)};
}

std::vector<Value*> rms_norm_with_residual(OpBuilder& b, Operation& op) {
  if (op.attr("quant_scale").as_double() > 0) refuse("it quantises its result");
  const DType dtype = op.operand(0)->dtype();
  Value* x = widened_for_sums(b, op.operand(0));
  Value* residual = operand(op, "residual");
  Value* bias = operand(op, "bias");
  if (bias && !residual)
    refuse("it has a bias but no residual, which Paddle's kernels treat unalike");
  const std::int64_t first_axis = normalize_axis(op.attr("begin_norm_axis").as_int(), x->rank());
  if (residual) x = b.value("add", {x, cast_to(b, residual, x->dtype())});
  x = weighted(b, "add", x, bias, first_axis);

  Value* inverse = inverse_rms(b, x, first_axis, op.attr("epsilon").as_double());
  Value* y = b.value("multiply", {x, inverse});
  y = weighted(b, "multiply", y, operand(op, "norm_weight"), first_axis);
  y = weighted(b, "add", y, operand(op, "norm_bias"), first_axis);
  return {cast_to(b, y, dtype),
          residual && op.result(1)->has_uses() ? cast_to(b, x, dtype) : nullptr,
          as_row_result(b, inverse, *op.result(2), first_axis)};
}

/// No one spelling of kthvalue loads in every release.
std::vector<Value*> kthvalue_by_topk(OpBuilder& b, Operation& op) {
  Value* x = op.operand(0);
  if (x->rank() == 0) return {b.value("assign", {x}), b.scalar(DType::I64, 0)};
  const std::int64_t k = op.attr("k").as_int();
  const std::int64_t axis = normalize_axis(op.attr("axis").as_int(), x->rank());
  if (k < 1) refuse("k is {}", k);
  const Operation& smallest = b.op("topk", {x}, {{"k", k}, {"axis", axis}, {"largest", false}});

  std::vector<Value*> results(2);
  for (Value* sorted : smallest.results()) {
    if (!op.result(sorted->index())->has_uses()) continue;
    Value* kth = element_along(b, sorted, axis, k - 1);
    const bool keeps_axis = op.attr("keepdim").as_bool();
    results[sorted->index()] = keeps_axis ? kth : b.value("squeeze", {kth}, {{"axis", Ints{axis}}});
  }
  return results;
}

}  // namespace

HookTable<Decomposition> older_op_decompositions() {
  static constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
      {"round_half_away", round_half_away},
      {"round_half_even", round_half_even},
      {"cast_toward_zero", cast_toward_zero},
      {"grid_sample_half_away", grid_sample_half_away},
      {"rms_norm", rms_norm},
      {"rms_norm_with_residual", rms_norm_with_residual},
      {"kthvalue_by_topk", kthvalue_by_topk},
  });
  return kHooks;
}

}  // namespace pirkit
