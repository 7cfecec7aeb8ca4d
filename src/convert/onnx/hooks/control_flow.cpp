#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> control_flow_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
