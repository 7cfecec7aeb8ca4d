#pragma once

#include "convert/onnx/hooks.h"

namespace pirkit::onnx {

/// Which end of a run of equal elements a search finds.
enum class Side : std::uint8_t { Left, Right };

/// Where each of `values` belongs along the last axis of `sorted`, which is a vector or has the
/// same leading axes as `values`.
Term search_sorted(Term sorted, Term values, Side side);

struct Ranked {
  Term values;
  Term indices;
};

/// The `count` largest or smallest along `axis`, in order. Equal elements keep their order.
Ranked top_k(Term x, const Input& count, std::int64_t axis, bool largest);

}  // namespace pirkit::onnx
