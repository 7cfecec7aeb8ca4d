#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> recurrent_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
