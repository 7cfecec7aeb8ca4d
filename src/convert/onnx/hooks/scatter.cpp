#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> scatter_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
