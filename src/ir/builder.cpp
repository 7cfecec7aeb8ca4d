#include "pirkit/ir/builder.h"

#include "support/format.h"

namespace pirkit {

void Builder::set_insertion_at_start(Block& block) {
  block_ = &block;
  before_ = block.first_op();
}

void Builder::set_insertion_at_end(Block& block) {
  block_ = &block;
  before_ = nullptr;
}

void Builder::set_insertion_before(Operation& op) {
  if (!op.block()) fail_invalid("{} is in no block", describe(op));
  block_ = op.block();
  before_ = &op;
  location_ = op.location();
}

void Builder::set_insertion_after(Operation& op) {
  set_insertion_before(op);
  before_ = op.next();
}

Operation& Builder::insert(Operation& op) {
  while (before_ && before_->is_erased()) {
    before_ = before_->next();
  }
  block_->insert(before_, op);
  return op;
}

Operation& Builder::create(std::string_view name, ValueRange operands, ListRef<Type> result_types,
                           ListRef<NamedAttribute> attrs, std::size_t num_regions) {
  Operation& op =
      program().create_op(context().identifier(name), operands, result_types, attrs, num_regions);
  op.set_location(location_);
  for (Region* region : op.regions()) {
    region->add_block();
  }
  try {
    return insert(op);
  } catch (const Error&) {
    op.erase();  // Otherwise its operands would still be used by an op that is in no block.
    throw;
  }
}

}  // namespace pirkit
