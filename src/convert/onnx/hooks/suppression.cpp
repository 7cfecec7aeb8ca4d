#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> suppression_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
