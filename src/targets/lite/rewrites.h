#pragma once

#include "rewrite/hooks.h"

namespace pirkit::legacy {

/// The hooks that table.ops names, besides those of the format.
RewriteTable lite_fusion_rewrites();
RewriteTable lite_layer_rewrites();
RewriteTable lite_tensor_rewrites();

}  // namespace pirkit::legacy
