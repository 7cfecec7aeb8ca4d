#pragma once

#include <string>
#include <vector>

#include "pirkit/ir/program.h"

namespace pirkit {

/// One thing that is wrong with one op.
struct Fault {
  const Operation* op;
  std::string cause;
};

/// The faults that can be seen without knowing any op: an operand that is defined later,
/// or defined in a region that does not enclose its use; and regions nested past the limit.
std::vector<Fault> find_structural_faults(const Program& program);

/// Throws one error that lists `faults`, if there are any.
void throw_if_any(const std::vector<Fault>& faults);

}  // namespace pirkit
