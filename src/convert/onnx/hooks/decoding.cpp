#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

HookTable<Lowering> decoding_lowerings() {
  return {};
}

}  // namespace pirkit::onnx
