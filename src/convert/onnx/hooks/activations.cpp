#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> activations_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
