#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> manipulation_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
