#include "pirkit/ir/dominance.h"

#include "ir/ancestor.h"

namespace pirkit {

bool dominates(const Operation& first, const Operation& second) {
  const Operation* beside = ancestor_in(first.block(), second);
  return beside && beside != &first && first.is_before(*beside);
}

bool dominates(const Value& value, const Operation& op) {
  const Operation* source = value.defining_op();
  return source ? dominates(*source, op) : ancestor_in(value.block(), op) != nullptr;
}

}  // namespace pirkit
