// What `--int8` does besides the lowering of each quantiser.
#pragma once

#include "targets/onnx/profile.h"

namespace pirkit::onnx {

/// Returns whether the model is quantised, and the runtime has nodes for that. Throws if not, and
/// int8 is wanted.
bool prepare_for_int8(Program& program, const Profile& profile, bool is_wanted);

/// On x86 without VNNI, an integer kernel adds two products of a uint8 and an int8 in 16 bits, and
/// signed activations become uint8 of 128 or so. This gives their layers uint8 weights, with which
/// nothing saturates.
void avoid_saturating_products(Program& program, const Capabilities& capabilities);

}  // namespace pirkit::onnx
