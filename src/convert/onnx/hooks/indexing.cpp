#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> indexing_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
