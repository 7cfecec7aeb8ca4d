// LiteRT, through the converter onnx2tf. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

namespace {

/// onnx2tf loses the sum with a resized image, if several nodes read that sum.
Exprs shared_sum_as_difference(const OpView& op) {
  const auto is_resized = [](Expr x) {
    return producer(x, {"nearest_interp", "bilinear_interp"}).has_value();
  };
  if (op.operation().result()->sole_user() || !(is_resized(op["x"]) || is_resized(op["y"])))
    return {};
  return {op["x"] - op["y"] * -1};
}

}  // namespace

Target litert_target() {
  static const onnx::Profile kProfile = {
      .runtime = "LiteRT",
      .keyword = "litert",
      .rewrites = {{{"shared_sum_as_difference", shared_sum_as_difference}}},
      .highest_opset = 18,
      .needs_fixed_sizes = true,
      .quirks = {.computes_in_32_bits = true, .has_no_loops = true, .needs_static_ranks = true}};
  return onnx::make_target("litert", kProfile);
}

}  // namespace pirkit
