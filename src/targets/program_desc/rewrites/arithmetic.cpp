// Arithmetic and searches, in the forms that the other readers of the format compute as Paddle
// does.

#include <cmath>

#include "ops/effects.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

Exprs logic_on_bools(const OpView& op) {
  for (const ValueDef& operand : op.def().operands) {
    if (op[operand.name].dtype() != DType::Bool) op.set({operand.name, op[operand.name] != 0});
  }
  return {};
}

/// For an op that is sure to broadcast only a single number on the right.
Exprs operands_of_one_shape(const OpView& op) {
  const Expr x = op["x"];
  const Expr y = op["y"];
  if (have_one_shape(x, y) || (element_count(y.dims()) == 1 && y.rank() <= x.rank())) return {};
  const Exprs both = broadcast_together({x, y});
  return op.remake(both[0], {{"y", both[1]}});
}

/// Paddle-Lite's power of a negative number is wrong.
Exprs whole_power_as_product(const OpView& op) {
  constexpr double kMostFactors = 64;
  const Expr x = op["x"];
  const double exponent = op.real("y");
  if (exponent != std::trunc(exponent)) return {};
  if (std::abs(exponent) > kMostFactors || (exponent < 0 && !is_float(x.dtype())))
    refuse("it raises to the power of {}", exponent);
  Expr power = exponent == 0 ? full_like(x, 1) : x;
  for (int i = 1; i < static_cast<int>(std::abs(exponent)); ++i) {
    power = power * x;
  }
  return {exponent < 0 ? 1 / power : power};
}

Exprs integer_power_as_product(const OpView& op) {
  return is_integer(op["x"].dtype()) ? whole_power_as_product(op) : Exprs();
}

/// From a wider integer Paddle keeps the low bits, and the runtimes take the nearest value.
Exprs wrapped_before_narrowing(const OpView& op) {
  const Expr x = op["x"];
  const DType dtype = op.dtype("dtype");
  if (!is_integer(x.dtype()) || !is_integer(dtype) || size_of(dtype) > 2 || x.dtype() == dtype)
    return {};
  const std::int64_t count = 1 << (8 * size_of(dtype));
  const std::int64_t least = dtype == DType::U8 || dtype == DType::U16 ? 0 : -count / 2;
  const Expr wide = size_of(x.dtype()) <= 2 ? cast(x, DType::I32) : x;
  return {cast((wide - least) % count + least, dtype)};
}

Exprs search_along_an_axis(const OpView& op) {
  const Expr x = op["x"];
  if (!op.flag("flatten") && x.rank() > 0 && op.result_type().rank() > 0) {
    if (const auto axis = op["axis"].integer(); axis.value_or(0) < 0)
      op.set({"axis", x.axis(*axis)});
    return {};
  }
  const Expr place =
      op.remake(flatten(x), {{"axis", 0}, {"flatten", false}, {"keepdims", true}}).front();
  return {reshape(place, Ints(op.result_type().rank(), 1))};
}

Exprs inference_only(const OpView& op) {
  if (is_in_training_mode(op.operation())) refuse("it is in training mode");
  return {};
}

Exprs rectangles_only(const OpView& op) {
  const std::int64_t count = op.input().size(-1);
  if (count != 4 && count != kDynamic)
    refuse("boxes have {} coordinates, and the runtime suppresses only rectangles", count);
  return {};
}

/// Paddle-Lite multiplies a batch only by one matrix, or by a batch of the same shape.
Exprs matmul_without_broadcast(const OpView& op) {
  const bool is_row = op["x"].rank() == 1;
  const bool is_column = op["y"].rank() == 1;
  Expr x = is_row ? unsqueeze(op["x"], {0}) : op["x"];
  Expr y = is_column ? unsqueeze(op["y"], {1}) : op["y"];
  const auto batch_of = [](Expr each) { return Ints(each.dims().begin(), each.dims().end() - 2); };
  if (y.rank() > 2 && (batch_of(x) != batch_of(y) || !is_static(batch_of(x)))) {
    x = broadcast(x, {shape_of(y, 0, -2), 1, 1});
    y = expand(y, {shape_of(x, 0, -2), shape_of(y, -2)});
  }
  if (x.is(op["x"]) && y.is(op["y"])) return {};
  const Expr product = op.remake(x, {{"y", y},
                                     {"transpose_x", !is_row && op.flag("transpose_x")},
                                     {"transpose_y", !is_column && op.flag("transpose_y")}})
                           .front();
  Ints added;
  if (is_row) added.push_back(-2);
  if (is_column) added.push_back(-1);
  return {squeeze(product, added)};
}

/// OpenVINO fails on some vectors, and on a batch of weights.
Exprs unusual_matmul_without_broadcast(const OpView& op) {
  const bool has_vector = op["x"].rank() == 1 || op["y"].rank() == 1;
  return has_vector || op["x"].rank() < op["y"].rank() ? matmul_without_broadcast(op) : Exprs();
}

}  // namespace

RewriteTable arithmetic_rewrites() {
  return {
      {"logic_on_bools", logic_on_bools},
      {"operands_of_one_shape", operands_of_one_shape},
      {"whole_power_as_product", whole_power_as_product},
      {"integer_power_as_product", integer_power_as_product},
      {"wrapped_before_narrowing", wrapped_before_narrowing},
      {"search_along_an_axis", search_along_an_axis},
      {"inference_only", inference_only},
      {"rectangles_only", rectangles_only},
      {"matmul_without_broadcast", matmul_without_broadcast},
      {"unusual_matmul_without_broadcast", unusual_matmul_without_broadcast},
  };
}

}  // namespace pirkit::legacy
