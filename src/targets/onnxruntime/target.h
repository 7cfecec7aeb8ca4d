#pragma once


#include "pirkit/targets/target.h"

namespace pirkit {

Target onnxruntime_target();

}  // namespace pirkit
