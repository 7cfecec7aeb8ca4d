#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> arrays_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
