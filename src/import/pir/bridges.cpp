// Ops that kept their name and form, and give other results from some release on.

#include "decompose/forms.h"
#include "decompose/gradients/sweep.h"
#include "decompose/math/arithmetic.h"
#include "import/pir/history.h"
#include "import/pir/interpolation.h"
#include "pirkit/decompose.h"
#include "pirkit/ops/access.h"

namespace pirkit::versions {
namespace {

/// `Undefined` if the first operand is no dense tensor.
DType operand_dtype(const OpView& op) {
  return op.input().has_rank() ? op.input().dtype() : DType::Undefined;
}

/// Up to Paddle 3.0, floats within 1e-8 of each other are equal.
Expr equal_as_on(Side origin, Expr x, Expr y) {
  constexpr double kTolerance = 1e-8;
  const Expr is_same = x == y;
  return origin == Side::Newer ? is_same : is_same || abs(x - y) <= kTolerance;
}

Exprs float_equality(const OpView& op, Side origin) {
  if (!is_float(operand_dtype(op))) return {};
  const Expr is_equal = equal_as_on(origin, op["x"], op["y"]);
  return {op.is("not_equal") ? !is_equal : is_equal};
}

Exprs equality_of_tensors(const OpView& op, Side origin) {
  if (!is_float(operand_dtype(op)) || op["x"].rank() != op["y"].rank()) return {};
  return {have_equal_elements(op["x"], op["y"],
                              [&](Expr x, Expr y) { return equal_as_on(origin, x, y); })};
}

/// The op as it is, except where `is_special` holds.
Expr override_where(const OpView& op, Expr is_special, const Input& special) {
  return where(is_special, special, op.remake_as(functional_name(op.operation())).front());
}

/// Up to Paddle 3.0, the digamma of 0 is NaN and not an infinity.
Exprs pole_at_zero(const OpView& op, Side origin) {
  if (!is_float(operand_dtype(op))) return {};
  const Expr x = op["x"];
  const Expr pole = origin == Side::Older ? x / x : -1 / x;
  return {override_where(op, x == 0, pole)};
}

/// Up to Paddle 3.0, the angle of a NaN is 0.
Exprs angle_of_nan(const OpView& op, Side origin) {
  if (!is_float(operand_dtype(op))) return {};
  return {override_where(op, is_nan(op["x"]), origin == Side::Older ? Input(0) : op["x"])};
}

/// Up to Paddle 3.0, an element that equals the threshold becomes 0.
Exprs shrink_at_threshold(const OpView& op, Side origin) {
  const Expr x = op["x"];
  const double threshold = op.real("threshold");
  return {x * cast(origin == Side::Older ? abs(x) > threshold : abs(x) >= threshold, x.dtype())};
}

/// Up to Paddle 3.0, the offset counts from the lower axis, whichever is named first.
Exprs ascending_axes(const OpView& op, Side origin) {
  const std::int64_t first = op.integer("axis1");
  const std::int64_t second = op.integer("axis2");
  if (op.input().axis(first) <= op.input().axis(second)) return {};
  op.set({"axis1", second});
  op.set({"axis2", first});
  if (origin == Side::Newer) op.set({"offset", -op.integer("offset")});
  return {};
}

/// Up to Paddle 3.0, a `target_shape` without a -1 overrules the shape of `y`.
Exprs size_to_expand_to(const OpView& op, Side origin) {
  const Ints target = op.ints("target_shape");
  if (!op.has("y") || !op["y"].has_rank() || !is_static(target) || target == op["y"].dims())
    return {};
  if (origin == Side::Newer) {
    op.set({"target_shape", op["y"].dims()});
  } else if (std::ssize(target) == op["y"].rank()) {
    op.operation().set_operand(1, nullptr);
  }
  return {};
}

/// Up to Paddle 3.0, the rank of a matrix is an i32.
Exprs width_of_rank(const OpView& op, Side origin) {
  ExprBuilder& b = op.builder();
  const Operation& old = op.operation();
  const bool is_older = origin == Side::Older;
  const Type given =
      b.context().tensor_type(is_older ? DType::I64 : DType::I32, old.result()->dims());
  const Expr again =
      b.wrap(b.ops().create(old.name(), old.operands(), {given}, old.attrs()).result());
  const Expr rank = cast(again, is_older ? DType::I32 : DType::I64);
  // Paddle 3 declares the rank with the matrix's dtype.
  old.result()->set_type(rank.type());
  for (const Use& use : old.result()->uses()) {
    if (use.user().is("pd_op.fetch")) use.user().result()->set_type(rank.type());
  }
  return {rank};
}

/// Up to Paddle 3.0, a gradient is not shared among equal values, and a bound passes none on.
Exprs gradient_at_ties(const OpView& op, Side origin) {
  if (origin == Side::Newer) return decompose(op);
  const Expr x = op["x"];
  if (op.is("clip_grad")) {
    return {where(x > op.scalar("min", x.dtype()) && x < op.scalar("max", x.dtype()),
                  op["out_grad"], 0)};
  }
  if (op.is("hardshrink_grad")) return {where(abs(x) > op.real("threshold"), op["out_grad"], 0)};
  if (!op.has("y")) {
    const Ints axes = axes_or_all(x, op.flag("reduce_all") ? Ints{} : op.ints("axis"));
    return {where(x == with_reduced_axes(op["out"], x, axes),
                  with_reduced_axes(op["out_grad"], x, axes), 0)};
  }
  const Expr y = op["y"];
  const Expr takes_x = op.is("maximum_grad") ? x > y : x < y;
  return {summed_to(where(takes_x, op["out_grad"], 0), x, {y}),
          summed_to(where(takes_x, 0, op["out_grad"]), y, {x})};
}

/// Up to Paddle 3.1, a point halfway between two elements takes the one that is further from 0.
Exprs gradient_of_nearest_samples(const OpView& op, Side origin) {
  if (op.text("mode") != "nearest") return {};
  if (origin == Side::Newer) return decompose(op);
  const auto sample = [&](const Exprs& image) {
    return op.remake_as("pirkit.grid_sample_half_away", {{"x", image[0]}});
  };
  return {pull_back({op["x"]}, sample, {op["out_grad"]})[0], zero_gradient(op["grid"])};
}

// Dtypes for which older releases have no CPU kernel.

Exprs complex_numbers(const OpView& op, Side origin) {
  if (origin == Side::Newer && is_complex(operand_dtype(op)))
    refuse("it has no kernel for complex numbers there");
  return {};
}

Exprs rounding_of_integers(const OpView& op, Side origin) {
  if (origin == Side::Older || !is_integer(operand_dtype(op))) return {};
  return {apply("assign", op.input())};
}

Exprs narrow_integers(const OpView& op, Side origin) {
  const DType dtype = operand_dtype(op);
  if (origin == Side::Older || !is_integer(dtype) || size_of(dtype) >= 4) return {};
  return computed_in(DType::I32, dtype, op);
}

Exprs int8_fill(const OpView& op, Side origin) {
  const bool fills_int8 = op.input().has_rank() && op.result_type().dtype() == DType::I8;
  return origin == Side::Newer && fills_int8 ? decompose(op) : Exprs();
}

Exprs bools(const OpView& op, Side origin) {
  if (origin == Side::Older || operand_dtype(op) != DType::Bool) return {};
  return computed_in(DType::I32, DType::Bool, op);
}

}  // namespace

HookTable<Bridge> bridges() {
  return {
      {"angle_of_nan", angle_of_nan},
      {"ascending_axes", ascending_axes},
      {"bools", bools},
      {"complex_numbers", complex_numbers},
      {"equality_of_tensors", equality_of_tensors},
      {"float_equality", float_equality},
      {"gradient_at_ties", gradient_at_ties},
      {"gradient_of_nearest_samples", gradient_of_nearest_samples},
      {"int8_fill", int8_fill},
      {"interpolation", bridge_interpolation},
      {"narrow_integers", narrow_integers},
      {"pole_at_zero", pole_at_zero},
      {"rounding_of_integers", rounding_of_integers},
      {"shrink_at_threshold", shrink_at_threshold},
      {"size_to_expand_to", size_to_expand_to},
      {"width_of_rank", width_of_rank},
  };
}

}  // namespace pirkit::versions
