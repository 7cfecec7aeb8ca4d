// Ops that only the newer Paddle releases have.

#include "passes/decompose/decompose.h"

namespace pirkit {

HookTable<Decomposition> newer_op_decompositions() {
  return {};
}

}  // namespace pirkit
