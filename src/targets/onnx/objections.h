#pragma once

#include <string>

#include "pirkit/rewrite/legalize.h"
#include "targets/onnx/profile.h"

namespace pirkit::onnx {

/// Why the runtime cannot take a finished node, whatever its kind. Empty if it can.
std::string find_objection(const Profile& profile, const Operation& node,
                           const Legalizer& legalizer);

}  // namespace pirkit::onnx
