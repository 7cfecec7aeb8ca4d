#pragma once

#include "pirkit/ir/operation.h"

namespace pirkit {

/// `op` if it is in `block`, or else the op of `block` that contains it. Null if there is none.
inline const Operation* ancestor_in(const Block* block, const Operation& op) {
  const Operation* ancestor = &op;
  while (ancestor && ancestor->block() != block) {
    ancestor = ancestor->parent_op();
  }
  return ancestor;
}

}  // namespace pirkit
