#include "ops/control_flow.h"

#include <algorithm>

#include "pirkit/ir/walk.h"

namespace pirkit {
namespace {

/// Keeps the operands that stand for the `kept` results, and any condition before them.
void keep_operands(Operation& op, ValueRange kept, bool has_condition) {
  const std::size_t first = has_condition ? 1 : 0;
  std::vector<Value*> operands = ValueRange(op.operands().first(first)).to_vector();
  for (const Value* result : kept) {
    operands.push_back(op.operand(first + result->index()));
  }
  op.set_operands(operands);
}

}  // namespace

std::vector<Operation*> find_control_flow(const Program& program) {
  std::vector<Operation*> ops;
  const auto collect = [&](Operation& op) {
    if (is_if(op) || is_while(op)) ops.push_back(&op);
  };
  walk(program, collect, WalkOrder::Post);
  return ops;
}

Operation* yield_of(const Block& block) {
  Operation* last = block.last_op();
  return last && last->is("cf.yield") ? last : nullptr;
}

bool leaves_a_value_out(const Operation& op) {
  return op.is("cf.yield") && std::ranges::count(op.operands(), nullptr) > 0;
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

const Operation* innermost_loop(const Operation& op) {
  const Operation* around = op.parent_op();
  return !around || is_while(*around) ? around : innermost_loop(*around);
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

void keep_results(Operation& op, ValueRange kept, FunctionRef<void(const Block&)> tidy) {
  const bool loses_results = kept.size() < op.num_results();
  const bool is_loop = is_while(op);
  for_each_block(op, [&](const Block& block) {
    if (loses_results) keep_operands(*yield_of(block), kept, is_loop);
    tidy(block);
  });
  if (!loses_results) return;
  if (is_loop) {
    keep_operands(op, kept, is_loop);
    for (std::size_t i = op.num_results(); i-- > 0;) {
      if (!std::ranges::binary_search(kept, i, {}, &Value::index)) op.body().erase_argument(i);
    }
  }
  change_results(op, kept);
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
