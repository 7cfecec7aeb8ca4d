// MNN, through its converter. table.ops has the rest.

#include "targets/onnx/target.h"

#include <numbers>

#include "pirkit/decompose.h"
#include "targets/builtin.h"
#include "targets/onnx/sizes.h"

namespace pirkit {

namespace {

/// Equal compares the bits of floats, so that 0 differs from -0 and a NaN equals itself.
Exprs equal_by_order(const OpView& op) {
  if (!is_float(op["x"].dtype())) return {};
  return {op["x"] >= op["y"] && op["y"] >= op["x"]};
}

/// MNN finds the usual form of the exact function, and puts the approximate one in its place.
Exprs gelu_unfused(const OpView& op) {
  if (op.flag("approximate")) return {};
  const Expr half = op["x"] * 0.5;
  return {half + half * apply("erf", op["x"] * (1 / std::numbers::sqrt2))};
}

/// The converter takes a dynamic batch for 1, and makes a constant of each divisor that it can then
/// compute.
Exprs size_divisor_as_factor(const OpView& op) {
  const Expr y = op["y"];
  if (!is_float(y.dtype()) || y.constant() || !onnx::depends_only_on_sizes(y)) return {};
  return {op["x"] * apply("reciprocal", y)};
}

/// With steps, a slice of nothing has one element.
Exprs dynamic_steps_as_gathers(const OpView& op) {
  const bool has_steps = op.known_ints("strides") != Ints(op.ints("axes").size(), 1);
  return has_steps && !is_static(op.result_type().dims()) ? decompose(op) : Exprs();
}

}  // namespace

Target mnn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "MNN",
      .keyword = "mnn",
      .rewrites = {{{"equal_by_order", equal_by_order},
                    {"gelu_unfused", gelu_unfused},
                    {"size_divisor_as_factor", size_divisor_as_factor},
                    {"dynamic_steps_as_gathers", dynamic_steps_as_gathers}}},
      .highest_opset = 17,
      .dtypes = {DType::Bool, DType::I32, DType::I64, DType::F32, DType::F64},
      .quirks = {.computes_in_32_bits = true,
                 .divides_inexactly = true,
                 .sorts_unstably = true,
                 .wants_negative_sizes = true,
                 .loses_shared_outputs = true,
                 .needs_static_ranks = true,
                 .grid_coordinates_overflow = true}};
  return onnx::make_target("mnn", kProfile);
}

}  // namespace pirkit
