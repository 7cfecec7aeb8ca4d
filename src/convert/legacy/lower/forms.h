#pragma once

// The `lower`, `openvino` and `lite` clauses of a record. See docs/records/lower.md.

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "convert/legacy/lower/lower.h"
#include "convert/legacy/rule.h"
#include "passes/decompose/decompose.h"
#include "pirkit/support/limits.h"

namespace pirkit::legacy {

class Emitter;

/// Like a decomposition, but it returns nothing if the op may stand, perhaps with other operands.
using Rewrite = Decomposition;

/// For a rewrite that makes the same op again: marks the op that gave `results`, so that the
/// rewrite can tell it from those that it has yet to see. Returns `results`.
std::vector<Value*> settled(std::vector<Value*> results);
bool is_settled(const Operation& op);

/// On an `add` or a `multiply`: its second operand is a vector that runs along this axis.
inline constexpr std::string_view kAlignedAxisAttr = "pirkit.aligned_axis";

/// Writes an op in the engine's place.
using Writer = void(Emitter& emitter, Operation& op);

/// What one runtime takes of an op.
struct Support {
  struct Choice {
    std::string_view attribute;
    std::vector<Attribute> values;
  };

  std::vector<Rewrite*> rewrites;
  /// The runtime has no such op, so that only what the rewrites replace gets through.
  bool is_lacking = false;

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

/// How one op is written.
struct Form {
  const OpDef* def = nullptr;
  std::optional<Rule> rule;
  std::vector<Rewrite*> rewrites;
  Writer* writer = nullptr;
  /// Operands and attributes that the legacy op does without.
  std::vector<std::string_view> dropped;
  /// Bounds that mean "to the end" once they are large, and so may be cut down to 32 bits.
  std::vector<std::string_view> clamped;

  std::optional<Support> paddle;
  std::optional<Support> openvino;
  std::optional<Support> lite;

  bool is_writable() const { return rule || writer; }
  bool drops(std::string_view field) const;
  bool clamps(std::string_view field) const;
  /// Null without a clause: Paddle then takes the op in every form, and the others in none.
  const Support* support(Runtime runtime) const;
};

/// The forms of one context, each parsed when it is first asked for.
class Forms {
 public:
  static Forms& of(Context& context) { return context.extension<Forms>(); }
  explicit Forms(Context& context) : context_(context) {}

  const Form& find(const OpDef& def);

 private:
  Context& context_;
  std::unordered_map<const OpDef*, Form> forms_;
};

/// Null for an unknown op.
const Form* form_of(const Operation& op);

HookTable<Writer> structure_writers();
HookTable<Writer> control_flow_writers();
HookTable<Writer> literal_writers();
HookTable<Writer> op_writers();

HookTable<Rewrite> paddle_rewrites();
HookTable<Rewrite> array_rewrites();
HookTable<Rewrite> arithmetic_rewrites();
HookTable<Rewrite> cast_rewrites();
HookTable<Rewrite> detection_rewrites();
HookTable<Rewrite> fusion_rewrites();
HookTable<Rewrite> indexing_rewrites();
HookTable<Rewrite> layer_rewrites();
HookTable<Rewrite> pooling_rewrites();
HookTable<Rewrite> reduction_rewrites();
HookTable<Rewrite> resampling_rewrites();
HookTable<Rewrite> shaping_rewrites();
HookTable<Rewrite> slicing_rewrites();

}  // namespace pirkit::legacy
