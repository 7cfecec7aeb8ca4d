#include "ops/shape/variation.h"

#include <algorithm>

#include "ops/shape/contents.h"

namespace pirkit {

void Variation::note(const ValueShape& first, const ValueShape& later) {
  const auto is_kept = [](const Element& before, const Element& after) {
    return !is_known(before) || surely_equal(before, after);
  };
  if (!first.contents.empty() && !std::ranges::equal(first.contents, later.contents, is_kept)) {
    contents = true;
  }
  if (later.kind != ValueShape::Kind::Tensor) rank = true;
  // Paddle lets a counter be of rank 0 at one time and of rank 1 at another.
  if (followed_count(first.dims) == 1 && followed_count(later.dims) == 1) return;
  if (first.rank() != later.rank()) rank = true;
  for (std::size_t i = 0; i < first.dims.size() && !rank; ++i) {
    if (first.dims[i] != later.dims[i]) axes.set(i);
  }
}

ValueShape Variation::widen(ValueShape first) const {
  if (rank) return {};
  if (contents || axes.any()) first.contents.clear();
  for (std::size_t i = 0; i < first.dims.size(); ++i) {
    if (axes[i]) first.dims[i] = {};
  }
  return first;
}

}  // namespace pirkit
