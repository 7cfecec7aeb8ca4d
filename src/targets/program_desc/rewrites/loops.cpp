// Loops, in the forms that the other readers of the format run as Paddle does.

#include <algorithm>

#include "decompose/forms.h"
#include "ops/control_flow.h"
#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// Whether the next value may be another argument of the loop, once a runtime has dropped the ops
/// that change no number. Such an op hands on its first operand.
bool may_be_another_argument(const LoopValue& carried, const Block& body) {
  constexpr int kMostDropped = 32;
  const Value* value = carried.next;
  for (int i = 0; value && i < kMostDropped; ++i) {
    const Operation* op = value->defining_op();
    if (!op) return value != carried.argument && std::ranges::count(body.arguments(), value) > 0;
    value = op->num_operands() > 0 ? op->operand(0) : nullptr;
  }
  return false;
}

/// For a runtime that sets the arguments one after another. In a swap, it would overwrite one that
/// the next still reads.
Exprs moved_values_copied(const OpView& op) {
  const Operation& loop = op.operation();
  Operation& yield = *loop.body().last_op();
  ExprBuilder& b = op.builder();
  b.set_insertion_before(yield);
  for (std::size_t i = 0; i < loop.num_results(); ++i) {
    const LoopValue carried = loop_value(loop, i);
    if (may_be_another_argument(carried, loop.body()) && carried.next->type().is<TensorType>())
      yield.set_operand(i + 1, kept_apart(b.wrap(carried.next)).value());
  }
  return {};
}

}  // namespace

RewriteTable loop_rewrites() {
  return {{"moved_values_copied", moved_values_copied}};
}

}  // namespace pirkit::legacy
