// Ops that kept their name and form, and give other results from some release on.

#include <array>

#include "convert/versions/history.h"
#include "convert/versions/interpolation.h"
#include "passes/decompose/expression.h"
#include "support/format.h"

namespace pirkit::versions {
namespace {

void replace(Operation& op, Value* value) {
  if (op.is_in_place() && !op.operand(0)->sole_user()) {
    refuse("it overwrites a value that other ops read");
  }
  value->set_type(op.result()->type());
  op.replace_with({value});
}

/// Up to Paddle 3.0, floats within 1e-8 of each other are equal.
void float_equality(Operation& op, Side origin) {
  constexpr double kTolerance = 1e-8;
  if (!op.operand(0)->type().is<TensorType>() || !is_float(op.operand(0)->dtype())) return;
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  Expr is_equal = x.with("less_equal", {y}).with("logical_and", {x.with("greater_equal", {y})});
  if (origin == Side::Older) {
    const Expr distance = (x - y).apply("abs");
    is_equal =
        is_equal.with("logical_or", {distance.with("less_equal", {distance.constant(kTolerance)})});
  }
  replace(op, op.short_name().starts_with("not_") ? is_equal.apply("logical_not") : is_equal);
}

/// Up to Paddle 3.0, an element that equals the threshold becomes 0.
void shrink_at_threshold(Operation& op, Side origin) {
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  const Expr stays = x.apply("abs").with(origin == Side::Older ? "greater_than" : "greater_equal",
                                         {x.constant(op.attr("threshold"))});
  replace(op, x * stays.cast(x.dtype()));
}

/// Up to Paddle 3.0, the offset counts from the lower axis, whichever is named first.
void ascending_axes(Operation& op, Side origin) {
  const std::int64_t rank = op.operand(0)->rank();
  const Attribute first = op.attr("axis1");
  const Attribute second = op.attr("axis2");
  if (normalize_axis(first.as_int(), rank) <= normalize_axis(second.as_int(), rank)) return;
  op.set_attr("axis1", second);
  op.set_attr("axis2", first);
  if (origin == Side::Older) return;
  const Attribute negated = op.context().attribute(-op.attr("offset").as_int());
  op.set_attr("offset", coerce(op.context(), negated, {AttrKind::I32}));
}

/// Up to Paddle 3.0, the rank of a matrix is an i32.
void width_of_rank(Operation& op, Side origin) {
  const bool is_older = origin == Side::Older;
  OpBuilder b(op);
  const Type given =
      b.context().tensor_type(is_older ? DType::I64 : DType::I32, op.result()->dims());
  const Operation& again = b.create(op.name(), op.operands(), {given}, op.attrs());
  op.replace_with({Expr(b, again.result()).cast(is_older ? DType::I32 : DType::I64)});
}

}  // namespace

HookTable<Bridge> bridges() {
  static constexpr auto kHooks = std::to_array<Hook<Bridge>>({
      {"ascending_axes", ascending_axes},
      {"float_equality", float_equality},
      {"interpolation", bridge_interpolation},
      {"shrink_at_threshold", shrink_at_threshold},
      {"width_of_rank", width_of_rank},
  });
  return kHooks;
}

}  // namespace pirkit::versions
