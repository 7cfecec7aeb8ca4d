// OpenCV 4

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target opencv4_target() {
  static const onnx::Profile kProfile = {
      .runtime = "OpenCV 4",
      .keyword = "opencv4",
      .needs_fixed_sizes = true,
  };
  return onnx::make_target("opencv-4", kProfile);
}

}  // namespace pirkit
