#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

struct Difference {
  enum class Kind : std::uint8_t {
    Removed,
    Added,
    Moved,
    Name,  ///< Another op stands in this one's place.
    Operand,
    Attribute,
    Type,
    Structure,  ///< The number of results, regions or blocks, or the arguments of a block.
    Weight,
  };

  /// Why a reader need not see it. `pirkit diff` only counts these, unless it is given `--all`.
  enum class Minor : std::uint8_t {
    No,
    RenamedParameter,
    StopGradient,
    FollowingType,  ///< The type of an operand differs too.
  };

  Kind kind;
  /// Either is null where there is no such op, and both for the arguments of the top block.
  const Operation* before;
  const Operation* after;
  /// One line, with the place: `%conv2d_3 (pd_op.conv2d): attribute "groups": 1 -> 2`.
  std::string description;
  Minor minor = Minor::No;
};

/// How two verified programs of one context differ. It ignores the names of values, the places of
/// constants and parameters, and what a format or version does not keep; docs/guides/diff.md has
/// the list. Weights are compared where both have them. It gives names to values that have none.
std::vector<Difference> diff(Program& before, Program& after);

/// A few lines that count `differences`, which are those between these two programs.
std::string summarize(const std::vector<Difference>& differences, const Program& before,
                      const Program& after);

}  // namespace pirkit
