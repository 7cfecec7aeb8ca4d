// Ops that only the older Paddle releases have.

#include "passes/decompose/decompose.h"

namespace pirkit {

HookTable<Decomposition> older_op_decompositions() {
  return {};
}

}  // namespace pirkit
