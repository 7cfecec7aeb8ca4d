#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Which values of a program share memory, so far as that bears on what is known of them.
class SharedMemory {
 public:
  explicit SharedMemory(const Program& program);

  /// Whether what `value` holds may change after it is defined.
  bool is_volatile(const Value& value) const;

  /// The same for all the values that may be one tensor array, or a copy of it.
  const Value* array_of(const Value& value);

 private:
  void note_writes(const Operation& op);
  void note_arrays(const Operation& op);
  void mark_written(const Value* value);
  void unite(const Value* left, const Value* right);

  std::vector<bool> is_written_;
  std::unordered_map<const Value*, const Value*> array_parents_;
};

/// Whether `value` stands in for a variable that has no value before a loop, or in one branch.
/// Paddle makes that a scalar zero, and declares it with the type that the variable will have.
bool is_placeholder(const Value* value);

/// Whether something may read `value` after `writer` has run.
bool is_read_after(const Value& value, const Operation& writer);

/// One of the values that a block yields; null if there is none at `index`.
const Value* yielded(const Block& block, std::size_t index);

}  // namespace pirkit
