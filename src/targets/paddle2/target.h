#pragma once


#include "pirkit/targets/target.h"

namespace pirkit {

Target paddle2_target();

}  // namespace pirkit
