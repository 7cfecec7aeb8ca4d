// Ops that kept their name and form, and give other results from some release on.

#include <array>

#include "convert/versions/history.h"
#include "convert/versions/interpolation.h"
#include "passes/decompose/expression.h"
#include "passes/decompose/sizes.h"
#include "pirkit/ops/access.h"
#include "support/format.h"

namespace pirkit::versions {
namespace {

void replace(Operation& op, ValueRange values) {
  if (op.is_in_place() && !op.operand(0)->sole_user()) {
    refuse("it overwrites a value that other ops read");
  }
  for (const Value* result : op.results()) {
    values[result->index()]->set_type(result->type());
  }
  op.replace_with(values);
}

/// `Undefined` if the first operand is no dense tensor.
DType operand_dtype(const Operation& op) {
  return op.operand(0)->type().is<TensorType>() ? op.operand(0)->dtype() : DType::Undefined;
}

/// Up to Paddle 3.0, floats within 1e-8 of each other are equal.
Expr equal_as_on(Side origin, Expr x, Expr y) {
  constexpr double kTolerance = 1e-8;
  const Expr is_same =
      x.with("less_equal", {y}).with("logical_and", {x.with("greater_equal", {y})});
  if (origin == Side::Newer) return is_same;
  const Expr distance = (x - y).apply("abs");
  return is_same.with("logical_or", {distance.with("less_equal", {distance.constant(kTolerance)})});
}

void float_equality(Operation& op, Side origin) {
  if (!is_float(operand_dtype(op))) return;
  OpBuilder b(op);
  const Expr is_equal = equal_as_on(origin, Expr(b, op.operand(0)), Expr(b, op.operand(1)));
  replace(op, {op.short_name().starts_with("not_") ? is_equal.apply("logical_not") : is_equal});
}

/// Tensors of different shapes are unequal, so only the elements that both have are compared.
void equality_of_tensors(Operation& op, Side origin) {
  if (!is_float(operand_dtype(op))) return;
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  const Expr y(b, op.operand(1));
  if (x.rank() != y.rank()) return;
  const Expr count = minimum(product_of(b, x.sizes()), product_of(b, y.sizes()));
  const auto head = [&](Expr tensor) {
    return tensor.reshape(Ints{-1}).slice(0, size_literal(b, 0), count);
  };
  Expr is_equal = equal_as_on(origin, head(x), head(y)).reduce("all", {}, false);
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    is_equal = is_equal.with("logical_and", {equal(x.size(axis), y.size(axis))});
  }
  replace(op, {is_equal});
}

/// The op as it is, except where `is_special` holds.
void override_where(Operation& op, Expr x, Expr is_special, Expr special) {
  const Expr usual = x.apply(functional_name(op));
  replace(op, {where(is_special, special, usual)});
}

/// Up to Paddle 3.0, the digamma of 0 is NaN and not an infinity.
void pole_at_zero(Operation& op, Side origin) {
  if (!is_float(operand_dtype(op))) return;
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  const Expr is_zero = equal_as_on(Side::Newer, x, x.constant(0));
  override_where(op, x, is_zero, (origin == Side::Older ? x : x.constant(-1)) / x);
}

/// Up to Paddle 3.0, the angle of a NaN is 0.
void angle_of_nan(Operation& op, Side origin) {
  if (!is_float(operand_dtype(op))) return;
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  override_where(op, x, x.apply("isnan"), origin == Side::Older ? x.constant(0) : x);
}

/// Up to Paddle 3.0, an element that equals the threshold becomes 0.
void shrink_at_threshold(Operation& op, Side origin) {
  OpBuilder b(op);
  const Expr x(b, op.operand(0));
  const Expr stays = x.apply("abs").with(origin == Side::Older ? "greater_than" : "greater_equal",
                                         {x.constant(op.attr("threshold"))});
  replace(op, {x * stays.cast(x.dtype())});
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
  Value* rank = cast_to(b, again.result(), is_older ? DType::I32 : DType::I64);
  op.replace_with({rank});
  // Paddle 3 declares the rank with the matrix's dtype.
  for (const Use& use : rank->uses()) {
    if (use.user().is("pd_op.fetch")) use.user().result()->set_type(rank->type());
  }
}

// Dtypes for which older releases have no CPU kernel.

void rounding_of_integers(Operation& op, Side origin) {
  if (origin == Side::Older || !is_integer(operand_dtype(op))) return;
  replace(op, {OpBuilder(op).value("assign", {op.operand(0)})});
}

void compute_in_i32(Operation& op) {
  const DType narrow = operand_dtype(op);
  OpBuilder b(op);
  std::vector<Value*> operands = op.operands().to_vector();
  for (Value*& operand : operands) {
    if (operand->type().is<TensorType>() && operand->dtype() == narrow)
      operand = cast_to(b, operand, DType::I32);
  }
  std::vector<Value*> results = remake(b, op, operands);
  results[0] = cast_to(b, results[0], narrow);
  replace(op, results);
}

void narrow_integers(Operation& op, Side origin) {
  const DType dtype = operand_dtype(op);
  if (origin == Side::Newer && is_integer(dtype) && size_of(dtype) < 4) compute_in_i32(op);
}

void bools(Operation& op, Side origin) {
  if (origin == Side::Newer && operand_dtype(op) == DType::Bool) compute_in_i32(op);
}

}  // namespace

HookTable<Bridge> bridges() {
  static constexpr auto kHooks = std::to_array<Hook<Bridge>>({
      {"angle_of_nan", angle_of_nan},
      {"ascending_axes", ascending_axes},
      {"bools", bools},
      {"equality_of_tensors", equality_of_tensors},
      {"float_equality", float_equality},
      {"interpolation", bridge_interpolation},
      {"narrow_integers", narrow_integers},
      {"pole_at_zero", pole_at_zero},
      {"rounding_of_integers", rounding_of_integers},
      {"shrink_at_threshold", shrink_at_threshold},
      {"width_of_rank", width_of_rank},
  });
  return kHooks;
}

}  // namespace pirkit::versions
