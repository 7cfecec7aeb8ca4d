#pragma once

#include "targets/program_desc/runtime.h"

namespace pirkit::legacy {

/// Rewrites the ops that mean something else in the release that the program is for than the legacy
/// op of their name does in `runtime`, or than their decomposition does if it lacks that op.
void give_legacy_meanings(Program& program, const Runtime& runtime);

}  // namespace pirkit::legacy
