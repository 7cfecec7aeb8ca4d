#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> deformable_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
