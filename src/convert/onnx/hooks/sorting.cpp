// Ranking and searching.

#include "convert/onnx/hooks/sorting.h"

#include <array>

#include "convert/onnx/hooks/axes.h"
#include "convert/onnx/hooks/extremes.h"
#include "convert/onnx/hooks/scans.h"

namespace pirkit::onnx {
namespace {

/// A sequence this short is searched by comparing with all of it.
constexpr std::int64_t kShortSequence = 32;

Term take_along(Term x, Term indices, std::int64_t axis) {
  return x.graph().op("GatherElements", {x, indices}, {{"axis", x.axis(axis)}});
}

Term comes_before(Term element, Term value, Side side) {
  return side == Side::Left ? element < value : element <= value;
}

/// The answer is always within `left` places after `low`, and `left` is the same for all values.
Term binary_search(Term sorted, Term values, Side side) {
  Graph& g = sorted.graph();
  const Term size = dim(sorted, -1);
  const auto halve = [&](Term, const Terms& carried) {
    const Term low = carried[0];
    const Term left = carried[1] / 2;
    const Term middle = low + (carried[1] - left);
    const Term probe =
        sorted.rank() == 1 ? gather(sorted, middle - 1) : take_along(sorted, middle - 1, -1);
    return Trip{.next = {where(comes_before(probe, values, side), middle, low), left},
                .go_on = left > 0};
  };
  const Term zeros = g.full(shape_of(values), 0, DType::I64);
  return assume(g.loop(Term(), size > 0, {zeros, size}, halve)[0], Ints(values.dims()));
}

}  // namespace

Term search_sorted(Term sorted, Term values, Side side) {
  const std::int64_t size = sorted.size(-1);
  if (size == kDynamic || size > kShortSequence) return binary_search(sorted, values, side);
  const Term row = sorted.rank() == 1 ? sorted : unsqueeze(sorted, {-2});
  return reduce_sum(cast(comes_before(row, unsqueeze(values, {-1}), side), DType::I64), {-1});
}

Ranked top_k(Term x, const Input& count, std::int64_t axis, bool largest) {
  Graph& g = x.graph();
  if (x.rank() == 0) return {x, g.constant(0, DType::I64)};
  const Terms ranked = g.op_with_results(2, "TopK", {x, g.ints({count})},
                                         {{"axis", x.axis(axis)}, {"largest", largest ? 1 : 0}});
  return {ranked[0], ranked[1]};
}

namespace {

Ranked sort(Term x, std::int64_t axis, bool descending = false) {
  return top_k(x, dim(at_least_1d(x), axis), axis, descending);
}

Results lower_arg_extreme(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const bool largest = op.is("argmax");
  const bool keep_dims = op.flag("keepdims");
  const DType dtype = op.dtype("dtype") == DType::I32 ? DType::I32 : DType::I64;
  if (op.flag("flatten") || x.rank() == 0) {
    const Term index = place_of_extreme(flatten(x), 0, largest, false);
    return {cast(with_rank(index, keep_dims ? x.rank() : 0), dtype)};
  }
  const AxisView view(x, op.scalar("axis", DType::I64));
  const Term indices = place_of_extreme(view.tensor(), view.axis(), largest, keep_dims);
  return {cast(view.restore(indices, keep_dims ? 1 : 0), dtype)};
}

Results lower_argsort(Graph&, const SourceOp& op) {
  const Ranked sorted = sort(op["x"], op.integer("axis"), op.flag("descending"));
  return {sorted.values, sorted.indices};
}

Results lower_topk(Graph&, const SourceOp& op) {
  const Ranked top =
      top_k(op["x"], op.scalar("k", DType::I64), op.integer("axis"), op.flag("largest"));
  return {top.values, top.indices};
}

Results lower_kthvalue(Graph&, const SourceOp& op) {
  const std::int64_t axis = op.integer("axis");
  const Ranked smallest = top_k(op["x"], op.integer("k"), axis, false);
  if (op["x"].rank() == 0) return {smallest.values, smallest.indices};
  const Input last = op.flag("keepdim") ? Input(Ints{-1}) : Input(-1);
  return {gather(smallest.values, last, axis), gather(smallest.indices, last, axis)};
}

/// The smallest of the most frequent values, and the last place that it has.
Results lower_mode(Graph& g, const SourceOp& op) {
  const Term x = op["x"];
  if (x.rank() == 0) return {x, g.constant(0, DType::I64)};
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Ranked sorted = sort(x, axis);
  const Term place = along_axis(positions(x, axis), axis, x.rank());
  const Term previous = narrow(prepend(sorted.values, axis, 0), axis, 0, -1);
  const Term run_start = running_max(where(sorted.values == previous, 0, place), axis);
  const Term end_of_longest = place_of_extreme(place - run_start, axis, true, true);
  const Ints dropped = op.flag("keepdim") ? Ints{} : Ints{axis};
  return {squeeze(take_along(sorted.values, end_of_longest, axis), dropped),
          squeeze(take_along(sorted.indices, end_of_longest, axis), dropped)};
}

/// The two middle elements along the last axis, which are one for an odd count.
Ranked middle_pair(Term rows, bool ignores_nan) {
  Graph& g = rows.graph();
  const Term size = dim(rows, -1);
  if (!is_float(rows.dtype())) {
    const Ranked sorted = sort(rows, -1);
    const Term middle = g.ints({(size - 1) / 2, size / 2});
    return {gather(sorted.values, middle, -1), gather(sorted.indices, middle, -1)};
  }
  const Term is_nan = apply("IsNaN", rows);
  const Term nan_flags = cast(is_nan, DType::I64);
  const Term count = size - reduce_sum(nan_flags, {-1}, true);
  const Ranked sorted = sort(where(is_nan, kInfinity, rows), -1);
  const Term middle = (count - Ints{1, 0}) / 2;
  const Term has_median = ignores_nan ? count > 0 : count == size;
  const Input no_index =
      ignores_nan ? Input(-1) : Input(place_of_extreme(nan_flags, -1, true, true));
  return {where(has_median, take_along(sorted.values, middle, -1), kNan),
          where(has_median, take_along(sorted.indices, middle, -1), no_index)};
}

Results lower_median(Graph&, const SourceOp& op) {
  const Term x = op["x"];
  const Ints axes = axes_or_all(x, op.ints("axis"));
  const Ints kept = op.flag("keepdim") ? axes : Ints{};
  const Ranked pair = middle_pair(merge_at_back(x, axes), op.is("nanmedian"));
  const Term lower = gather(pair.values, 0, -1);
  if (op.text("mode") == "min") {
    return {unsqueeze(lower, kept), unsqueeze(gather(pair.indices, 0, -1), kept)};
  }
  const Term upper = gather(pair.values, 1, -1);
  const Term mean = where(lower == upper, lower, (lower + upper) / 2);
  return {unsqueeze(mean, kept), unsqueeze(pair.indices, kept)};
}

/// Paddle puts NaN and both infinities after the end.
Results lower_searchsorted(Graph&, const SourceOp& op) {
  const Term sorted = op["sorted_sequence"];
  const Term values = op["values"];
  Term places = search_sorted(sorted, values, op.flag("right") ? Side::Right : Side::Left);
  if (is_float(values.dtype())) {
    places = where(abs(values) < kInfinity, places, dim(sorted, -1));
  }
  return {cast(places, op.flag("out_int32") ? DType::I32 : DType::I64)};
}

}  // namespace

HookTable<Lowering> sorting_lowerings() {
  static constexpr auto kHooks = std::to_array<Hook<Lowering>>({
      {"arg_extreme", lower_arg_extreme},
      {"argsort", lower_argsort},
      {"topk", lower_topk},
      {"kthvalue", lower_kthvalue},
      {"mode", lower_mode},
      {"median", lower_median},
      {"searchsorted", lower_searchsorted},
  });
  return kHooks;
}

}  // namespace pirkit::onnx
