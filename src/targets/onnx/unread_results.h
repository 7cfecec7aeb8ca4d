#pragma once

// For a runtime with the quirk `misplaces_unread_results`. It puts a result that nothing reads in
// the memory of an earlier tensor of that shape, and from the second run on, that tensor overwrites
// a third one.

#include "targets/onnx/graph.h"

namespace pirkit::onnx {

/// `results` stand for the two of `op`, and have one shape. If only one of those is used, it is
/// made to depend on the other.
Exprs with_both_read(Graph& g, const OpView& op, Exprs results);

/// Whether the op gives a list, of which some tensor is not used.
bool has_unread_part(const OpView& op);

/// The results of a recurrent node are optional. One that nothing reads loses its name, if another
/// node gives a tensor of its shape. Otherwise it stays, since OpenCV and MNN want it.
void leave_out_unread_results(Program& program);

}  // namespace pirkit::onnx
