#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> normalization_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
