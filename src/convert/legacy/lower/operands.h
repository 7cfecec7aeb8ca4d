#pragma once

// Mutable attributes that are computed at run time. Paddle 3 stacks 64-bit sizes into one tensor;
// Paddle 2.6 exports a list of 32-bit ones, and that is what the runtimes read and match on.

#include <unordered_map>

#include "convert/legacy/lower/forms.h"
#include "passes/decompose/expression.h"

namespace pirkit::legacy {

/// A bound may be huge, to mean "to the end". One this large means the same, and sums of it fit in
/// 32 bits.
inline constexpr std::int64_t kFarBound = 1 << 30;

/// Computed bounds as int32, none of them beyond `kFarBound`.
Expr limited_bound(Expr bound);

class OperandFitter {
 public:
  explicit OperandFitter(Runtime runtime) : runtime_(runtime) {}

  /// Gives each computed mutable attribute the shape and width that its legacy slot takes.
  void fit(Operation& op, const Form& form);

  /// If `op` casts a size to 32 bits, that size without the detour; else null.
  Value* size_cast_back(const Operation& op);

 private:
  /// The same number computed in 32 bits from the start, if it derives from sizes alone; else null.
  Value* narrow_twin(Value* value, int depth = 0);
  Value* fit_array(OpBuilder& b, Value* array, const Binding& binding, bool is_bound);
  Value* narrowed(OpBuilder& b, Value* value, bool is_bound);
  Value* make_twin(Operation& op, int depth);

  Runtime runtime_;
  std::unordered_map<const Value*, Value*> twins_;
};

/// The first slot of `binding` that is a list, or that is not. Null if there is none.
const SlotProto* find_slot(const Binding& binding, bool is_list);

}  // namespace pirkit::legacy
