#pragma once

#include "pirkit/targets/target.h"
#include "targets/onnx/profile.h"

namespace pirkit::onnx {

/// The target for a runtime of ONNX models. `profile` must outlive it.
Target make_target(std::string name, const Profile& profile);

}  // namespace pirkit::onnx
