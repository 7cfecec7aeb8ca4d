#include "pirkit/ir/clone.h"

#include "support/format.h"

namespace pirkit {
namespace {

void stand_for(const Value& original, Value* copy, ValueMapping& mapping) {
  copy->set_name(original.name());
  mapping.map(&original, copy);
}

void clone_contents(const Block& block, Block& destination, ValueMapping& mapping) {
  for (const Value* argument : block.arguments()) {
    stand_for(*argument, destination.add_argument(argument->type()), mapping);
  }
  for (const Value* argument : block.keyword_arguments()) {
    Value* copy = destination.add_keyword_argument(argument->keyword(), argument->type());
    stand_for(*argument, copy, mapping);
  }
  for (const Operation& op : block) {
    destination.push_back(clone(op, destination.program(), mapping));
  }
}

}  // namespace

Value* ValueMapping::lookup(Value* from) const {
  const auto found = values_.find(from);
  return found == values_.end() ? from : found->second;
}

Operation& clone(const Operation& op, Program& destination, ValueMapping& mapping) {
  if (&op.context() != &destination.context()) {
    fail_invalid("cannot clone {} into a program of another context", describe(op));
  }
  std::vector<Value*> operands = op.operands().to_vector();
  for (Value*& operand : operands) {
    operand = mapping.lookup(operand);
  }
  Operation& copy = destination.create_op(op.name(), operands, types_of(op.results()), op.attrs(),
                                          op.num_regions());
  copy.set_location(op.location());
  try {
    for (std::size_t i = 0; i < op.num_regions(); ++i) {
      clone(op.region(i), copy.region(i), mapping);
    }
  } catch (const Error&) {
    copy.erase();
    throw;
  }
  for (const Value* result : op.results()) {
    stand_for(*result, copy.result(result->index()), mapping);
  }
  return copy;
}

void clone(const Region& region, Region& destination, ValueMapping& mapping) {
  // The copy is built in a temporary op, since `destination` may lie inside `region`.
  Operation& holder = destination.program().create_op({}, {}, {}, {}, 1);
  try {
    for (const Block* block : region.blocks()) {
      clone_contents(*block, holder.region(0).add_block(), mapping);
    }
  } catch (const Error&) {
    holder.erase();
    throw;
  }
  destination.take_blocks(holder.region(0));
}

std::unique_ptr<Program> clone(const Program& program, ValueMapping& mapping) {
  auto copy = std::make_unique<Program>(program.context());
  copy->header() = program.header();
  copy->weights() = program.weights();
  clone_contents(program.body(), copy->body(), mapping);
  return copy;
}

std::unique_ptr<Program> clone(const Program& program) {
  ValueMapping mapping;
  return clone(program, mapping);
}

}  // namespace pirkit
