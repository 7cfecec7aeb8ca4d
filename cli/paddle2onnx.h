#pragma once

#include "commands.h"
#include "options.h"

namespace pirkit::cli {

/// Paddle2ONNX's command line, as a request to `convert`.
void declare_paddle2onnx(Options& options, Request& request);

}  // namespace pirkit::cli
