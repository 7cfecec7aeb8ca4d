
#include "pirkit/ir/dominance.h"

namespace pirkit {
namespace {

/// `op`, or the op around it that stands in `block`. Null if there is none.
const Operation* ancestor_in(const Block* block, const Operation& op) {
  const Operation* around = &op;
  while (around && around->block() != block) {
    around = around->parent_op();
  }
  return around;
}

}  // namespace

bool dominates(const Operation& first, const Operation& second) {
  const Operation* beside = ancestor_in(first.block(), second);
  return beside && beside != &first && first.is_before(*beside);
}

bool dominates(const Value& value, const Operation& op) {
  const Operation* source = value.defining_op();
  return source ? dominates(*source, op) : ancestor_in(value.block(), op) != nullptr;
}

}  // namespace pirkit
