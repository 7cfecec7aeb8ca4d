#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> random_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
