#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> sorting_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
