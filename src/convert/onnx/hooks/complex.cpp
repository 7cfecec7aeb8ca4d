#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> complex_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
