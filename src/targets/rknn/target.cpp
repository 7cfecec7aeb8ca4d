// RKNN

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target rknn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "RKNN",
      .keyword = "rknn",
      .needs_fixed_sizes = true,
  };
  return onnx::make_target("rknn", kProfile);
}

}  // namespace pirkit
