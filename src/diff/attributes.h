#pragma once

// Which attributes count in a comparison, and when two values of one are the same.

#include <cstddef>

#include "pirkit/ir/operation.h"

namespace pirkit::comparison {

/// Whether `name` differs between two ops, either of which may lack it.
bool attribute_differs(const Operation& a, const Operation& b, std::string_view name);

/// A hash of the op's name, attributes and result types. It is equal for ops that agree in those.
std::size_t fingerprint(const Operation& op);

std::size_t mix(std::size_t hash, std::size_t more);

}  // namespace pirkit::comparison
