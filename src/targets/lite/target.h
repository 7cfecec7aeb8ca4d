#pragma once


#include "pirkit/targets/target.h"

namespace pirkit {

Target lite_target();

}  // namespace pirkit
