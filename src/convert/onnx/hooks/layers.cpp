#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> layers_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
