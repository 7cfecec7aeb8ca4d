#pragma once

#include <string>
#include <vector>

#include "pirkit/passes/pass_manager.h"
#include "pirkit/passes/passes.h"

namespace pirkit {

/// The passes behind `optimize`, without the copies that only Paddle's executor needs.
PassManager standard_pipeline(RunsIn runtime = RunsIn::Paddle);

/// Runs the standard pipeline, then `isolate_storage`. Outputs keep their declared types.
void optimize(Program& program, const PassObserver& observer = {});

/// The same for the passes with these names, in this order.
void run_passes(Program& program, const std::vector<std::string>& names,
                const PassObserver& observer = {});

}  // namespace pirkit
