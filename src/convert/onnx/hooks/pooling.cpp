#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> pooling_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
