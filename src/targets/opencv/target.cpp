// OpenCV 5's dnn module. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

namespace {

/// From an int64, Paddle keeps the low bits, and OpenCV takes the nearest int32.
Exprs wrapped_to_int32(const OpView& op) {
  constexpr std::int64_t kHalf = std::int64_t{1} << 31;
  if (op["x"].dtype() != DType::I64 || op.dtype("dtype") != DType::I32) return {};
  return op.remake((op["x"] + kHalf) % (2 * kHalf) - kHalf);
}

/// OpenCV fuses what follows a product of a column and a row into it, wrongly.
Exprs outer_product_by_broadcasting(const OpView& op) {
  if (op["x"].rank() < 2 || op["y"].rank() < 2) return {};
  const Expr x = op.flag("transpose_x") ? swap_axes(op["x"], -2, -1) : op["x"];
  const Expr y = op.flag("transpose_y") ? swap_axes(op["y"], -2, -1) : op["y"];
  return x.size(-1) == 1 ? Exprs{x * y} : Exprs();
}

}  // namespace

Target opencv_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenCV",
      .keyword = "opencv",
      .rewrites = {{{"wrapped_to_int32", wrapped_to_int32},
                    {"outer_product_by_broadcasting", outer_product_by_broadcasting}}},
      .highest_opset = 21,
      .quirks = {.mishandles_loops = true,
                 .computes_integers_in_double = true,
                 .grid_coordinates_overflow = true}};
  return onnx::make_target("opencv", kProfile);
}

}  // namespace pirkit
