#include "pirkit/ir/operation.h"

#include <algorithm>

#include "ir/edit_checks.h"
#include "pirkit/ir/program.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {

Location Location::in_text(std::size_t line, std::size_t column) {
  return {Kind::LineAndColumn, static_cast<std::uint32_t>(line),
          static_cast<std::uint32_t>(column)};
}

Location Location::in_block(std::size_t block, std::size_t op) {
  return {Kind::BlockAndOp, static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(op)};
}

std::string to_string(Location location) {
  if (location.kind == Location::Kind::Unknown) return {};
  if (location.kind == Location::Kind::LineAndColumn) {
    return strformat("line {}, column {}", location.outer, location.inner);
  }
  return strformat("block {}, op {}", location.outer, location.inner);
}

std::string describe(const Operation& op) {
  std::string what = printable(op.name());
  if (op.num_results() > 0 && !op.result()->name().empty()) {
    what += ", %" + printable(op.result()->name());
  }
  const std::string where = to_string(op.location());
  return where.empty() ? what : strformat("{} ({})", where, what);
}

Context& Operation::context() const {
  return program_->context();
}

void Operation::set_name(std::string_view name) {
  const Identifier new_name = context().identifier(name);  // First, since it may throw.
  // Each value counts its in-place users, and the name decides whether this op is one of them.
  // So the operands are unlinked under the old name, and linked again under the new one.
  const std::vector<Value*> values = operands().to_vector();
  set_operands({});
  name_ = new_name;
  set_operands(values);
}

std::string_view Operation::dialect() const {
  const std::size_t dot = name_.str().find('.');
  return dot == std::string_view::npos ? std::string_view() : name_.str().substr(0, dot);
}

std::string_view Operation::short_name() const {
  const std::size_t dot = name_.str().find('.');
  return dot == std::string_view::npos ? name_.str() : name_.str().substr(dot + 1);
}

// Operands and results.

void Operation::link_operand(std::size_t index) {
  Value* value = operands_[index];
  if (!value) return;
  Use& use = uses_[index];
  use.user_ = this;
  use.index_ = static_cast<std::uint32_t>(index);
  use.next_ = value->first_use_;
  use.link_ = &value->first_use_;
  if (use.next_) use.next_->link_ = &use.next_;
  value->first_use_ = &use;
  if (is_in_place()) ++value->in_place_uses_;
}

void Operation::unlink_operand(std::size_t index) {
  Value* value = std::exchange(operands_[index], nullptr);
  if (!value) return;
  const Use& use = uses_[index];
  *use.link_ = use.next_;
  if (use.next_) use.next_->link_ = use.link_;
  if (is_in_place()) --value->in_place_uses_;
}

Value* Operation::operand(std::size_t index) const {
  check_index(index, operands_.size(), "operand");
  return operands_[index];
}

void Operation::set_operand(std::size_t index, Value* value) {
  check_index(index, operands_.size(), "operand");
  check_usable(value, *program_);
  unlink_operand(index);
  operands_[index] = value;
  link_operand(index);
}

void Operation::set_operands(ValueRange values) {
  for (const Value* value : values) {
    check_usable(value, *program_);
  }
  // `values` may be a part of operands_, so copy it before unlinking clears that.
  const std::span<Value*> copy = program_->make_array<Value*>(values.size());
  std::ranges::copy(values, copy.begin());
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    unlink_operand(i);
  }
  operands_ = copy;
  uses_ = program_->make_array<Use>(values.size());
  for (std::size_t i = 0; i < operands_.size(); ++i) {
    link_operand(i);
  }
}

Value* Operation::result(std::size_t index) const {
  check_index(index, results_.size(), "result");
  return results_[index];
}

bool Operation::has_uses() const {
  return std::ranges::any_of(results_, &Value::has_uses);
}

void Operation::replace_all_uses_with(ValueRange replacements) {
  if (replacements.size() != results_.size()) {
    fail_invalid("cannot replace the {} of {} with {}", count_of(results_.size(), "result"),
                 describe(*this), count_of(replacements.size(), "value"));
  }
  for (std::size_t i = 0; i < results_.size(); ++i) {
    check_usable(replacements[i], *program_);
    if (!replacements[i] && results_[i]->has_uses()) {
      fail_invalid("result {} of {} is used and has no replacement", i, describe(*this));
    }
  }
  for (std::size_t i = 0; i < results_.size(); ++i) {
    results_[i]->replace_all_uses_with(replacements[i]);
  }
}

