#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> convolution_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
