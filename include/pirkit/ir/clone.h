#pragma once

#include <memory>
#include <unordered_map>

#include "pirkit/ir/program.h"

namespace pirkit {

/// Maps each original value to its copy. Cloning reads it for operands, and adds every
/// result and argument that it copies.
class ValueMapping {
 public:
  void map(const Value* from, Value* to) { values_[from] = to; }
  bool contains(const Value* from) const { return values_.contains(from); }

  /// A value that is not mapped maps to itself.
  Value* lookup(Value* from) const;

 private:
  std::unordered_map<const Value*, Value*> values_;
};

/// A deep copy of `op` that belongs to `destination` and is in no block yet. The programs must
/// share a context; if they differ, every value from outside `op` must be mapped.
Operation& clone(const Operation& op, Program& destination, ValueMapping& mapping);

/// Appends copies of the blocks of `region` to `destination`.
void clone(const Region& region, Region& destination, ValueMapping& mapping);

/// A copy in the same context. It shares the data of the weights.
std::unique_ptr<Program> clone(const Program& program, ValueMapping& mapping);
std::unique_ptr<Program> clone(const Program& program);

}  // namespace pirkit
