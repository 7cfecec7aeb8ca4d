#pragma once

// A `legacy` clause: how one legacy op and one PIR op spell the same thing. A rule has no
// direction; raise/ reads it forwards, and the ProgramDesc target backwards.
// See docs/reference/records/legacy.md.

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "import/legacy/prototype.h"

namespace pirkit::legacy {

/// Where the legacy op keeps an operand, an attribute or a result of the PIR op.
struct Binding {
  /// Inputs, or one output. A mutable attribute may have several: the first that is filled counts.
  std::vector<const SlotProto*> slots;
  /// Counts if no slot is filled.
  const AttrProto* attribute = nullptr;
  /// If the legacy op lacks the attribute, the value that it behaves as.
  Attribute implied;

  bool empty() const { return slots.empty() && !attribute && !implied; }
};

/// A legacy attribute that the PIR op lacks, and the only value for which the two ops agree.
struct Requirement {
  const AttrProto* attribute;
  Attribute value;
};

struct Rule {
  const OpDef* def = nullptr;
  const Prototype* legacy = nullptr;

  // Parallel to those of `def`.
  std::vector<Binding> operands;
  std::vector<Binding> attributes;
  std::vector<Binding> results;

  std::vector<Requirement> requirements;
  std::vector<const SlotProto*> without;  ///< Inputs that must be empty.
  std::vector<Identifier> ignored;        ///< Slots and attributes that change no result.

  /// The function that raises the op in the engine's place; empty if there is none. The rule still
  /// holds for the ops that meet its requirements, and so may be run backwards.
  std::string_view hook;
  /// Another rule, or none, writes the PIR op back.
  bool is_one_way = false;

  bool ignores(Identifier name) const;
};

/// A rule by convention alone, for an op that no clause mentions.
Rule conventional_rule(Context& context, const OpDef& def, const Prototype& legacy);

/// Whether two names are the same but for case and punctuation: `x_grad` and `X@GRAD`.
bool is_same_name(std::string_view left, std::string_view right);

/// The rules of one context, each parsed when it is first asked for.
class Rules {
 public:
  static Rules& of(Context& context) { return context.extension<Rules>(); }
  explicit Rules(Context& context) : context_(context) {}

  /// The rules that read this legacy op.
  std::span<const Rule> reading(std::string_view legacy_name);

  /// The rule that writes this op, or its functional form, back; null if there is none.
  const Rule* writing(const OpDef& def);

  /// Parses every clause.
  std::vector<const Rule*> all();

 private:
  Context& context_;
  std::unordered_map<std::string_view, std::vector<Rule>> by_legacy_name_;
};

/// Throws if a `legacy` clause of the record is wrong.
void check_legacy_clauses(Context& context, const OpDef& def);

/// A line for each slot or attribute that a rule neither maps nor ignores, each pair of rules that
/// could read the same op, and each op that two rules write back.
std::vector<std::string> lint_rules(Context& context);

/// Whether two attributes hold the same numbers or text, whatever their widths.
bool is_same_value(Attribute left, Attribute right);

}  // namespace pirkit::legacy
