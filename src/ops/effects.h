#pragma once

// What an op does besides computing its results, from the clauses that
// docs/reference/records/passes.md describes.

#include <memory>
#include <span>
#include <vector>

#include "ir/side_table.h"
#include "pirkit/ir/program.h"
#include "pirkit/ops/registry.h"
#include "pirkit/ops/traits.h"

namespace pirkit {

/// When an op is sure not to fail. Such an op is safe to run speculatively, as when it is hoisted
/// out of a loop.
enum class Safety : std::uint8_t { Never, WithStaticShapes, Always };

/// The clauses of one record.
struct OpTraits {
  const OpDef* def = nullptr;
  Effect effect = Effect::None;
  bool only_in_training = false;  ///< Holds for the effect and for the writes.
  bool is_commutative = false;
  Safety safety = Safety::Never;
  std::vector<Alias> writes;
  std::vector<Alias> shares;  ///< Results that are the operand's memory under another name.
};

/// Throws if one of the clauses is malformed.
OpTraits parse_traits(const OpDef& def);

class Effects {
 public:
  static Effects& of(Context& context) { return context.extension<Effects>(); }
  explicit Effects(Context& context) : registry_(OpRegistry::of(context)) {}

  const OpTraits& traits(const Operation& op);

  /// Ignores writes to operands, and the effects of the ops in its regions.
  Effect effect(const Operation& op);
  std::span<const Alias> writes(const Operation& op);

  /// Whether the op's results depend on its operands and attributes alone, and it does no more than
  /// compute them. An op with regions does not count.
  bool is_pure(const Operation& op);

 private:
  OpRegistry& registry_;
  SideTable<std::unique_ptr<OpTraits>> by_name_;
};

/// Whether a batch norm, a dropout or the like behaves as it does while the model is trained.
bool is_in_training_mode(const Operation& op);

}  // namespace pirkit
