#include <algorithm>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "pirkit/ops/constants.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// Whether `value`, which comes from outside `op`, may be read once `op` has run.
bool is_used_after(const Value& value, const Operation& op) {
  for (const Use& use : value.uses()) {
    const Operation* user = &use.user();
    while (user && user->block() != op.block()) {
      user = user->parent_op();
    }
    if (user && op.is_before(*user)) return true;
  }
  if (value.block() == op.block()) return false;
  return !is_if(*op.parent_op()) || is_used_after(value, *op.parent_op());
}

/// Whether `values` can replace the results of `op`. A tensor array is copied on its way out of
/// `op`, so the original can replace the copy only if nothing else uses it afterwards.
bool can_stand_for_results(ValueRange values, const Operation& op) {
  return std::ranges::all_of(values, [&](const Value* value) {
    if (!value) return false;
    if (!value->type().is<TensorArrayType>()) return true;
    if (std::ranges::count(values, value) > 1) return false;
    return is_defined_inside(*value, op) || !is_used_after(*value, op);
  });
}

void inline_branch(Operation& op, const Block& branch) {
  const Operation* yield = yield_of(branch);
  const std::vector<Value*> yielded = yield ? yield->operands().to_vector() : std::vector<Value*>();
  if (!can_stand_for_results(yielded, op)) return;
  for (Operation& inner : branch) {
    if (&inner != yield) inner.move_before(op);
  }
  op.replace_with(yielded);
}

void skip_loop(Operation& loop) {
  const ValueRange initial_values = loop.operands().subspan(1);
  if (can_stand_for_results(initial_values, loop)) loop.replace_with(initial_values);
}

void forward_common_results(const Operation& op, const SharedStorage& storage) {
  for (Value* result : op.results()) {
    Value* yielded = yield_of(op.body(0))->operand(result->index());
    const bool is_common = yielded && yielded == yield_of(op.body(1))->operand(result->index());
    if (is_common && !storage.is_mutable(*result)) result->replace_all_uses_with(yielded);
  }
}

}  // namespace

void fold_conditions(Program& program) {
  const std::vector<Operation*> ops = find_control_flow(program);
  if (ops.empty()) return;
  const SharedStorage storage(program);
  for (Operation* op : ops) {
    const Value* condition = op->operand(0);
    const auto holds = storage.is_mutable(*condition) ? std::nullopt : constant_int(condition);
    if (is_while(*op)) {
      if (holds == 0) skip_loop(*op);
    } else if (holds) {
      inline_branch(*op, op->body(*holds != 0 ? 0 : 1));
    } else {
      forward_common_results(*op, storage);
    }
  }
}

}  // namespace pirkit
