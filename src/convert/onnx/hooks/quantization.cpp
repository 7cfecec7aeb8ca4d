#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> quantization_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
