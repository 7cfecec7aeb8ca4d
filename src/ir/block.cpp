#include "pirkit/ir/block.h"

#include <algorithm>

#include "ir/ancestor.h"
#include "ir/edit_checks.h"
#include "pirkit/ir/program.h"
#include "support/format.h"
#include "support/text.h"

namespace pirkit {
namespace {

/// The gap left between the order numbers of neighbours, so that most insertions find room.
constexpr std::uint64_t kOrderGap = std::uint64_t{1} << 24;

void check_unused(const Value& argument) {
  if (!argument.has_uses()) return;
  const std::string which =
      argument.keyword().empty() ? std::to_string(argument.index()) : quote(argument.keyword());
  fail_invalid("cannot erase argument {}: it is still used by {}", which,
               describe(argument.uses().begin()->user()));
}

}  // namespace

Operation* Block::parent_op() const {
  return region_->parent_op();
}

Program& Block::program() const {
  return region_->program();
}

bool Block::is_erased() const {
  return parent_op() && parent_op()->is_erased();
}

// Ops.

void Block::insert(Operation* position, Operation& op) {
  if (op.is_erased() || is_erased()) fail_invalid("erased ops and blocks cannot be used");
  if (&op.program() != &program()) fail_invalid("{} belongs to another program", describe(op));
  if (position && position->block() != this) fail_invalid("the position is not in this block");
  if (parent_op() && op.contains(*parent_op())) {
    fail_invalid("cannot move {} into itself", describe(op));
  }
  if (position == &op) return;

  if (op.block_) op.block_->unlink(op);
  op.block_ = this;
  op.next_ = position;
  op.previous_ = position ? position->previous_ : last_;
  (op.previous_ ? op.previous_->next_ : first_) = &op;
  (op.next_ ? op.next_->previous_ : last_) = &op;
  ++size_;
  assign_order(op);
}

void Block::unlink(Operation& op) {
  (op.previous_ ? op.previous_->next_ : first_) = op.next_;
  (op.next_ ? op.next_->previous_ : last_) = op.previous_;
  op.block_ = nullptr;
  --size_;
}

void Block::assign_order(Operation& op) {
  const std::uint64_t low = op.previous_ ? op.previous_->order_ : 0;
  const std::uint64_t high = op.next_ ? op.next_->order_ : low + 2 * kOrderGap;
  op.order_ = low + (high - low) / 2;
  if (op.order_ == low) order_is_valid_ = false;
}

void Block::renumber() {
  std::uint64_t order = 0;
  for (Operation& op : *this) {
    order += kOrderGap;
    op.order_ = order;
  }
  order_is_valid_ = true;
}

void Block::clear_ops() {
  const auto is_inside = [this](const Operation& user) {
    return ancestor_in(this, user) != nullptr;
  };
  for (Operation& op : *this) {
    check_no_use_remains(op, is_inside);
  }
  for (Operation& op : *this) {
    unlink(op);
    op.mark_erased();
  }
}

void Block::erase_ops_after(const Operation* last_kept) {
  while (last_ != last_kept) {
    last_->erase();
  }
}

// Positional arguments.

Value* Block::make_argument(Type type) {
  Value* argument = program().make_value(type);
  argument->argument_of_ = this;
  return argument;
}

Value* Block::argument(std::size_t index) const {
  check_index(index, arguments_.size(), "argument");
  return arguments_[index];
}

Value* Block::add_argument(Type type) {
  Value* argument = make_argument(type);
  argument->index_ = static_cast<std::uint32_t>(arguments_.size());
  arguments_.push_back(argument);
  return argument;
}

void Block::add_arguments(ListRef<Type> types) {
  for (const Type type : types) {
    add_argument(type);
  }
}

void Block::erase_argument(std::size_t index) {
  check_unused(*argument(index));
  arguments_[index]->erased_ = true;
  arguments_.erase(arguments_.begin() + static_cast<std::ptrdiff_t>(index));
  for (Value* later : std::span(arguments_).subspan(index)) {
    --later->index_;
  }
}

void Block::clear_arguments() {
  for (const Value* argument : arguments_) {
    check_unused(*argument);
  }
  for (Value* argument : arguments_) {
    argument->erased_ = true;
  }
  arguments_.clear();
}

// Keyword arguments.

Value* Block::find_keyword_argument(std::string_view key) const {
  const auto found = by_keyword_.find(key);
  return found == by_keyword_.end() ? nullptr : found->second;
}

Value* Block::keyword_argument(std::string_view key) const {
  Value* argument = find_keyword_argument(key);
  if (!argument) fail_invalid("the block has no keyword argument {}", quote(key));
  return argument;
}

Value* Block::add_keyword_argument(std::string_view key, Type type) {
  if (key.empty()) fail_invalid("a keyword argument needs a key");
  if (by_keyword_.contains(key)) {
    fail_invalid("the block has a keyword argument {} already", quote(key));
  }
  Value* argument = make_argument(type);
  argument->keyword_ = program().context().identifier(key);
  keyword_arguments_.push_back(argument);
  by_keyword_.emplace(argument->keyword_, argument);
  return argument;
}

void Block::erase_keyword_argument(std::string_view key) {
  Value* argument = keyword_argument(key);
  check_unused(*argument);
  argument->erased_ = true;
  by_keyword_.erase(key);
  std::erase(keyword_arguments_, argument);
}

void Block::clear_keyword_arguments() {
  for (const Value* argument : keyword_arguments_) {
    check_unused(*argument);
  }
  for (Value* argument : keyword_arguments_) {
    argument->erased_ = true;
  }
  keyword_arguments_.clear();
  by_keyword_.clear();
}

// Regions.

Block& Region::front() const {
  if (blocks_.empty()) fail_invalid("the region has no block");
  return *blocks_.front();
}

Block& Region::add_block() {
  blocks_.push_back(new (program_->allocate<Block>()) Block(*this, &program_->arena_));
  return *blocks_.back();
}

void Region::take_blocks(Region& other) {
  if (other.program_ != program_) fail_invalid("the region belongs to another program");
  if (!other.parent_) fail_invalid("a program keeps its top block");
  for (const Region* around = this; around;) {
    if (around == &other) fail_invalid("cannot move a region into itself");
    const Block* outer = around->parent_ ? around->parent_->block() : nullptr;
    around = outer ? outer->region_ : nullptr;
  }
  for (Block* block : other.blocks_) {
    block->region_ = this;
    blocks_.push_back(block);
  }
  other.blocks_.clear();
}

}  // namespace pirkit
