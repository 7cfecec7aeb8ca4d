#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> linear_algebra_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
