#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> proposals_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
