#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> resampling_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
