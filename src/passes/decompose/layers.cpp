// Neural network layers and losses.

#include "passes/decompose/decompose.h"

namespace pirkit {

HookTable<Decomposition> layer_decompositions() {
  return {};
}

}  // namespace pirkit
