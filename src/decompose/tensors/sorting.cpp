// Ranking and searching.

#include "decompose/tensors/sorting.h"

#include <bit>

#include "decompose/families.h"
#include "decompose/math/scans.h"

namespace pirkit {
namespace {

/// A sequence this short is searched by comparing with all of it.
constexpr std::int64_t kShortSequence = 32;

Expr comes_before(Expr element, Expr value, Side side) {
  return side == Side::Left ? element < value : element <= value;
}

/// The answer is always within `left` places after `low`, and `left` is the same for all values.
Expr binary_search(Expr sorted, Expr values, Side side) {
  ExprBuilder& b = sorted.builder();
  const Expr size = dim(sorted, -1);
  const auto halve = [&](Expr, const Exprs& carried) {
    const Expr low = carried[0];
    const Expr left = carried[1] / 2;
    const Expr middle = low + (carried[1] - left);
    const Expr probe =
        sorted.rank() == 1 ? gather(sorted, middle - 1) : take_along(sorted, middle - 1, -1);
    return Trip{.next = {where(comes_before(probe, values, side), middle, low), left},
                .go_on = left > 0};
  };
  const Expr zeros = b.full(shape_of(values), 0, b.index_dtype());
  const std::optional<std::int64_t> known = size.integer();
  const Input trips = known ? Input(std::bit_width(static_cast<std::uint64_t>(*known))) : Input();
  return b.loop(trips, size > 0, {zeros, size}, halve)[0];
}

/// A stable sort, built from sorts that are not stable.
Ranked stable_sort(Expr x, std::int64_t axis, bool largest) {
  // Each run of equal keys is sorted by one more digit of its places, so that no key overflows.
  constexpr std::int64_t kBase = 1 << 7;
  const Expr size = dim(x, axis);
  const Ranked sorted = top_k(x, size, axis, largest);
  Expr keys = sorted.values;
  Expr places = sorted.indices;
  for (std::int64_t unit = leading_unit(x.size(axis), kBase); unit > 0; unit /= kBase) {
    const Expr previous = narrow(concat({narrow(keys, axis, 0, 1), keys}, axis), axis, 0, -1);
    const Expr runs = cumsum(to_index(keys != previous), axis);
    const Ranked finer = top_k(runs * kBase + floor_div(places, unit) % kBase, size, axis, false);
    keys = finer.values;
    places = take_along(places, finer.indices, axis);
  }
  return {sorted.values, places};
}

}  // namespace

Expr search_sorted(Expr sorted, Expr values, Side side) {
  const std::int64_t size = sorted.size(-1);
  if (size == kDynamic || size > kShortSequence) return binary_search(sorted, values, side);
  const Expr row = sorted.rank() == 1 ? sorted : unsqueeze(sorted, {-2});
  return reduce_sum(to_index(comes_before(row, unsqueeze(values, {-1}), side)), {-1});
}

Ranked top_k(Expr x, const Input& count, std::int64_t axis, bool largest) {
  ExprBuilder& b = x.builder();
  if (x.rank() == 0) return {x, b.index(0)};
  const Exprs ranked =
      b.results("topk", {x, count}, {{"axis", x.axis(axis)}, {"largest", largest}});
  return {ranked[0], to_index(ranked[1])};
}

Ranked stable_top_k(Expr x, const Input& count, std::int64_t axis, bool largest) {
  if (x.builder().capabilities().sorts_stably || x.rank() == 0)
    return top_k(x, count, axis, largest);
  const Expr wanted = x.builder().index(count);
  if (wanted.is(dim(x, axis)) || wanted.integer() == x.size(axis))
    return stable_sort(x, axis, largest);
  // Selects the wanted elements first, and sorts only those. Of the elements that tie with the last
  // wanted one, the earliest are selected.
  const Expr best = top_k(x, wanted, axis, largest).values;
  const Expr last = narrow(best, axis, -1, kEnd);
  const Expr room = reduce_sum(cast(best == last, DType::F32), {axis}, true);
  const Expr is_tied = x == last;
  const Expr is_wanted = (largest ? x > last : x < last) ||
                         (is_tied && cumsum(cast(is_tied, DType::F32), axis) <= room);
  const Expr from_the_end = along_axis(dim(x, axis) - positions(x, axis), x.axis(axis), x.rank());
  const Expr places = top_k(from_the_end * to_index(is_wanted), wanted, axis, true).indices;
  const Ranked sorted = stable_sort(take_along(x, places, axis), axis, largest);
  return {sorted.values, take_along(places, sorted.indices, axis)};
}

std::int64_t leading_unit(std::int64_t size, std::int64_t base) {
  const std::int64_t last_index = (size == kDynamic ? kEnd : size) - 1;
  std::int64_t unit = 1;
  while (unit <= last_index / base) {
    unit *= base;
  }
  return unit;
}

namespace {

Ranked sort(Expr x, std::int64_t axis) {
  return top_k(x, dim(at_least_1d(x), axis), axis, false);
}

Exprs decompose_argsort(const OpView& op) {
  const Expr x = op["x"];
  const std::int64_t axis = op.integer("axis");
  // Without `stable`, Paddle still keeps the order of equal elements in a short row.
  const auto rank_by = op.is_used("indices") ? stable_top_k : top_k;
  const Ranked sorted = rank_by(x, dim(at_least_1d(x), axis), axis, op.flag("descending"));
  return {sorted.values, sorted.indices};
}

Exprs decompose_kthvalue(const OpView& op) {
  const std::int64_t axis = op.integer("axis");
  const Ranked smallest = top_k(op["x"], op.integer("k"), axis, false);
  if (op["x"].rank() == 0) return {smallest.values, smallest.indices};
  const Input last = op.flag("keepdim") ? Input(Ints{op.integer("k") - 1}) : op.integer("k") - 1;
  return {gather(smallest.values, last, axis), gather(smallest.indices, last, axis)};
}

/// The smallest of the most frequent values, and the last place that it has.
Exprs decompose_mode(const OpView& op) {
  ExprBuilder& b = op.builder();
  const Expr x = op["x"];
  if (x.rank() == 0) return {x, b.index(0)};
  const std::int64_t axis = x.axis(op.integer("axis"));
  const Ranked sorted = sort(x, axis);
  const Expr place = along_axis(positions(x, axis), axis, x.rank());
  const Expr previous = narrow(prepend(sorted.values, axis, 0), axis, 0, -1);
  const Expr run_start = running_max(where(sorted.values == previous, 0, place), axis);
  const Expr end_of_longest = argmax(place - run_start, axis, true);
  const Ints dropped = op.flag("keepdim") ? Ints{} : Ints{axis};
  const Expr most_frequent = take_along(sorted.values, end_of_longest, axis);
  const Expr last_place = reduce_max(where(x == most_frequent, place, 0), {axis}, true);
  return {squeeze(most_frequent, dropped), squeeze(last_place, dropped)};
}

/// The two middle elements along the last axis, which are one for an odd count.
Ranked middle_pair(Expr rows, bool ignores_nan) {
  ExprBuilder& b = rows.builder();
  const Expr size = dim(rows, -1);
  if (!is_float(rows.dtype())) {
    const Ranked sorted = sort(rows, -1);
    const Expr middle = b.ints({(size - 1) / 2, size / 2});
    return {gather(sorted.values, middle, -1), gather(sorted.indices, middle, -1)};
  }
  const Expr is_missing = is_nan(rows);
  const Expr nan_flags = to_index(is_missing);
  const Expr count = size - reduce_sum(nan_flags, {-1}, true);
  const Ranked sorted = sort(where(is_missing, kInfinity, rows), -1);
  const Expr middle = maximum(count - Ints{1, 0}, 0) / 2;
  const Expr has_median = ignores_nan ? count > 0 : count == size;
  const Input no_index = ignores_nan ? Input(-1) : Input(argmax(nan_flags, -1, true));
  return {where(has_median, take_along(sorted.values, middle, -1), kNan),
          where(has_median, take_along(sorted.indices, middle, -1), no_index)};
}

/// Moves `axes`, which are counted from the front, to the back and joins them into one.
Expr merge_at_back(Expr x, const Ints& axes) {
  Ints order = other_axes(x, axes);
  const std::int64_t kept = std::ssize(order);
  order.insert(order.end(), axes.begin(), axes.end());
  return merge_axes(transpose(x, order), kept, x.rank());
}

Exprs decompose_median(const OpView& op) {
  const Expr x = op["x"];
  const Ints axes = axes_or_all(x, op.ints("axis"));
  const Ints kept = op.flag("keepdim") ? axes : Ints{};
  const Ranked pair = middle_pair(merge_at_back(x, axes), op.is("nanmedian"));
  const Expr lower = gather(pair.values, 0, -1);
  if (op.text("mode") == "min") {
    return {unsqueeze(lower, kept), unsqueeze(gather(pair.indices, 0, -1), kept)};
  }
  const Expr upper = gather(pair.values, 1, -1);
  const Expr mean = where(lower == upper, lower, (lower + upper) / 2);
  return {unsqueeze(mean, kept), unsqueeze(pair.indices, kept)};
}

/// Paddle puts NaN and both infinities after the end.
Exprs decompose_searchsorted(const OpView& op) {
  const Expr sorted = op["sorted_sequence"];
  const Expr values = op["values"];
  Expr places = search_sorted(sorted, values, op.flag("right") ? Side::Right : Side::Left);
  if (is_float(values.dtype())) {
    places = where(abs(values) < kInfinity, places, dim(sorted, -1));
  }
  return {cast(places, op.flag("out_int32") ? DType::I32 : DType::I64)};
}

}  // namespace

RewriteTable sorting_decompositions() {
  return {
      {"argsort", decompose_argsort},
      {"kthvalue", decompose_kthvalue},
      {"mode", decompose_mode},
      {"median", decompose_median},
      {"searchsorted", decompose_searchsorted},
  };
}

}  // namespace pirkit
