#pragma once

#include <vector>

#include "pirkit/ir/faults.h"

namespace pirkit {

/// Every structural fault, and every op that breaks its signature or the rules of its regions.
/// An unknown op is no fault.
std::vector<Fault> find_faults(const Program& program);

/// Throws one error that lists them.
void verify(const Program& program);

}  // namespace pirkit
