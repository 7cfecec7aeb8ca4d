#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> reductions_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
