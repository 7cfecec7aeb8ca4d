#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> fourier_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
