#include "pirkit/ir/walk.h"

#include <unordered_set>

namespace pirkit {
namespace detail {

WalkResult walk(Operation& op, WalkOrder order, WalkVisitor visit) {
  if (order == WalkOrder::Pre) {
    const WalkResult result = visit(op);
    if (result == WalkResult::Stop) return result;
    if (result == WalkResult::Skip) return WalkResult::Continue;
  }
  for (const Region* region : op.regions()) {
    if (walk(*region, order, visit) == WalkResult::Stop) return WalkResult::Stop;
  }
  if (order == WalkOrder::Post && !op.is_erased() && visit(op) == WalkResult::Stop) {
    return WalkResult::Stop;
  }
  return WalkResult::Continue;
}

WalkResult walk(const Block& block, WalkOrder order, WalkVisitor visit) {
  for (Operation& op : block) {
    const WalkResult result = op.num_regions() == 0 ? visit(op) : walk(op, order, visit);
    if (result == WalkResult::Stop) return result;
  }
  return WalkResult::Continue;
}

WalkResult walk(const Region& region, WalkOrder order, WalkVisitor visit) {
  // By index, since a visitor may add or take blocks.
  for (std::size_t i = 0; i < region.blocks().size(); ++i) {
    if (walk(*region.blocks()[i], order, visit) == WalkResult::Stop) return WalkResult::Stop;
  }
  return WalkResult::Continue;
}

WalkResult walk(const Program& program, WalkOrder order, WalkVisitor visit) {
  return walk(program.region(), order, visit);
}

}  // namespace detail

std::vector<Value*> captured_values(Operation& op) {
  std::vector<Value*> captured;
  std::unordered_set<const Value*> seen;
  const auto note_operands = [&](const Operation& inner) {
    for (Value* operand : inner.operands()) {
      if (!operand || !seen.insert(operand).second) continue;
      const Operation* owner = operand->block() ? operand->block()->parent_op() : nullptr;
      if (!owner || !op.contains(*owner)) captured.push_back(operand);
    }
  };
  for (const Region* region : op.regions()) {
    walk(*region, note_operands);
  }
  return captured;
}

}  // namespace pirkit
