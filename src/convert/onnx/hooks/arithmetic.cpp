#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> arithmetic_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
