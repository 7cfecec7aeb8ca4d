#pragma once

#include "targets/program_desc/forms.h"

namespace pirkit::legacy {

/// Whether `index` is sure to hold no negative number.
bool counts_from_the_front(Expr index);

}  // namespace pirkit::legacy
