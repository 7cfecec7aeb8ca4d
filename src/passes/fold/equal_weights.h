#pragma once

#include "ops/storage.h"

namespace pirkit {

/// Lets one weight serve for the small ones that equal it, such as a table that each layer keeps.
void merge_equal_weights(Program& program, const SharedStorage& storage);

}  // namespace pirkit
