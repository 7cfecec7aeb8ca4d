// What a pass may ask about any op, without knowing its name. docs/reference/op-records.md lists
// the traits, and docs/reference/records/passes.md the effects.
#pragma once

#include <cstdint>
#include <string_view>

#include "pirkit/ir/operation.h"

namespace pirkit {

/// Whether the `traits` clause of the op's record has this word. False for an op without a record.
bool has_trait(const Operation& op, std::string_view trait);

/// What an op does besides computing its results.
enum class Effect : std::uint8_t {
  None,
  Random,    ///< It may be removed if it is unused, but two equal ops may not be merged.
  Stateful,  ///< It may be neither removed nor moved.
};

/// Ignores writes to operands, and the effects of the ops in its regions.
Effect effect_of(const Operation& op);

/// Whether the op's results depend on its operands and attributes alone, and it does no more than
/// compute them. An op with regions does not count.
bool is_pure(const Operation& op);

}  // namespace pirkit
