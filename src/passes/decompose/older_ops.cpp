// Ops whose meaning changed between releases, in ops that mean the same in all of them.

#include <array>
#include <cmath>

#include "passes/decompose/decompose.h"
#include "support/format.h"

namespace pirkit {
namespace {

/// Rounds a value that is not negative.
using Rounding = Value*(OpBuilder& b, Value* size);

/// 1 where `a` and `other` compare so, else 0.
Value* indicator(OpBuilder& b, std::string_view comparison, Value* a, double other) {
  Value* holds = b.value(comparison, {a, b.scalar(a->dtype(), other)});
  return b.value("cast", {holds}, {{"dtype", a->dtype()}});
}

// Both compare the fraction, which is exact, where floor(size + 0.5) would round twice.

Value* halves_up(OpBuilder& b, Value* size) {
  Value* whole = b.value("floor", {size});
  Value* fraction = b.value("subtract", {size, whole});
  return b.value("add", {whole, indicator(b, "greater_equal", fraction, 0.5)});
}

Value* halves_to_even(OpBuilder& b, Value* size) {
  Value* whole = b.value("floor", {size});
  Value* fraction = b.value("subtract", {size, whole});
  Value* halved = b.value("multiply", {whole, b.scalar(size->dtype(), 0.5)});
  Value* is_odd =
      indicator(b, "greater_than", b.value("subtract", {halved, b.value("floor", {halved})}), 0);
  Value* odd_tie = b.value("multiply", {indicator(b, "equal", fraction, 0.5), is_odd});
  Value* step = b.value("add", {indicator(b, "greater_than", fraction, 0.5), odd_tie});
  return b.value("add", {whole, step});
}

Value* round_with(OpBuilder& b, const Operation& op, Rounding* rounding) {
  Value* x = op.operand(0);
  const std::int64_t decimals = op.attr("decimals").as_int();
  if (is_integer(x->dtype()) && decimals >= 0) return b.value("assign", {x});
  if (!is_float(x->dtype())) refuse("it rounds {}", long_name(x->dtype()));

  Value* unit = decimals == 0 ? nullptr : b.scalar(x->dtype(), std::pow(10.0, std::abs(decimals)));
  if (unit) x = b.value(decimals > 0 ? "multiply" : "divide", {x, unit});
  Value* size = rounding(b, b.value("abs", {x}));
  Value* rounded = b.value("multiply", {size, b.value("sign", {x})});
  return unit ? b.value(decimals > 0 ? "divide" : "multiply", {rounded, unit}) : rounded;
}

std::vector<Value*> round_half_away(OpBuilder& b, Operation& op) {
  return {round_with(b, op, halves_up)};
}

std::vector<Value*> round_half_even(OpBuilder& b, Operation& op) {
  return {round_with(b, op, halves_to_even)};
}

constexpr auto kHooks = std::to_array<Hook<Decomposition>>({
    {"round_half_away", round_half_away},
    {"round_half_even", round_half_even},
});

}  // namespace

HookTable<Decomposition> older_op_decompositions() {
  return kHooks;
}

}  // namespace pirkit
