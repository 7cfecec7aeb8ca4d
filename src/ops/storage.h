#pragma once

#include <cstdint>
#include <vector>

#include "ops/effects.h"

namespace pirkit {

/// Which values may share memory when Paddle runs a program, and which of them an op overwrites.
/// The result of an in-place op is its operand; and a tensor is not copied on its way into or out
/// of a region, though a tensor array is. Values made after the analysis count as sharing nothing.
class SharedStorage {
 public:
  struct Write {
    Operation* op;
    Value* target;
  };

  explicit SharedStorage(Program& program);

  /// In program order.
  const std::vector<Write>& writes() const { return writes_; }

  /// The same for all values that may share memory, and below the program's `value_id_limit`.
  std::uint32_t group(const Value& value) const;

  /// Whether what `value` holds depends on when it is read.
  bool is_mutable(const Value& value) const;
  /// Whether that is so for an operand or a result of `op`.
  bool touches_mutable(const Operation& op) const;

  /// Whether `value` gets its memory from another value, and so is not new where it is defined.
  bool is_borrowed(const Value& value) const { return has(value.id(), kBorrowed); }
  /// Whether `value` may share memory with a parameter.
  bool may_be_state(const Value& value) const { return has(group(value), kState); }

 private:
  enum Flag : std::uint8_t { kBorrowed = 1, kWritten = 2, kState = 4 };

  bool has(std::uint32_t id, Flag flag) const { return id < flags_.size() && flags_[id] & flag; }
  void borrow(const Value* borrower, const Value* lender);
  void note_op(Operation& op, Effects& effects);
  void note_write(Operation& op, Value* target);
  void note_regions(const Operation& op);
  void note_elements(const Operation& op);
  void note_state();

  mutable std::vector<std::uint32_t> parents_;  // A disjoint-set forest over value ids.
  std::vector<std::uint8_t> flags_;
  std::vector<Write> writes_;
  std::vector<const Operation*> parameters_;
  std::vector<const Operation*> stores_;
};

/// Whether `value` is a parameter, or an input that the weights file holds.
bool is_state(const Value& value);

}  // namespace pirkit
