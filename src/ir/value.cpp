#include "pirkit/ir/value.h"

#include "pirkit/ir/block.h"

namespace pirkit {

Block* Value::block() const {
  return op_ ? op_->block() : argument_of_;
}

Program& Value::program() const {
  return op_ ? op_->program() : argument_of_->program();
}

Operation* Value::sole_user() const {
  const UseIterator first = uses().begin();
  const bool is_sole = first_use_ && std::ranges::next(first) == UseRange::end();
  return is_sole ? &first->user() : nullptr;
}

void Value::replace_all_uses_with(Value* replacement) {
  replace_uses_if(replacement, [](const Use&) { return true; });
}

void Value::replace_uses_if(Value* replacement, FunctionRef<bool(const Use&)> should_replace) {
  if (replacement == this) return;
  for (const Use& use : uses()) {
    if (should_replace(use)) use.user().set_operand(use.index(), replacement);
  }
}

std::vector<Type> types_of(ValueRange values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value* value : values) {
    types.push_back(value ? value->type() : Type());
  }
  return types;
}

}  // namespace pirkit
