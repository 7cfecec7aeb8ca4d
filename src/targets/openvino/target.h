#pragma once


#include "pirkit/targets/target.h"

namespace pirkit {

Target openvino_target();

}  // namespace pirkit
