#include "convert/onnx/hooks/axes.h"

#include <algorithm>

#include "pirkit/support/limits.h"

namespace pirkit::onnx {
namespace {

/// For a rank that is worked out from the ranks and sizes of operands, which may not fit together.
void check_is_rank(std::int64_t rank) {
  if (rank < 0 || rank > std::int64_t{limits::kRank}) fail_invalid("no tensor has rank {}", rank);
}

}  // namespace

Ints sorted_axes(Term x, const Ints& axes) {
  if (x.rank() == 0) return {};
  Ints sorted;
  for (const std::int64_t axis : axes)
    sorted.push_back(x.axis(axis));
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  return sorted;
}

Ints axes_or_all(Term x, const Ints& axes) {
  return axes.empty() ? axes_between(0, x.rank()) : sorted_axes(x, axes);
}

Ints other_axes(Term x, const Ints& axes) {
  Ints others = axes_between(0, x.rank());
  for (const std::int64_t axis : axes)
    std::erase(others, axis);
  return others;
}

Term size_of_axes(Term x, const Ints& axes) {
  Term size;
  for (const std::int64_t axis : axes)
    size = size.exists() ? size * dim(x, axis) : dim(x, axis);
  return size.exists() ? size : x.graph().constant(1, DType::I64);
}

std::int64_t result_count(const SourceOp& op) {
  const auto* vector = op.result_type().get_if<VectorType>();
  if (!vector) refuse("its result is not a list of tensors");
  return std::ssize(vector->elements);
}

Term positions(Term x, std::int64_t axis) {
  return x.graph().range(0, dim(x, axis));
}

Term with_rank(Term x, std::int64_t rank) {
  check_is_rank(rank);
  if (x.rank() > rank) return squeeze(x, axes_between(0, x.rank() - rank));
  return unsqueeze(x, axes_between(0, rank - x.rank()));
}

Term at_least_1d(Term x) {
  return x.rank() == 0 ? unsqueeze(x, {0}) : x;
}

Term merge_axes(Term x, std::int64_t first, std::int64_t end) {
  const std::int64_t rank = x.rank();
  if (end == first) return unsqueeze(x, {first});
  if (end == first + 1) return x;
  if (first == 0 && end == rank) return flatten(x);
  if (first == 1 && end == rank) return apply("Flatten", x, {{"axis", 1}});
  if (first == 0 && end == rank - 1) return apply("Flatten", x, {{"axis", end}});

  // A -1 cannot be inferred for an empty tensor, so it is the last resort.
  const Term merged = size_of_axes(x, axes_between(first, end));
  const Term after = shape_of(x, end);
  if (std::ranges::count(x.dims(), 0) > 0) {
    return x.graph().full({shape_of(x, 0, first), merged, after}, 0, x.dtype());
  }
  return reshape(x, {Ints(first, 0), merged.integer().value_or(-1), after});
}

Term merge_at_back(Term x, const Ints& axes) {
  Ints order = other_axes(x, axes);
  const std::int64_t kept = std::ssize(order);
  order.insert(order.end(), axes.begin(), axes.end());
  return merge_axes(transpose(x, order), kept, x.rank());
}

Terms broadcast_together(Terms tensors) {
  if (tensors.empty()) refuse("it has no operands");
  Term& first = tensors.front();
  for (std::size_t i = 1; i < tensors.size(); ++i)
    first = expand(first, shape_of(tensors[i]));
  for (std::size_t i = 1; i < tensors.size(); ++i)
    tensors[i] = expand(tensors[i], shape_of(first));
  return tensors;
}

Term assume_rank(Term x, std::int64_t rank) {
  check_is_rank(rank);
  return assume(x, Ints(rank, kDynamic));
}

AxisView::AxisView(Term x, Term axis) : tensor_(x), rank_(x.rank()) {
  if (const std::optional<std::int64_t> known = axis.integer()) {
    axis_ = normalize_axis(*known, rank_);
    return;
  }
  const Term sizes = shape_of(x);
  const Term place = axis % std::max<std::int64_t>(rank_, 1);
  sizes_before_ = narrow(sizes, 0, 0, place);
  sizes_after_ = narrow(sizes, 0, place + 1, kEnd);
  tensor_ = reshape_exactly(x, {reduce("ReduceProd", sizes_before_, {0}), gather(sizes, place),
                                reduce("ReduceProd", sizes_after_, {0})});
}

Term AxisView::restore(Term y, std::int64_t count) const {
  if (!sizes_before_.exists()) return y;
  const Term restored = reshape_exactly(y, {sizes_before_, shape_of(y, 1, -1), sizes_after_});
  return assume_rank(restored, rank_ - 1 + count);
}

}  // namespace pirkit::onnx
