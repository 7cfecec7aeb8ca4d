#include "targets/torch/bias.h"

#include "pirkit/ops/access.h"

namespace pirkit::torch {
namespace {

/// The parameter that `sum` adds to each channel of `y`, if that is what it does.
const Value* bias_added(Translator& t, const Operation* sum, Expr y, std::int64_t channel_axis) {
  if (!sum || !is_named(*sum, "add") || sum->block() != y.value()->block()) return nullptr;
  Expr bias = y.builder().wrap(sum->operand(sum->operand(0) == y.value() ? 1 : 0));
  const std::int64_t axis = channel_axis - (y.rank() - bias.rank());
  if (bias.rank() > y.rank() || axis < 0 || bias.size(axis) != y.size(channel_axis) ||
      element_count(bias.dims()) != bias.size(axis)) {
    return nullptr;
  }
  while (const std::optional<OpView> reshaping = producer_with(bias, "reshapes")) {
    bias = reshaping->input();
  }
  // Its op may come later, and only one that writes no statement can be translated early.
  return producer(bias, {"builtin.parameter"}) ? t.parameter(bias) : nullptr;
}

}  // namespace

bool give_layer_with_bias(Translator& t, const OpView& op, const Member& layer, const Slot& weight,
                          std::int64_t channel_axis, Expr x) {
  const Expr y = op.builder().wrap(op.operation().result());
  const auto give = [&](const Value* bias, const Value& result) {
    Member whole = layer;
    whole.arguments.push_back({"bias", bias ? "True" : "False", "True"});
    std::vector<Slot> slots = {weight};
    if (bias) slots.push_back({"bias", bias, {y.size(channel_axis)}});
    const std::optional<Code> made = t.members().layer(std::move(whole), slots);
    if (made) t.give_call(result, *made, {t.tensor(x)});
    return made.has_value();
  };
  const Operation* sum = y.value()->sole_user();
  const Value* bias = bias_added(t, sum, y, channel_axis);
  if (!bias || !give(bias, *sum->result())) return give(nullptr, *y.value());
  // `y` needs no code, since only the sum reads it, and the layer gives the sum.
  t.bind(*y.value(), Binding::object("None"));
  return true;
}

}  // namespace pirkit::torch
