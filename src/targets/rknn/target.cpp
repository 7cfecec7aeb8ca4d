// Rockchip's RKNN toolkit, whose NPUs compute in float16. table.ops has the rest.

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target rknn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "RKNN",
      .keyword = "rknn",
      .highest_opset = 19,
      .needs_fixed_sizes = true,
      .quirks = {.computes_in_32_bits = true, .has_no_loops = true, .needs_static_ranks = true}};
  return onnx::make_target("rknn", kProfile);
}

}  // namespace pirkit
