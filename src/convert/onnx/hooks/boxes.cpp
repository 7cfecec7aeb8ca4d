#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> boxes_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
