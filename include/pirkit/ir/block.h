#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "pirkit/ir/operation.h"

namespace pirkit {

/// Reads one op ahead, so a loop may erase ops or move the current one. Ops inserted directly
/// after the current one are not visited.
class OpIterator {
 public:
  using value_type = Operation;
  using difference_type = std::ptrdiff_t;

  OpIterator() = default;
  explicit OpIterator(Operation* op) : op_(op) {
    while (op_ && op_->is_erased()) {
      op_ = op_->next();
    }
    next_ = op_ ? op_->next() : nullptr;
  }

  Operation& operator*() const { return *op_; }
  Operation* operator->() const { return op_; }
  OpIterator& operator++() { return *this = OpIterator(next_); }
  OpIterator operator++(int) { return std::exchange(*this, OpIterator(next_)); }
  bool operator==(const OpIterator& other) const { return op_ == other.op_; }

 private:
  Operation* op_ = nullptr;
  Operation* next_ = nullptr;
};

/// A list of ops, with positional and keyword arguments. An edit that throws changes nothing.
class Block {
 public:
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  Region& region() const { return *region_; }
  Operation* parent_op() const;
  Program& program() const;
  bool is_erased() const;

  // Ops.
  OpIterator begin() const { return OpIterator(first_); }
  static OpIterator end() { return {}; }
  Operation* first_op() const { return first_; }
  Operation* last_op() const { return last_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// Puts `op` before `position`, or at the end if that is null, taking it from where it was.
  void insert(Operation* position, Operation& op);
  void push_back(Operation& op) { insert(nullptr, op); }
  /// Erases every op. Throws if something outside still uses one of their results.
  void clear_ops();
  /// Erases the ops after `last_kept`, the last one first. With null, that is every op.
  void erase_ops_after(const Operation* last_kept);

  // Positional arguments. Erasing one that is used is an error.
  ValueRange arguments() const { return std::span<Value* const>(arguments_); }
  Value* argument(std::size_t index) const;
  Value* add_argument(Type type);
  void add_arguments(ListRef<Type> types);
  /// Later arguments move down by one.
  void erase_argument(std::size_t index);
  void clear_arguments();

  // Keyword arguments, in the order in which they were added. See `Value::keyword`.
  ValueRange keyword_arguments() const { return std::span<Value* const>(keyword_arguments_); }
  /// Throws if there is no such key.
  Value* keyword_argument(std::string_view key) const;
  /// Null if there is no such key.
  Value* find_keyword_argument(std::string_view key) const;
  /// Throws if the key is empty or taken.
  Value* add_keyword_argument(std::string_view key, Type type);
  void erase_keyword_argument(std::string_view key);
  void clear_keyword_arguments();

 private:
  friend class Operation;
  friend class Region;

  Block(Region& region, std::pmr::memory_resource* arena)
      : region_(&region), arguments_(arena), keyword_arguments_(arena), by_keyword_(arena) {}

  Value* make_argument(Type type);
  void unlink(Operation& op);
  void assign_order(Operation& op);
  void renumber();

  Region* region_;
  Operation* first_ = nullptr;
  Operation* last_ = nullptr;
  std::size_t size_ = 0;
  bool order_is_valid_ = true;
  std::pmr::vector<Value*> arguments_;
  std::pmr::vector<Value*> keyword_arguments_;
  std::pmr::unordered_map<std::string_view, Value*> by_keyword_;
};

/// The blocks of an op or of a program. Its ops may use the values of the blocks around it.
class Region {
 public:
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  /// Null for a program's top region.
  Operation* parent_op() const { return parent_; }
  Program& program() const { return *program_; }

  std::span<Block* const> blocks() const { return blocks_; }
  /// Throws if there is no block.
  Block& front() const;
  Block& add_block();

  /// Moves all of `other`'s blocks to the end of this region.
  void take_blocks(Region& other);

 private:
  friend class Program;

  Region(Program& program, Operation* parent, std::pmr::memory_resource* arena)
      : program_(&program), parent_(parent), blocks_(arena) {}

  Program* program_;
  Operation* parent_;
  std::pmr::vector<Block*> blocks_;
};

}  // namespace pirkit
