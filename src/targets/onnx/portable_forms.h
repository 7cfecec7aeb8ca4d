#pragma once

#include "rewrite/hooks.h"

namespace pirkit::onnx {

/// Other forms of an op, for the runtimes that lack the given one or get it wrong. Their tables
/// name them. Each returns nothing if the op has that form already.
RewriteTable portable_forms();

}  // namespace pirkit::onnx
