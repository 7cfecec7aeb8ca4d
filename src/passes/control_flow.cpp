#include "passes/control_flow.h"

namespace pirkit {

Operation* yield_of(const Block& block) {
  Operation* last = block.last_op();
  return last && last->is("cf.yield") ? last : nullptr;
}

LoopValue loop_value(const Operation& loop, std::size_t index) {
  const Block& body = loop.body();
  return {.initial = loop.operand(index + 1),
          .argument = body.argument(index),
          .next = body.last_op()->operand(index + 1),
          .result = loop.result(index)};
}

void for_each_block(const Operation& op, FunctionRef<void(Block&)> visit) {
  for (const Region* region : op.regions()) {
    for (Block* block : region->blocks()) {
      visit(*block);
    }
  }
}

bool is_defined_inside(const Value& value, const Operation& op) {
  const Operation* owner = value.block()->parent_op();
  return owner && op.contains(*owner);
}

void append_operands(Operation& op, ValueRange values) {
  std::vector<Value*> operands = op.operands().to_vector();
  operands.insert(operands.end(), values.begin(), values.end());
  op.set_operands(operands);
}

Operation& change_results(Operation& op, ValueRange kept, ListRef<Type> added) {
  std::vector<Type> types = types_of(kept);
  types.insert(types.end(), added.begin(), added.end());
  Operation& changed =
      op.program().create_op(op.name(), op.operands(), types, op.attrs(), op.num_regions());
  changed.set_location(op.location());
  changed.move_before(op);
  // These have an entry for each result.
  changed.remove_attr("persistable");
  changed.remove_attr("stop_gradient");
  for (std::size_t i = 0; i < op.num_regions(); ++i) {
    changed.region(i).take_blocks(op.region(i));
  }

  std::vector<Value*> replacements(op.num_results());
  for (std::size_t i = 0; i < kept.size(); ++i) {
    replacements[kept[i]->index()] = changed.result(i);
  }
  op.replace_with(replacements);
  return changed;
}

}  // namespace pirkit
