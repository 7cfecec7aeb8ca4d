#pragma once

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// For a runtime that gives each value the buffer that was freed last. It may leave the buffer of
/// an If joined to that of the branch's result. Other values in the two then overwrite each other,
/// from the second run on.
///
/// So each result gets a buffer that no other value uses. A token takes a new buffer at the start
/// of the model, and the token's only reader frees it just before the result is made. Nothing reads
/// that reader, so this must come after the last `sweep`.
void reserve_buffers_for_branches(Program& program, Graph& graph);

}  // namespace pirkit::onnx
