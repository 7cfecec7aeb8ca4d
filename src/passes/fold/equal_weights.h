#pragma once

#include "ops/storage.h"

namespace pirkit {

/// Replaces small weights that are equal by one of them, such as a table that each layer keeps.
void merge_equal_weights(Program& program, const SharedStorage& storage);

}  // namespace pirkit
