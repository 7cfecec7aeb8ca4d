#pragma once

#include "pirkit/ir/program.h"

namespace pirkit::onnx {

/// Whether an `array_write_` appends.
bool writes_at_end(const Operation& write);

/// If `result` is an array that a `while` only adds one row to in each trip, and whose rows are
/// then joined, that row. A Loop can give such a tensor without a sequence. Otherwise null.
Value* scanned_element(const Value& result);

}  // namespace pirkit::onnx
