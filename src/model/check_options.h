#pragma once

#include "pirkit/model/options.h"

namespace pirkit {

/// Throws a usage error for options that conflict, or that would have no effect on `format`.
void check_options(Format format, const Target& target, const SaveOptions& options);

}  // namespace pirkit
