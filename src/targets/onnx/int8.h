// What `--int8` does before the lowering.
#pragma once

#include "targets/onnx/profile.h"

namespace pirkit::onnx {

/// Returns whether the model is quantised, and the runtime has nodes for that. Throws if not, and
/// int8 is wanted.
bool prepare_for_int8(Program& program, const Profile& profile, bool is_wanted);

}  // namespace pirkit::onnx
