#pragma once

// The records of the `onnx` dialect: what each ONNX op takes and gives, opset by opset.

#include <bitset>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "pirkit/ir/context.h"
#include "pirkit/ops/op_def.h"

namespace pirkit::onnx {

/// The types that ONNX Runtime's CPU provider runs an op on.
class TypeSet {
 public:
  void add(DType dtype) { dtypes_.set(static_cast<std::size_t>(dtype)); }
  void add_sequences() { has_sequences_ = true; }

  bool has(DType dtype) const { return dtypes_.test(static_cast<std::size_t>(dtype)); }
  bool has_sequences() const { return has_sequences_; }
  bool has_only_sequences() const { return has_sequences_ && dtypes_.none(); }

  /// `dtype`, or the narrowest one here of the same kind that holds all its values.
  std::optional<DType> fit(DType dtype) const;
  /// `preferred` if it is here, and otherwise the most usual one that is.
  DType choose(DType preferred) const;

 private:
  std::bitset<32> dtypes_;
  bool has_sequences_ = false;
};

/// An op in some range of opsets.
struct Form {
  /// Operands or results that name one type variable have one type.
  struct Slots {
    std::vector<std::string_view> variables;
    bool last_repeats = false;

    bool admits(std::size_t count) const { return last_repeats || count <= variables.size(); }
    std::string_view at(std::size_t index) const;
  };

  Slots inputs;
  Slots outputs;
  std::map<std::string_view, AttrType> attributes;
  std::map<std::string_view, TypeSet> types;  ///< By variable.
};

/// By the opset from which each holds. An empty one marks the end of the op.
using Forms = std::map<int, std::optional<Form>>;

/// `name` is without its dialect. Throws for an unknown op.
const Forms& forms_of(Context& context, std::string_view name);
/// Null if the opset lacks the op.
const Form* form_at(const Forms& forms, int opset);

/// Whether a cast keeps every value.
bool holds_all_of(DType wide, DType narrow);
/// The dtype in which values of two dtypes meet.
DType promote(DType a, DType b);

}  // namespace pirkit::onnx
