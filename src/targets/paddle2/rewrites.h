#pragma once

#include "rewrite/hooks.h"

namespace pirkit::legacy {

/// The hooks that table.ops names, besides those of the format.
RewriteTable paddle2_rewrites();

}  // namespace pirkit::legacy
