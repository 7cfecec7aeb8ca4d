#pragma once

// The `lower` clause of a record, and that of one runtime. See docs/reference/records/lower.md.

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "import/legacy/rule.h"
#include "pirkit/support/limits.h"
#include "targets/program_desc/lower.h"
#include "targets/program_desc/runtime.h"

namespace pirkit::legacy {

class Emitter;

/// On an `add` or a `multiply`: its second operand is a vector that runs along this axis.
inline constexpr std::string_view kAlignedAxisAttr = "pirkit.aligned_axis";

/// A hook that writes an op for which the `legacy` rule is not enough.
using Writer = void(Emitter& emitter, Operation& op);

/// What one runtime takes of an op.
struct Support {
  struct Choice {
    std::string_view attribute;
    std::vector<Attribute> values;
  };

  // Of the first operand, or of the result if the op has none.
  std::vector<DType> dtypes;
  std::vector<DType> missing_dtypes;
  std::int64_t least_rank = 0;
  std::int64_t most_rank = limits::kRank;

  std::vector<Choice> choices;
  std::vector<std::size_t> constant_operands;
  std::vector<std::size_t> omitted_operands;
  std::vector<std::size_t> unused_results;

  bool has_kernel_for(DType dtype) const;
};

/// How one op is written for one runtime.
struct Form {
  const OpDef* def = nullptr;
  const Runtime* runtime = nullptr;
  std::optional<Rule> rule;
  std::vector<Rewrite> rewrites;  ///< Those of the format, and then those of the runtime.
  /// For an op that the runtime lacks: what is tried before its decomposition.
  std::vector<Rewrite> instead;
  Writer* writer = nullptr;
  /// Operands and attributes that the legacy op does without.
  std::vector<std::string_view> dropped;
  /// Bounds that mean "to the end" once they are large, and so may be cut down to 32 bits.
  std::vector<std::string_view> clamped;

  std::optional<Support> support;  ///< Nothing without a clause.

  bool is_writable() const { return rule || writer; }
  bool drops(std::string_view field) const;
  bool clamps(std::string_view field) const;
  bool is_lacking() const {
    return !is_writable() || !instead.empty() || (!support && !runtime->is_framework);
  }
};

const Form& form_of(Context& context, const OpDef& def, const Runtime& runtime);
/// Null for an unknown op.
const Form* form_of(const Operation& op, const Runtime& runtime);

HookTable<Writer> structure_writers();
HookTable<Writer> control_flow_writers();
HookTable<Writer> literal_writers();
HookTable<Writer> op_writers();

RewriteTable arithmetic_rewrites();
RewriteTable attribute_rewrites();
RewriteTable indexing_rewrites();
RewriteTable layer_rewrites();
RewriteTable loop_rewrites();
RewriteTable shaping_rewrites();
RewriteTable slicing_rewrites();

}  // namespace pirkit::legacy
