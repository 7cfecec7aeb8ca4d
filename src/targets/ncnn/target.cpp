// ncnn

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target ncnn_target() {
  static const onnx::Profile kProfile = {
      .runtime = "ncnn",
      .keyword = "ncnn",
      .needs_fixed_sizes = true,
  };
  return onnx::make_target("ncnn", kProfile);
}

}  // namespace pirkit
