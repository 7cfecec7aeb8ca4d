#include "model/routes.h"
#include "support/format.h"

namespace pirkit {
Written write_onnx(Program&, const SaveOptions&, Destination&) {
  refuse("write_onnx is not built yet");
}
}  // namespace pirkit
