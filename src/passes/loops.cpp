#include <algorithm>

#include "ops/control_flow.h"
#include "ops/storage.h"
#include "pirkit/ops/constants.h"
#include "pirkit/passes/passes.h"

namespace pirkit {
namespace {

/// Replaces each loop value that the body never changes by its initial value. Returns the loop's
/// results for the other values.
std::vector<Value*> bypass_unchanged_values(const Operation& loop, const SharedStorage& storage) {
  std::vector<Value*> changing;
  for (Value* result : loop.results()) {
    const LoopValue carried = loop_value(loop, result->index());
    const bool is_unchanged = carried.next == carried.argument || carried.next == carried.initial;
    if (is_unchanged && !storage.is_mutable(*result)) {
      carried.argument->replace_all_uses_with(carried.initial);
      result->replace_all_uses_with(carried.initial);
    } else {
      changing.push_back(result);
    }
  }
  return changing;
}

bool has_static_shape(Type type) {
  if (const auto* vector = type.get_if<VectorType>()) {
    return std::ranges::all_of(vector->elements, has_static_shape);
  }
  return type.dense() && is_static(type.dims());
}

/// Whether `op` succeeds whatever its operands hold.
bool cannot_fail(const Operation& op, const OpTraits& traits) {
  if (traits.safety == Safety::Never) return false;
  for (std::size_t i = 0; i < op.num_operands(); ++i) {
    const Value* operand = op.operand(i);
    if (!operand) continue;
    const bool is_setting = traits.def->has_fixed_values && traits.def->operands[i].mutable_type;
    if (is_setting && !constant_ints(operand)) return false;
    if (traits.safety == Safety::WithStaticShapes && !has_static_shape(operand->type())) {
      return false;
    }
  }
  return true;
}

/// A loop that may run no iteration can protect an op from operands that it fails on. So an op
/// moves only if it cannot fail, or if the body is sure to run.
void hoist_invariants(Operation& loop, const SharedStorage& storage) {
  Effects& effects = Effects::of(loop.context());
  const Block& body = loop.body();
  const bool always_runs =
      !storage.is_mutable(*loop.operand(0)) && constant_int(loop.operand(0)) == 1;
  const auto varies = [&](const Value* operand) { return operand && operand->block() == &body; };
  for (Operation& op : body) {
    if (!effects.is_pure(op) || std::ranges::any_of(op.operands(), varies)) continue;
    if (storage.touches_mutable(op)) continue;
    if (always_runs || cannot_fail(op, effects.traits(op))) op.move_before(loop);
  }
}

}  // namespace

void optimize_loops(Program& program) {
  std::vector<Operation*> loops = find_control_flow(program);
  std::erase_if(loops, [](const Operation* op) { return !is_while(*op); });
  if (loops.empty()) return;

  // Rebuilding a loop makes new results, which the storage analysis does not know. So that comes
  // last.
  const SharedStorage storage(program);
  std::vector<std::vector<Value*>> changing;
  changing.reserve(loops.size());
  for (const Operation* loop : loops) {
    changing.push_back(bypass_unchanged_values(*loop, storage));
  }
  for (Operation* loop : loops) {
    hoist_invariants(*loop, storage);
  }
  for (std::size_t i = 0; i < loops.size(); ++i) {
    keep_results(*loops[i], changing[i], [](const Block&) {});
  }
}

}  // namespace pirkit
