#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> creation_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
