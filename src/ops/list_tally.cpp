#include "ops/list_tally.h"

#include "pirkit/support/limits.h"
#include "support/format.h"

namespace pirkit {

void ListTally::add(const Operation& op) {
  for (const ValueRange values : {op.operands(), op.results()}) {
    for (const Value* value : values) {
      const auto* list = value ? value->type().get_if<VectorType>() : nullptr;
      if (list) count_ += list->elements.size();
    }
  }
  if (count_ > limits::kListedTensors) {
    fail_format("the ops' lists are past the limit of {} tensors in all", limits::kListedTensors);
  }
}

}  // namespace pirkit
