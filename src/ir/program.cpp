#include "pirkit/ir/program.h"

namespace pirkit {

Program::Program(Context& context) : context_(&context), region_(make_region(nullptr)) {
  region_->add_block();
}

Value* Program::make_value(Type type) {
  return new (allocate<Value>()) Value(type, next_value_id_++);
}

Region* Program::make_region(Operation* parent) {
  return new (allocate<Region>()) Region(*this, parent, &arena_);
}

Operation& Program::create_op(Identifier name, ValueRange operands, ListRef<Type> result_types,
                              ListRef<NamedAttribute> attrs, std::size_t num_regions) {
  auto* op = new (allocate<Operation>()) Operation(*this, name, next_op_id_++);
  op->set_attrs(attrs);
  op->set_operands(operands);

  op->results_ = make_array<Value*>(result_types.size());
  for (std::uint32_t i = 0; i < result_types.size(); ++i) {
    Value* result = make_value(result_types[i]);
    result->op_ = op;
    result->index_ = i;
    op->results_[i] = result;
  }

  op->regions_ = make_array<Region*>(num_regions);
  for (Region*& region : op->regions_) {
    region = make_region(op);
  }
  return *op;
}

}  // namespace pirkit
