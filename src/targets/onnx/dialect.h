#pragma once

// The records of the `onnx` dialect: what each ONNX op takes and gives, opset by opset.

#include <bitset>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "pirkit/ir/context.h"
#include "pirkit/ops/op_def.h"
#include "targets/onnx/profile.h"

namespace pirkit::onnx {

/// Every profile starts from the kernels that the clauses with this keyword list. So any export
/// also runs in ONNX Runtime, which several converters use to fold constants.
inline constexpr std::string_view kReferenceKernels = "onnxruntime";

/// The types that an op may have for one of its type variables.
class TypeSet {
 public:
  void add(DType dtype) { dtypes_.set(static_cast<std::size_t>(dtype)); }
  void add_sequences() { has_sequences_ = true; }

  /// Removes all other dtypes, unless none would be left.
  void keep_only(const std::vector<DType>& dtypes);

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

  // What a runtime asks for besides.
  std::multimap<std::string_view, Attribute> choices;  ///< The values that an attribute may have.
  Ints constant_operands;
  /// Those that may depend on the sizes of tensors, but not on their elements.
  Ints size_operands;
  std::int64_t least_rank = 0;  ///< Of the first operand.
  std::int64_t most_rank = kEnd;
};

/// The form that an op of the dialect has in this opset, as far as the profile's runtime has
/// kernels for it. Nothing if either lacks the op.
std::optional<Form> form_of(Context& context, const OpDef& def, int opset, const Profile& profile);

}  // namespace pirkit::onnx
