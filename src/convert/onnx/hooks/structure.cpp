#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> structure_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
