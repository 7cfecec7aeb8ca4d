#pragma once

#include "pirkit/ir/operation.h"

namespace pirkit {

/// Sets the types of `op`'s results from its operands and attributes, by the shape rule in its
/// record. Throws if it has no rule, or if the operands do not fit.
void infer_result_types(Operation& op);

}  // namespace pirkit
