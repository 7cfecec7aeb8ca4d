#pragma once

#include "pirkit/targets/target.h"
#include "targets/program_desc/runtime.h"

namespace pirkit::legacy {

/// The target for a reader of ProgramDescs. `runtime` must outlive it.
Target make_target(std::string name, const Runtime& runtime);

}  // namespace pirkit::legacy
