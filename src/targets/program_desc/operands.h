#pragma once

// Mutable attributes that are computed at run time. Paddle 3 stacks 64-bit sizes into one tensor;
// Paddle 2.6 exports a list of 32-bit ones, and that is what the runtimes read and match on.

#include <algorithm>
#include <unordered_map>

#include "targets/program_desc/forms.h"

namespace pirkit::legacy {

inline std::int64_t clamp_to_int32(std::int64_t number) {
  return std::clamp<std::int64_t>(number, std::numeric_limits<std::int32_t>::min(), kEnd);
}

class OperandFitter {
 public:
  explicit OperandFitter(const Runtime& runtime) : runtime_(runtime) {}

  /// Gives each computed mutable attribute the shape and width that its legacy slot takes.
  void fit(const OpView& op, const Form& form);

  /// If `op` casts a size to 32 bits, that size without the detour; else null.
  Value* size_cast_back(const Operation& op);

 private:
  /// The same number computed in 32 bits from the start, if it derives from sizes alone; else null.
  Value* narrow_twin(Value* value, int depth = 0);
  Expr fit_array(Expr array, const Binding& binding, bool is_bound);
  Expr narrowed(Expr value, bool is_bound);
  Value* make_twin(Operation& op, int depth);

  const Runtime& runtime_;
  std::unordered_map<const Value*, Value*> twins_;
};

/// The first slot of `binding` that is a list, or that is not. Null if there is none.
const SlotProto* find_slot(const Binding& binding, bool is_list);

}  // namespace pirkit::legacy
