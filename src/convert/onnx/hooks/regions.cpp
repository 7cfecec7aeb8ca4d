#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> regions_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
