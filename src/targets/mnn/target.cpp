// MNN, through its converter. table.ops has the rest.

#include "targets/onnx/target.h"

#include <numbers>

#include "targets/builtin.h"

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

}  // namespace

Target mnn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "MNN",
      .keyword = "mnn",
      .rewrites = {{{"equal_by_order", equal_by_order}, {"gelu_unfused", gelu_unfused}}},
      .highest_opset = 17,
      .dtypes = {DType::Bool, DType::I32, DType::I64, DType::F32, DType::F64},
      .quirks = {.computes_in_32_bits = true,
                 .sorts_unstably = true,
                 .needs_static_ranks = true,
                 .grid_coordinates_overflow = true}};
  return onnx::make_target("mnn", kProfile);
}

}  // namespace pirkit