// Attributes.

NamedAttribute* Operation::find_entry(std::string_view name) const {
  for (NamedAttribute& entry : attrs_.first(num_attrs_)) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

Attribute Operation::attr(std::string_view name) const {
  const NamedAttribute* entry = find_entry(name);
  if (!entry) {
    throw Error(ErrorKind::Invalid, strformat("attribute {} is missing", quote(name)),
                describe(*this));
  }
  return entry->value;
}

Attribute Operation::find_attr(std::string_view name) const {
  const NamedAttribute* entry = find_entry(name);
  return entry ? entry->value : Attribute();
}

void Operation::set_attr(std::string_view name, Attribute value) {
  if (NamedAttribute* entry = find_entry(name)) {
    entry->value = value;
    return;
  }
  check_attribute_count(num_attrs_ + 1);
  if (num_attrs_ == attrs_.size()) {
    const std::span<NamedAttribute> larger =
        program_->make_array<NamedAttribute>(2 * attrs_.size() + 1);
    std::ranges::copy(attrs_, larger.begin());
    attrs_ = larger;
  }
  attrs_[num_attrs_++] = {context().identifier(name), value};
}

void Operation::set_attrs(ListRef<NamedAttribute> attrs) {
  check_attribute_count(attrs.size());
  attrs_ = program_->make_array<NamedAttribute>(attrs.size());
  std::ranges::copy(attrs, attrs_.begin());
  num_attrs_ = static_cast<std::uint32_t>(attrs.size());
}

bool Operation::remove_attr(std::string_view name) {
  NamedAttribute* entry = find_entry(name);
  if (!entry) return false;
  std::copy(entry + 1, attrs_.data() + num_attrs_, entry);
  --num_attrs_;
  return true;
}

// Regions and position.

Region& Operation::region(std::size_t index) const {
  check_index(index, regions_.size(), "region");
  return *regions_[index];
}

Block& Operation::body(std::size_t region_index) const {
  return region(region_index).front();
}

Operation* Operation::parent_op() const {
  return block_ ? block_->parent_op() : nullptr;
}

bool Operation::contains(const Operation& other) const {
  if (regions_.empty()) return &other == this;
  const Operation* ancestor = &other;
  while (ancestor && ancestor != this) {
    ancestor = ancestor->parent_op();
  }
  return ancestor == this;
}

bool Operation::is_before(const Operation& other) const {
  if (!block_ || block_ != other.block_) fail_invalid("only ops of one block have an order");
  if (!block_->order_is_valid_) block_->renumber();
  return order_ < other.order_;
}

void Operation::move_before(Operation& other) {
  if (!other.block_) fail_invalid("{} is in no block", describe(other));
  other.block_->insert(&other, *this);
}

void Operation::move_after(Operation& other) {
  if (!other.block_) fail_invalid("{} is in no block", describe(other));
  other.block_->insert(other.next_, *this);
}

// Erasing.

void Operation::erase() {
  if (erased_) fail_invalid("{} is erased already", describe(*this));
  check_no_use_remains(*this, [this](const Operation& user) { return contains(user); });
  if (block_) block_->unlink(*this);
  mark_erased();
}

// next_ is kept, so that an iterator that has read ahead to this op can continue from it.
void Operation::mark_erased() {
  const auto mark = [](ValueRange values) {
    for (Value* value : values) {
      value->erased_ = true;
    }
  };
  erased_ = true;
  set_operands({});
  mark(results());
  for (const Region* region : regions_) {
    for (const Block* block : region->blocks()) {
      mark(block->arguments());
      mark(block->keyword_arguments());
      for (Operation& inner : *block) {
        inner.mark_erased();
      }
    }
  }
}

void Operation::replace_with(ValueRange replacements) {
  for (const Value* replacement : replacements) {
    const Block* home = replacement ? replacement->block() : nullptr;
    const bool is_own_result = replacement && replacement->defining_op() == this;
    if (is_own_result || (home && home->parent_op() && contains(*home->parent_op()))) {
      fail_invalid("cannot replace {} with a value that it defines", describe(*this));
    }
  }
  replace_all_uses_with(replacements);
  for (std::size_t i = 0; i < results_.size(); ++i) {
    Value* replacement = replacements[i];
    if (replacement && replacement->name().empty()) replacement->set_name(results_[i]->name());
  }
  erase();
}

}  // namespace pirkit
