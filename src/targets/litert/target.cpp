// LiteRT

#include "targets/onnx/target.h"

#include "targets/builtin.h"

namespace pirkit {

Target litert_target() {
  static const onnx::Profile kProfile = {
      .runtime = "LiteRT",
      .keyword = "litert",
      .needs_fixed_sizes = true,
  };
  return onnx::make_target("litert", kProfile);
}

}  // namespace pirkit
