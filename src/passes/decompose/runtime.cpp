// Ops that OpenVINO or Paddle-Lite lacks.

#include "passes/decompose/decompose.h"

namespace pirkit {

HookTable<Decomposition> runtime_decompositions() {
  return {};
}

}  // namespace pirkit
