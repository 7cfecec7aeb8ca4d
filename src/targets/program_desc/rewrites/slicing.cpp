// Paddle 3 takes the bounds of a slice as Python does. The legacy ops agree with that only for
// bounds that lie in order inside the axis.

#include "decompose/tensors/slicing.h"

#include <algorithm>

#include "targets/program_desc/forms.h"

namespace pirkit::legacy {
namespace {

/// Without axes, the legacy op keeps the shape of its first run.
Exprs whole_assignment_as_expand(const OpView& op) {
  return op.ints("axes").empty() ? decompose(op) : Exprs();
}

/// A flip and a forward slice. Unlike moving the bounds inside, this needs no size of an axis.
Exprs backward_slice_by_flip(const OpView& op) {
  const Ints known = op.known_ints("strides").value_or(Ints{});
  if (std::ranges::all_of(known, [](std::int64_t step) { return step >= 0; })) return {};
  Ints flipped;
  IntList starts;
  IntList ends;
  IntList steps;
  for (const auto& [axis, start, end, step] : bounds_of(op)) {
    const bool is_backward = step.integer() < 0;
    if (is_backward) flipped.push_back(axis);
    starts.push_back(is_backward ? -1 - start : start);
    ends.push_back(is_backward ? -1 - end : end);
    steps.push_back(is_backward ? -step : step);
  }
  ExprBuilder& b = op.builder();
  return op.remake(flip(op["x"], flipped), {{"starts", b.int_array(starts)},
                                            {"ends", b.int_array(ends)},
                                            {"strides", b.int_array(steps)}});
}

/// Paddle 2.6 fails at a start that lies past the end, where Paddle 3 gives an empty tensor.
Exprs reversed_bounds_as_empty(const OpView& op) {
  std::optional<Ints> starts = op.known_ints("starts");
  std::optional<Ints> ends = op.known_ints("ends");
  const Ints axes = op.ints("axes");
  if (!starts || !ends || starts->size() != axes.size() || ends->size() != axes.size()) return {};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t size = op.input().size(axes[i]);
    std::int64_t& start = (*starts)[i];
    std::int64_t& end = (*ends)[i];
    const auto counted = [&](std::int64_t bound) { return bound < 0 ? bound + size : bound; };
    const bool is_reversed = size != kDynamic
                                 ? counted(start) > std::min(counted(end), size)
                                 : end == 0 || ((start < 0) == (end < 0) && start > end);
    if (!is_reversed || std::ranges::count(op.ints("decrease_axis"), axes[i]) > 0) continue;
    start = end = 0;
    op.set({"starts", *starts});
    op.set({"ends", *ends});
  }
  return {};
}

}  // namespace

RewriteTable slicing_rewrites() {
  return {
      {"whole_assignment_as_expand", whole_assignment_as_expand},
      {"backward_slice_by_flip", backward_slice_by_flip},
      {"reversed_bounds_as_empty", reversed_bounds_as_empty},
  };
}

}  // namespace pirkit::legacy
