// Arithmetic, linear algebra and indexing ops.

#include "passes/decompose/decompose.h"

namespace pirkit {

HookTable<Decomposition> math_decompositions() {
  return {};
}

}  // namespace pirkit
