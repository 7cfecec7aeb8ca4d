#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

using Scan = Term (*)(Term x, std::int64_t axis);

Term running_product(Term x, std::int64_t axis);
Term running_max(Term x, std::int64_t axis);

/// `x` made longer along `axis`, with `first` at the front.
Term prepend(Term x, std::int64_t axis, const Input& first);

}  // namespace pirkit::onnx
