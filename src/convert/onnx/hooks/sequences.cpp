#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> sequences_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
